/* billing.c - a period's bill, month by month: kept lines where closed, live ones where open. */
#include "finance/bills/billing.h"

#include "fairbill/finance/finance.h"
#include "finance/bills/adjustments.h"
#include "finance/budgets/spending.h"
#include "finance/charging/usage_lines.h"
#include "finance/entries/entry_lines.h"

typedef struct {
    Months *months;
    Bill *bill;
    bool all_usage;
    EntryBook *entries; /* read on first use: closed months need none */
    Period days;        /* of the month in hand */
} Billing;

/* An entry of the month itself goes with its own day, and all else but usage with the last. */
static bool falls_in_days(const BillLine *line, Period days)
{
    bool dated = line->kind == LINE_ENTRY && line->days.first >= line->month;
    return period_holds(days, dated ? line->days.first : period_month(line->month, 0).last);
}

/* A month on its own is given as it was closed. With others, a renamed lab is one lab. */
static void add_line(const BillLine *kept, void *context)
{
    const Billing *billing = context;
    BillLine line = *kept;
    if (!period_is_month(billing->bill->period))
        line.account = site_lab(billing->months->books->site, line.account)->account;
    bill_add(billing->bill, &line);
}

static void add_line_of_days(const BillLine *line, void *context)
{
    const Billing *billing = context;
    if (period_is_month(billing->days) ||
        (line->kind != LINE_USAGE && falls_in_days(line, billing->days)))
        add_line(line, context);
}

static bool add_lines(Billing *billing, const Bill *lines, ClosedLineVisit add, GError **error)
{
    for (size_t i = 0; i < lines->lines->len; i++)
        add(bill_line(lines, i), billing);
    return bill_use_currency(billing->bill, lines->currency, lines->decimals, error);
}

static bool add_usage(Billing *billing, Period month, GError **error)
{
    g_autoptr(Bill) usage = bill_new(month);
    Charger *charger = months_charger_as_asked(billing->months, month, error);
    const MonthUse *prepaid;
    return charger && months_prepaid(billing->months, month, &prepaid, error) &&
           bill_add_usage(usage, months_sums(billing->months, charger, false, NULL), billing->days,
                          prepaid, error) &&
           add_lines(billing, usage, add_line, error);
}

static bool add_closed_days(Billing *billing, const Closing *closing, GError **error)
{
    Months *months = billing->months;
    if (!bill_use_currency(billing->bill, closing->currency, closing->decimals, error) ||
        !store_each_closed_line(months->books->store, closing, add_line_of_days, billing, error))
        return false;
    billing->bill->closed_months++;
    if (period_is_month(billing->days) || !closing->currency)
        return true;
    g_autoptr(Bill) later = bill_new(closing->month);
    return add_usage(billing, closing->month, error) &&
           (billing->days.last < closing->month.last ||
            (bill_add_billed_later(later, months, closing, error) &&
             add_lines(billing, later, add_line, error)));
}

static bool add_outstanding(Billing *billing, Period month, GError **error)
{
    g_autoptr(Bill) lines = bill_new(month);
    if (!billing->entries)
        billing->entries = entry_book_new(billing->months, error);
    return billing->entries && bill_add_entries(lines, billing->entries, month, error) &&
           (billing->days.last < month.last ||
            bill_add_adjustments(lines, billing->months, month, error)) &&
           add_lines(billing, lines, add_line_of_days, error);
}

static bool add_days(Billing *billing, GError **error)
{
    const Site *site = billing->months->books->site;
    Period month = period_month(billing->days.first, 0);
    const Closing *closing = months_closing(billing->months, month);
    bool what_if = is_what_if(site, closing, billing->months->asked);
    if (closing && !what_if)
        return add_closed_days(billing, closing, error);
    billing->bill->what_if |= what_if;
    billing->bill->open |= !closing;
    if ((billing->all_usage || site->finance.currency) && !add_usage(billing, month, error))
        return false;
    return closing || add_outstanding(billing, month, error);
}

