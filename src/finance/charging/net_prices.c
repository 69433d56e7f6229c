/* net_prices.c - what a billing hour of each run really cost its lab. */
#include "fairbill/finance/net_prices.h"

#include "fairbill/base/slots.h"
#include "finance/bills/lines.h"
#include "finance/charging/own_nodes.h"
#include "finance/closing/months.h"

#include <math.h>

/* The price after subsidies of one lab's use of one partition and QOS, on each day of a month. */
typedef struct {
    LabId lab;
    const char *partition, *qos; /* interned */
    uint32_t found;              /* a bit for each day */
    double prices[MOST_MONTH_DAYS];
} DailyPrices;

typedef struct {
    const char *partition, *qos;
} InternedVenue;

typedef struct {
    Charger *charger;
    Period days;
    GHashTable *daily; /* a set of DailyPrices */
    GArray *venues;    /* slots of InternedVenue, by pricing */
    bool by_venue; /* some price or subsidy names a partition or QOS; else a lab has one entry */
} PricedMonth;

static const char ANY_VENUE[] = "";

struct NetPrices {
    GArray *priced; /* of PricedMonth */
};

static unsigned daily_hash(const void *data)
{
    const DailyPrices *key = data;
    return key->lab * 8191 + g_direct_hash(key->partition) * 31 + g_direct_hash(key->qos);
}

static gboolean daily_equal(const void *left, const void *right)
{
    const DailyPrices *one = left, *other = right;
    return one->lab == other->lab && one->partition == other->partition && one->qos == other->qos;
}

NetPrices *net_prices_new(Months *months, Period period, GError **error)
{
    const Books *books = months->books;
    g_autoptr(NetPrices) prices = g_new(NetPrices, 1);
    *prices = (NetPrices){g_array_new(false, false, sizeof(PricedMonth))};
    const Zone *zone = books->site->zone;
    bool measured = false;
    if (!store_has_measured_runs(books->store, zone_day_start(zone, period.first),
                                 zone_day_start(zone, period.last + 1), &measured, error))
        return NULL;
    if (!measured)
        return g_steal_pointer(&prices);
    for (Period days = first_month_of(period); !period_is_empty(days);
         days = next_month_of(period, days)) {
        PricedMonth month = {months_charger_as_asked(months, period_month(days.first, 0), error),
                             .days = days};
        if (!month.charger)
            return NULL;
        if (!charger_books(month.charger)->site->finance.currency)
            continue;
        month.daily = g_hash_table_new_full(daily_hash, daily_equal, g_free, NULL);
        month.by_venue = terms_keys(&charger_books(month.charger)->site->finance).count > 1;
        month.venues = slots_new(sizeof(InternedVenue));
        g_array_append_val(prices->priced, month);
    }
    return g_steal_pointer(&prices);
}

void net_prices_free(NetPrices *prices)
{
    for (unsigned i = 0; i < prices->priced->len; i++) {
        g_hash_table_unref(g_array_index(prices->priced, PricedMonth, i).daily);
        g_array_unref(g_array_index(prices->priced, PricedMonth, i).venues);
    }
    g_array_unref(prices->priced);
    g_free(prices);
}

/* In the currency's minor units. */
static double price_after_subsidies(const Site *site, const UseKind *use, Day day)
{
    Terms terms = terms_on(site, use, day);
    double paid = 0;
    for (unsigned i = 0; i < terms.funds->len; i++) {
        const FundPart *fund = &g_array_index(terms.funds, FundPart, i);
        paid += (double)fund->millionths / MILLION * (double)(MILLION - fund->subsidy) / MILLION;
    }
    double list = (double)MAX(terms.price.millionths, 0) / MILLION;
    terms_clear(&terms);
    return paid * list * pow(10, site->finance.currency_decimals);
}

typedef struct {
    const PricedMonth *month;
    const char *partition; /* or NULL for the run's own */
    DailyPrices *daily;
    double billing, money;
} RunPricing;

static DailyPrices *daily_prices(const RunPricing *pricing, const PricedUse *priced)
{
    const VenuePricing *own = priced->charge->pricing;
    InternedVenue *venue = slot_at(pricing->month->venues, InternedVenue, own->index);
    if (G_UNLIKELY(!venue->partition))
        *venue = (InternedVenue){g_intern_string(own->venue->partition),
                                 g_intern_string(own->venue->qos)};
    DailyPrices key; /* no price is read until it is found */
    key.lab = priced->use->holding.lab;
    key.partition = pricing->partition ? g_intern_string(pricing->partition) : venue->partition;
    key.qos = venue->qos;
    if (!pricing->month->by_venue)
        key.partition = key.qos = ANY_VENUE;
    key.found = 0;
    DailyPrices *daily = g_hash_table_lookup(pricing->month->daily, &key);
    if (!daily)
        g_hash_table_add(pricing->month->daily, daily = g_memdup2(&key, sizeof key));
    return daily;
}

static void add_day(const PricedUse *priced, const Amount parts[BILLING_PARTS], void *context)
{
    RunPricing *pricing = context;
    if (!pricing->daily)
        pricing->daily = daily_prices(pricing, priced);
    DailyPrices *daily = pricing->daily;
    int at = priced->use->day - pricing->month->days.first;
    if (!(daily->found & 1U << at)) {
        const Books *books = charger_books(pricing->month->charger);
        UseKind use = {books_lab(books, daily->lab), daily->partition, daily->qos};
        daily->prices[at] = price_after_subsidies(books->site, &use, priced->use->day);
        daily->found |= 1U << at;
    }
    /* Free suspended time is no part of idle hours, so it must not thin their price. */
    pricing->billing += (double)(priced->charge->usage.billing - parts[LESS_SUSPENDED]);
    pricing->money += (double)parts[CHARGED] * daily->prices[at];
}

static double price_of_run(void *context, const StoredRun *run, const char *partition)
{
    const NetPrices *prices = context;
    RunPricing pricing = {.partition = partition};
    for (unsigned i = 0; i < prices->priced->len; i++) {
        pricing.month = &g_array_index(prices->priced, PricedMonth, i);
        pricing.daily = NULL;
        ChargedWalk walk = {pricing.month->charger, pricing.month->days, add_day,
                            .context = &pricing};
        charger_visit_run(&walk, run);
    }
    return pricing.billing > 0 ? pricing.money / pricing.billing : 0;
}

HourPrices net_prices_of_runs(NetPrices *prices)
{
    return (HourPrices){prices->priced->len > 0 ? price_of_run : NULL, prices};
}
