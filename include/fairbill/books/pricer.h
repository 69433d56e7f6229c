/* pricer.h - stored usage with a policy's prices on it. */
#pragma once

#include "fairbill/books/books.h"

/* One policy applied to the books, remembering each venue's tariff. */
Pricer *pricer_new(Books *books, Policy *policy);
void pricer_free(Pricer *pricer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pricer, pricer_free)

/* False where the policy cannot price it. The pricer then keeps its hours for pricer_check.
 * `usage.runs` is left at 0. */
bool pricer_charge(Pricer *pricer, const Holding *holding, Held held, Charge *charge);
/* The same for the uses of a period that starts on `first`, in order of day. `usage.runs` counts
 * each run once, on its first day inside the period. */
bool pricer_charge_day(Pricer *pricer, const DailyUse *use, Day first, Charge *charge);

/* Fails if anything could not be priced, naming each such thing, its hours and the line to add. */
bool pricer_check(Pricer *pricer, GError **error);
/* True where `cause` is that failure, which the caller can go on without. Any other is copied to
 * `error`. */
bool ignore_if_unpriced(const GError *cause, GError **error);

/* The policy's ordinary tariff for the same venue, remembered; NULL where it is not known. */
const Tariff *pricing_ordinary_tariff(const VenuePricing *pricing);

/* These visit all that can be priced, and end with pricer_check. A day's `visit` may be NULL. */

typedef void (*PricedDayVisit)(const DailyUse *use, const Charge *charge, void *context);
bool pricer_each_day(Pricer *pricer, Period period, PricedDayVisit visit, void *context,
                     GError **error);

/* Each run with a second inside the period, charged for that part; never a runaway. */
typedef void (*PricedRunVisit)(const StoredRun *run, const Charge *charge, void *context);
bool pricer_each_run(Pricer *pricer, Period period, PricedRunVisit visit, void *context,
                     GError **error);
/* Only of the members that `wants`, unless that is NULL. */
bool pricer_each_run_of(Pricer *pricer, Period period, MemberTest wants, PricedRunVisit visit,
                        void *context, GError **error);

/* Figures share one pass over the rollup in three steps. Each figure's `begin` adds its readers to
 * an array, books_each_day shows them all their days, and each `finish` makes its figure of what
 * they saw. */

typedef struct {
    Pricer *pricer; /* NULL to be shown all usage, with no charge */
    Period period;
    PricedDayVisit visit;
    void *context;
} DayReader;

static inline GArray *readers_new(void)
{
    return g_array_new(false, false, sizeof(DayReader));
}

static inline void add_reader(GArray *readers, DayReader reader)
{
    g_array_append_val(readers, reader);
}

/* Reads each day that any reader wants, once and in order, and then empties the array. Fails only
 * where the store cannot be read: each `finish` checks its own pricer. */
bool books_each_day(Books *books, GArray *readers, GError **error);
