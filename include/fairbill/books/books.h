/* books.h - a site with its store, and the figures that can be asked of it.
 *
 * The figures are declared in headers of their own, which know nothing of the books or the store,
 * so that `report` can be handed them. */
#pragma once

#include "fairbill/books/comparison.h"
#include "fairbill/books/explanation.h"
#include "fairbill/books/figures.h"
#include "fairbill/books/run_prices.h"
#include "fairbill/nodes/node_map.h"
#include "fairbill/shares/ledger.h"
#include "fairbill/site/site.h"
#include "fairbill/store/read.h"

typedef struct {
    const Site *site;
    Store *store;
    NodeMap *nodes;
    Ledger *ledger;       /* once books_ledger has read it */
    GHashTable *policies; /* name -> each that books_policy has opened */
    GHashTable *trees;    /* path -> the shares in each tree that was read */
} Books;

/* The site outlives the books. `on_wait` is as in store_open. */
Books *books_open(const Site *site, void (*on_wait)(void), GError **error);
void books_free(Books *books);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Books, books_free)

/* By name, or the site's own for NULL; rates are not truncated. Each is opened once, and the books
 * own it. */
Policy *books_policy(Books *books, const char *name, GError **error);

/* The same for the site's slurm.conf exactly as Slurm ran it. */
Policy *books_deployed_policy(Books *books);

/* The lab that a stored account is booked under. Hot loops keep a memo. */
const Lab *books_lab(const Books *books, LabId lab);

/* Seconds held, less any that the site waives. */
static inline int64_t books_billed_seconds(const Books *books, Held held)
{
    return held.seconds - (books->site->pricing.waive_suspended ? held.suspended : 0);
}

Coverage *books_coverage(Books *books, Period period, GError **error);

/* For the period of the coverage. `usage` is of NamedUsage, and names each lab that ran. `shares`
 * is NULL for those that go with the policy, and outlives the standings. */
Standings *books_standings(Books *books, const Coverage *coverage, Policy *policy,
                           const ShareSettings *shares, const GArray *usage, GError **error);

/* The standings under a policy, and the scores, which are Slurm's whatever that is. */
Scores *books_scores(Books *books, const Coverage *coverage, Policy *policy, Standings **standings,
                     GError **error);

typedef struct {
    const Coverage *coverage; /* with the period */
    Policy *policy;
    bool statements; /* else no lab's own lists and trend need be whole */
    const char *lab; /* the account of the only statement, or NULL */
    bool overview;   /* else idle hours have no trend */
} FiguresQuery;

/* A period's figures, in a pass that pricer.h describes. */
typedef struct FiguresReading FiguresReading;
FiguresReading *figures_begin(Books *books, const FiguresQuery *query, GArray *readers,
                              GError **error);
/* Reads the period's runs too. Fails if anything in the period cannot be priced. The books, the
 * coverage and the policy outlive the figures, but the store is not read again. */
Figures *figures_finish(FiguresReading *reading, HourPrices prices, GError **error);
void figures_reading_free(FiguresReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FiguresReading, figures_reading_free)

typedef struct {
    Policy *policy;
    const ShareSettings *shares; /* NULL for those that go with the policy */
    bool illustrative;           /* the site neither bills by it nor names it for comparison */
} Side;

typedef struct {
    const Coverage *coverage; /* with the period */
    Side sides[SIDES];
    Grouping grouping; /* of Comparison.rows; may be empty */
    bool for_report;   /* else only Comparison.rows need be whole */
} ComparisonQuery;

/* Those of comparison.pdf, for a site that has one. Unless it names them, the new side is its
 * policy and the old side is what Slurm ran. The books own the policies. */
bool books_site_sides(Books *books, Period period, Side sides[SIDES], GError **error);

/* A comparison in billing hours, in a pass that pricer.h describes. */
typedef struct ComparisonReading ComparisonReading;
ComparisonReading *comparison_begin(Books *books, const ComparisonQuery *query, GArray *readers);
Comparison *comparison_finish(ComparisonReading *reading, GError **error);
void comparison_reading_free(ComparisonReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ComparisonReading, comparison_reading_free)

/* A plain number stands for all of a job's tasks and components. The books and the policies
 * outlive it. Fails where the store has no such run, or a policy cannot price one. */
Explanation *books_explain(Books *books, JobId job, GPtrArray *policies, GError **error);
