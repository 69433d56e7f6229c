/* budgets.c - each lab's balances: reading just the months that bear on them. */
#include "finance/budgets/budgets.h"

#include "fairbill/finance/budgeting.h"
#include "finance/budgets/award_balance.h"
#include "finance/budgets/spending.h"
#include "finance/entries/entries.h"
#include "finance/entries/entry_lines.h"

static void lab_budget_free(void *data)
{
    LabBudget *lab = data;
    for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++)
        award_balance_free(lab->balances[unit]);
    g_free(lab);
}

void budgets_free(Budgets *budgets)
{
    if (!budgets)
        return;
    g_hash_table_unref(budgets->by_account);
    g_ptr_array_unref(budgets->labs);
    g_free(budgets);
}

LabBudget *budgets_lab(Budgets *budgets, const Lab *lab)
{
    LabBudget *budget = g_hash_table_lookup(budgets->by_account, lab->account);
    if (!budget) {
        budget = g_new0(LabBudget, 1);
        budget->lab = lab;
        g_ptr_array_add(budgets->labs, budget);
        g_hash_table_insert(budgets->by_account, (char *)lab->account, budget);
    }
    return budget;
}

static int by_account(const void *one, const void *other)
{
    return strcmp((*(LabBudget *const *)one)->lab->account,
                  (*(LabBudget *const *)other)->lab->account);
}

void budgets_sort(Budgets *budgets)
{
    g_ptr_array_sort(budgets->labs, by_account);
}

/* Returns the first day whose use bears on any. */
static Day add_balances(Budgets *budgets, GHashTable *awards)
{
    Day first_needed = DAY_LATEST;
    GHashTableIter labs;
    void *lab, *own;
    for (g_hash_table_iter_init(&labs, awards); g_hash_table_iter_next(&labs, &lab, &own);)
        for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++) {
            AwardBalance *balance = award_balance_new(own, unit, budgets->period, &first_needed);
            if (balance)
                budgets_lab(budgets, lab)->balances[unit] = balance;
        }
    budgets_sort(budgets);
    return first_needed;
}

static Period paced_days(const Coverage *coverage)
{
    Period days = NO_DAYS;
    int count = 0;
    for (Day day = coverage->period.last; day >= coverage->period.first && count < PACE_DAYS; day--)
        if (coverage_has(coverage, day)) {
            days = (Period){day, MAX(days.last, day)};
            count++;
        }
    return days;
}

typedef struct {
    const Site *site;
    Bill *bill;
} EntryList;

static void add_entry(const BillLine *line, void *context)
{
    const EntryList *list = context;
    if (!entry_is_refund(&line->entry))
        bill_add_for_lab(list->bill, list->site, *line);
}

static bool read_entries(Months *months, Period span, Bill *entries, GError **error)
{
    EntryList list = {months->books->site, entries};
    g_autoptr(EntryBook) book = entry_book_new(months, error);
    g_autoptr(Bill) open = bill_new(span);
    for (Period days = first_month_of(span); book && !period_is_empty(days);
         days = next_month_of(span, days)) {
        Period month = period_month(days.first, 0);
        const Closing *closing = months_closing(months, month);
        if (closing ? !bill_use_currency(entries, closing->currency, closing->decimals, error) ||
                          !store_each_closed_entry(months->books->store, closing, add_entry, &list,
                                                   error)
                    : !bill_add_entries(open, book, month, error))
            return false;
    }
    for (size_t i = 0; i < open->lines->len; i++)
        add_entry(bill_line(open, i), &list);
    bill_tidy(entries);
    return book != NULL;
}

static bool any_in_money(const Budgets *budgets)
{
    for (unsigned i = 0; i < budgets->labs->len; i++)
        if (((const LabBudget *)budgets->labs->pdata[i])->balances[IN_MONEY])
            return true;
    return false;
}

static GPtrArray *read_months(Months *months, Period span, GError **error)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    for (Period days = first_month_of(span); !period_is_empty(days);
         days = next_month_of(span, days)) {
        const MonthUse *use = months_use(months, period_month(days.first, 0), span.last, error);
        if (!use)
            return NULL;
        g_ptr_array_add(uses, (MonthUse *)use);
    }
    return g_steal_pointer(&uses);
}

/* The days whose use bears on the balances, or on their pace. */
static Period days_to_read(const Coverage *coverage, Day first_needed)
{
    return (Period){MIN(first_needed, paced_days(coverage).first), coverage->period.last};
}

static bool spend_balances(Budgets *budgets, Months *months, const Coverage *coverage,
                           Day first_needed, bool by_day, GError **error)
{
    Period paced = paced_days(coverage), days = days_to_read(coverage, first_needed);
    g_autoptr(Bill) entries = bill_new(days);
    bill_use_currency(entries, budgets->currency, budgets->decimals, NULL);
    g_autoptr(GPtrArray) uses = read_months(months, days, error);
    if (!uses || (any_in_money(budgets) && !read_entries(months, days, entries, error)))
        return false;
    PastUse past = {days, uses, entries, coverage, paced, budgets->decimals, by_day};
    GHashTable *awards = months_awards(months, NULL);
    for (unsigned i = 0; i < budgets->labs->len; i++) {
        const LabBudget *lab = budgets->labs->pdata[i];
        for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++)
            if (lab->balances[unit])
                award_balance_spend(lab->balances[unit], lab->lab,
                                    g_hash_table_lookup(awards, lab->lab), &past);
    }
    return true;
}

/* With nothing spent yet. `first_needed` becomes the first day whose use bears on any balance. */
static Budgets *budgets_new(Months *months, Period period, Day *first_needed, GError **error)
{
    const FinanceSettings *finance = &months->books->site->finance;
    GHashTable *awards = months_awards(months, error);
    if (!awards)
        return NULL;
    Budgets *budgets = g_new(Budgets, 1);
    *budgets = (Budgets){.period = period,
                         .currency = finance->currency,
                         .decimals = finance->currency_decimals,
                         .year = NO_DAYS,
                         .labs = g_ptr_array_new_with_free_func(lab_budget_free),
                         .by_account = g_hash_table_new(g_str_hash, g_str_equal)};
    *first_needed = add_balances(budgets, awards);
    return budgets;
}

static Coverage *all_days_so_far(const Coverage *coverage)
{
    return coverage_of_days(coverage, (Period){DAY_EARLIEST, coverage->period.last});
}

void months_expect_budgets(Months *months, const Coverage *coverage, GArray *readers)
{
    Day first_needed;
    g_autoptr(Budgets) budgets = budgets_new(months, coverage->period, &first_needed, NULL);
    g_autoptr(Coverage) past = all_days_so_far(coverage);
    if (budgets && budgets->labs->len > 0)
        months_expect_use(months, days_to_read(past, first_needed), readers);
}

Budgets *months_budgets(Months *months, const Coverage *coverage, bool by_day, GError **error)
{
    Day first_needed;
    g_autoptr(Budgets) budgets = budgets_new(months, coverage->period, &first_needed, error);
    g_autoptr(Coverage) past = all_days_so_far(coverage);
    if (!budgets || (budgets->labs->len > 0 &&
                     !spend_balances(budgets, months, past, first_needed, by_day, error)))
        return NULL;
    return g_steal_pointer(&budgets);
}