/* With no money to account for, a line is news only if the period's usage does not show it. */
static void keep_only_adjustments(Bill *bill)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < bill->lines->len; i++) {
        const BillLine *line = bill_line(bill, i);
        if (line->kind == LINE_ADJUSTMENT &&
            (period_is_month(bill->period) || line->days.first < bill->period.first))
            g_array_index(bill->lines, BillLine, kept++) = *line;
    }
    g_array_set_size(bill->lines, kept);
}

static Bill *bill_of_period(Months *months, Period period, bool all_usage, GError **error)
{
    g_autoptr(Bill) bill = bill_new(period);
    Billing billing = {months, bill, all_usage, NULL, first_month_of(period)};
    bool ok = true;
    for (; ok && !period_is_empty(billing.days); billing.days = next_month_of(period, billing.days))
        ok = add_days(&billing, error);
    g_clear_pointer(&billing.entries, entry_book_free);
    if (!ok)
        return NULL;
    if (!bill->currency && !all_usage)
        keep_only_adjustments(bill);
    bill_tidy(bill);
    return g_steal_pointer(&bill);
}

Bill *months_bill(Months *months, Period period, GError **error)
{
    return bill_of_period(months, period, false, error);
}

Bill *months_bill_with_hours(Months *months, Period period, GError **error)
{
    return bill_of_period(months, period, true, error);
}

void months_expect_bill(Months *months, Period period, GArray *readers)
{
    const Site *site = months->books->site;
    for (Period days = first_month_of(period); !period_is_empty(days);
         days = next_month_of(period, days)) {
        Period month = period_month(days.first, 0);
        const Closing *closing = months_closing(months, month);
        bool prices_usage = closing && !is_what_if(site, closing, months->asked)
                                ? closing->currency && !period_is_month(days)
                                : site->finance.currency != NULL;
        Charger *charger = prices_usage ? months_charger_as_asked(months, month, NULL) : NULL;
        if (charger) {
            months_sums(months, charger, false, readers);
            months_expect_prepaid(months, month, readers);
        }
        if (!closing && days.last == month.last)
            months_expect_adjustments(months, month, readers);
    }
}

Bill *books_bill(Books *books, Period period, const char *policy, GError **error)
{
    g_autoptr(Months) months = months_new(books, policy, error);
    return months ? months_bill(months, period, error) : NULL;
}

static bool changed_days(const Source *source, const Zone *zone, Period days)
{
    return source_changed(source, zone_day_start(zone, days.first),
                          zone_day_start(zone, days.last + 1));
}

/* Of Period. */
static GArray *adjusted_months(const Bill *bill)
{
    GArray *months = g_array_new(false, false, sizeof(Period));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int_hash, g_int_equal);
    for (unsigned i = 0; i < bill->lines->len; i++) {
        const BillLine *line = bill_line(bill, i);
        if (line->kind == LINE_ADJUSTMENT && g_hash_table_add(seen, (Day *)&line->days.first))
            g_array_append_val(months, line->days);
    }
    return months;
}

static bool source_bears_on(const Source *source, const Zone *zone, Period period,
                            const GArray *adjusted)
{
    for (unsigned i = 0; i < adjusted->len; i++)
        if (changed_days(source, zone, g_array_index(adjusted, Period, i)))
            return true;
    return changed_days(source, zone, period) || periods_meet(source->covers, period);
}

GPtrArray *books_inputs(Books *books, const Bill *bill, GError **error)
{
    GPtrArray *sources = store_sources(books->store, error);
    g_autoptr(GArray) adjusted = adjusted_months(bill);
    for (unsigned i = sources ? sources->len : 0; i-- > 0;)
        if (!source_bears_on(sources->pdata[i], books->site->zone, bill->period, adjusted))
            g_ptr_array_remove_index(sources, i);
    return sources;
}
