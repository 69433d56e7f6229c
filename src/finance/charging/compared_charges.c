/* compared_charges.c - what the same usage is charged under each policy of a comparison. */
#include "fairbill/finance/finance.h"

#include "finance/charging/usage_lines.h"
#include "finance/closing/months.h"

/* The days whose usage is charged on both sides: none, unless the comparison has money to show. */
static Period charged_days(const Months *months, const ComparisonQuery *query)
{
    const FinanceSettings *finance = &months->books->site->finance;
    Period period = query->coverage->period;
    if (finance_price_on(finance, period.last) == NO_PRICE ||
        !(query->for_report || grouping_has_money(&query->grouping)))
        return NO_DAYS;
    while (finance_price_on(finance, first_month_of(period).last) == NO_PRICE)
        period.first = first_month_of(period).last + 1;
    return period;
}

static UsageSums *sums_of(Months *months, const Side *side, Period days, GArray *readers,
                          GError **error)
{
    Charger *charger =
        months_charger_under(months, side->policy, period_month(days.first, 0), error);
    return charger ? months_sums(months, charger, false, readers) : NULL;
}

void months_expect_comparison(Months *months, const ComparisonQuery *query, GArray *readers)
{
    Period period = charged_days(months, query);
    for (Period days = first_month_of(period); !period_is_empty(days);
         days = next_month_of(period, days))
        for (int side = OLD; side < SIDES; side++)
            sums_of(months, &query->sides[side], days, readers, NULL);
}

static bool charge_side(Months *months, const ComparisonQuery *query, int side,
                        Comparison *comparison, GError **error)
{
    Period period = charged_days(months, query);
    g_autoptr(Bill) bill = bill_new(period);
    for (Period days = first_month_of(period); !period_is_empty(days);
         days = next_month_of(period, days)) {
        UsageSums *sums = sums_of(months, &query->sides[side], days, NULL, error);
        if (!sums || !bill_add_usage(bill, sums, days, NULL, error))
            return false;
    }
    for (size_t i = 0; i < bill->lines->len; i++)
        comparison_add_charge(comparison, bill_line(bill, i)->account, side,
                              bill_line(bill, i)->due.net);
    return true;
}

Comparison *months_finish_comparison(Months *months, const ComparisonQuery *query,
                                     ComparisonReading *reading, GError **error)
{
    const FinanceSettings *finance = &months->books->site->finance;
    g_autoptr(Comparison) comparison = comparison_finish(reading, error);
    if (!comparison || finance_price_on(finance, query->coverage->period.last) == NO_PRICE)
        return g_steal_pointer(&comparison);
    comparison->currency = finance->currency;
    comparison->decimals = finance->currency_decimals;
    return charge_side(months, query, OLD, comparison, error) &&
                   charge_side(months, query, NEW, comparison, error)
               ? g_steal_pointer(&comparison)
               : NULL;
}

Comparison *books_compare(Books *books, const ComparisonQuery *query, GError **error)
{
    g_autoptr(Months) months = months_new(books, NULL, error);
    if (!months)
        return NULL;
    g_autoptr(GArray) readers = readers_new();
    g_autoptr(ComparisonReading) reading = comparison_begin(books, query, readers);
    months_expect_comparison(months, query, readers);
    return books_each_day(books, readers, error)
               ? months_finish_comparison(months, query, reading, error)
               : NULL;
}
