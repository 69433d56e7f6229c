/* finance.h - the figures in money that can be asked of the books.
 *
 * The figures are declared in headers of their own, which know nothing of the books or the store,
 * so that `report` can be handed them. `policy` is the name that the user asked for, or NULL. */
#pragma once

#include "fairbill/books/books.h"
#include "fairbill/books/contributions.h"
#include "fairbill/books/group_by.h"
#include "fairbill/finance/charges.h"
#include "fairbill/finance/finance_figures.h"
#include "fairbill/finance/rate_sheet.h"
#include "fairbill/finance/usage_costs.h"

/* How each month is charged, and what has been worked out of that so far. Figures that are asked of
 * the same Months share that work. It holds for one state of the store. */
typedef struct Months Months;
Months *months_new(Books *books, const char *policy, GError **error);
void months_free(Months *months);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Months, months_free)

/* The `months_expect` functions add to a shared pass the months that a figure is going to price.
 * They change no answer and report no failure: any other month is read when it is needed. */

/* A closed month gives the lines that it was closed with, unless `policy` makes it a what-if. An
 * open one also takes what is outstanding for the closed months just before it. Part of a month
 * has its own days' usage and entries, and the rest goes with the month's last day. With no
 * currency, the bill has adjustments only, which costs next to nothing. */
Bill *books_bill(Books *books, Period period, const char *policy, GError **error);
Bill *months_bill(Months *months, Period period, GError **error);
void months_expect_bill(Months *months, Period period, GArray *readers);

typedef struct {
    Period period;
    Grouping grouping; /* of CHARGE_KEYS */
    Filter filter;
    bool in_hours; /* as in due_as_printed */
} ChargesQuery;

/* The same bill, grouped, from months that have been asked nothing yet. The rows of each lab add up
 * to its lines exactly. */
Charges *months_charges(Months *months, const ChargesQuery *query, GError **error);

/* The same bill's usage, shared out for statements, in a pass that pricer.h describes. `lab` is the
 * account of the only statement, or NULL. The months need last only until it is finished. */
UsageCosts *usage_costs_begin(Months *months, Period period, const char *lab, GArray *readers,
                              GError **error);
bool usage_costs_finish(UsageCosts *costs, GError **error);

/* What one job is charged on its own. A plain number stands for all its tasks and components. */
JobCharges *books_job_charges(Books *books, JobId job, const char *policy, GError **error);

/* The list prices of a day, for the labs and partitions that the filter keeps. */
RateSheet *books_rate_sheet(Books *books, Day day, const char *policy, const Filter *filter,
                            GError **error);

/* For a bill with a currency. `provisional` says that days of the period lack records. */
Journal *books_journal(Books *books, const Bill *bill, bool provisional, GError **error);

/* Of Source: the dumps that cover any of a bill's period, or changed it or a month that it
 * adjusts. */
GPtrArray *books_inputs(Books *books, const Bill *bill, GError **error);

/* A comparison, with what each lab's usage is charged on both sides where the site has a price.
 * Both go by the site as it is today, without adjustments or entries. */
Comparison *books_compare(Books *books, const ComparisonQuery *query, GError **error);
/* The same in a shared pass, after comparison_begin. */
void months_expect_comparison(Months *months, const ComparisonQuery *query, GArray *readers);
Comparison *months_finish_comparison(Months *months, const ComparisonQuery *query,
                                     ComparisonReading *reading, GError **error);

ContributionValue *books_value(Books *books, const Coverage *coverage, Policy *policy,
                               unsigned parts, GError **error);

/* True where the site has a ledger or a currency. */
bool finance_report_wanted(const Site *site);
/* For the coverage's period, in a pass that pricer.h describes. What they are given outlives the
 * figures. */
typedef struct FinanceReading FinanceReading;
FinanceReading *finance_figures_begin(Books *books, const Coverage *coverage, Policy *policy,
                                      GArray *readers);
FinanceFigures *finance_figures_finish(FinanceReading *reading, const Bill *bill, GError **error);
void finance_reading_free(FinanceReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FinanceReading, finance_reading_free)
