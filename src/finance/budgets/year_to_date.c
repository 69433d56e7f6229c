/* year_to_date.c - the sum of each lab's bills since the year began.
 *
 * Closed months have their kept lines, and open ones their cached daily totals, so no run is read.
 */
#include "fairbill/finance/budgeting.h"
#include "finance/bills/adjustments.h"
#include "finance/bills/billing.h"
#include "finance/budgets/budgets.h"
#include "finance/budgets/spending.h"
#include "finance/entries/entry_lines.h"

typedef struct {
    Budgets *budgets;
    Months *months;
    EntryBook *entries;
    Bill *lines; /* of what is not usage in a whole open month; it also checks the currency */
} Year;

static void year_clear(Year *year)
{
    g_clear_pointer(&year->entries, entry_book_free);
    bill_free(year->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Year, year_clear)

static LabBudget *lab_of(const Year *year, const char *account)
{
    return budgets_lab(year->budgets, site_lab(year->months->books->site, account));
}

static void add_line(const BillLine *line, void *year)
{
    LabBudget *lab = lab_of(year, line->account);
    lab->year_billing += line->due.billing;
    lab->year_net += line->due.net;
}

static bool add_open_month(Year *year, Period month, GError **error)
{
    const MonthUse *use = months_use(year->months, month, month.last, error);
    if (!use)
        return false;
    GHashTableIter labs;
    void *key, *own;
    for (g_hash_table_iter_init(&labs, use->labs); g_hash_table_iter_next(&labs, &key, &own);) {
        LabBudget *lab = budgets_lab(year->budgets, key);
        LabDay days[MOST_MONTH_DAYS];
        lab_month_days(own, month, days);
        lab->year_billing += ((const LabMonth *)own)->billing;
        for (int at = 0; at < MOST_MONTH_DAYS; at++)
            lab->year_net += (Money)days[at].used[IN_MONEY] - day_prepaid_money(&days[at]);
    }
    if (!year->entries)
        year->entries = entry_book_new(year->months, error);
    return year->entries && bill_add_entries(year->lines, year->entries, month, error) &&
           bill_add_adjustments(year->lines, year->months, month, error);
}

static bool add_days(Year *year, Period days, GError **error)
{
    if (!period_is_month(days)) {
        g_autoptr(Bill) part = months_bill_with_hours(year->months, days, error);
        return part && bill_add_all(year->lines, part, error);
    }
    const Closing *closing = months_closing(year->months, days);
    if (!closing)
        return add_open_month(year, days, error);
    return bill_use_currency(year->lines, closing->currency, closing->decimals, error) &&
           store_each_closed_line(year->months->books->store, closing, add_line, year, error);
}

static Day year_start(Day day, int first_month)
{
    return period_month(day, -((day_to_date(day).month - first_month + 12) % 12)).first;
}

/* A bill with no currency has no lines of usage. */
static void add_period(Year *year, const Bill *bill, const Standings *standings)
{
    for (size_t i = 0; i < bill->lines->len; i++)
        add_line(bill_line(bill, i), year);
    for (size_t i = 0; !bill->currency && i < standings->count; i++)
        lab_of(year, standings->labs[i].lab->account)->year_billing +=
            standings->labs[i].usage.billing;
}

/* From the first day of the year that the period ends in. */
static Coverage *cover_year(const Months *months, const Coverage *known)
{
    int fiscal_month = months->books->site->finance.fiscal_month;
    Day last = known->period.last;
    return coverage_of_days(known, (Period){year_start(last, MAX(fiscal_month, 1)), last});
}

/* The day after its last, where none is covered. */
static Day first_covered(const Coverage *coverage)
{
    Day day = coverage->period.first;
    while (day <= coverage->period.last && !coverage_has(coverage, day))
        day++;
    return day;
}

void months_expect_year(Months *months, const Coverage *known, GArray *readers)
{
    g_autoptr(Coverage) coverage = cover_year(months, known);
    if (first_covered(coverage) < known->period.first)
        months_expect_use(months, (Period){coverage->period.first, known->period.first - 1},
                          readers);
}

bool budgets_add_year(Budgets *budgets, Months *months, const Coverage *known, const Bill *bill,
                      const Standings *standings, GError **error)
{
    g_autoptr(Coverage) coverage = cover_year(months, known);
    Period days = coverage->period;
    Day recorded = first_covered(coverage);
    if (recorded >= bill->period.first)
        return true;
    g_auto(Year) year = {budgets, months, NULL, bill_new(days)};
    if (!bill_use_currency(year.lines, budgets->currency, budgets->decimals, error) ||
        !bill_use_currency(year.lines, bill->currency, bill->decimals, error))
        return false;
    Period before = {days.first, bill->period.first - 1};
    for (Period part = first_month_of(before); !period_is_empty(part);
         part = next_month_of(before, part))
        if (!add_days(&year, part, error))
            return false;
    for (size_t i = 0; i < year.lines->lines->len; i++)
        add_line(bill_line(year.lines, i), &year);
    add_period(&year, bill, standings);
    budgets_sort(budgets);
    budgets->year = days;
    budgets->recorded_from = recorded;
    budgets->year_missing_days = coverage->missing_days - (recorded - days.first);
    return true;
}
