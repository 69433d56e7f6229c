/* pricer.h - stored usage with a policy's prices on it. */
#pragma once

#include "fairbill/books/books.h"

typedef struct {
    int64_t runs;
    Amount cpu, gpu, billing;
} Usage;

static inline void usage_add(Usage *sum, const Usage *more)
{
    sum->runs += more->runs;
    sum->cpu += more->cpu;
    sum->gpu += more->gpu;
    sum->billing += more->billing;
}

/* Runs without a GPU, and with one. */
typedef enum { WORK_CPU, WORK_GPU, WORK_KINDS } WorkKind;

/* What is known of a venue in one era. It lasts as long as its Pricer. */
typedef struct {
    const Venue *venue;
    const Tariff *tariff;
    const char *hardware; /* interned */
    int64_t gpus;
    uint32_t index; /* small and dense, for callers' own arrays */
} Pricing;

/* One policy applied to the books, remembering each venue's tariff. */
typedef struct Pricer Pricer;
Pricer *pricer_new(Books *books, Policy *policy);
void pricer_free(Pricer *pricer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pricer, pricer_free)

typedef struct {
    const Pricing *pricing;
    Rate rate;
    int64_t billed_seconds; /* those held, less any that the site waives */
    Usage usage;            /* `runs` is left at 0 */
} Charge;

/* False where the policy cannot price it. The pricer then keeps its hours for pricer_check. */
bool pricer_charge(Pricer *pricer, const Holding *holding, Held held, Charge *charge);
/* The same for the uses of a period that starts on `first`, in order of day. `usage.runs` counts
 * each run once, on its first day inside the period. */
bool pricer_charge_day(Pricer *pricer, const DailyUse *use, Day first, Charge *charge);

/* Fails if anything could not be priced, naming each such thing, its hours and the line to add. */
bool pricer_check(Pricer *pricer, GError **error);
/* For callers that can go on without some prices: true where `cause` is that failure. Any other
 * becomes the error. */
bool pricer_excuses(const GError *cause, GError **error);

/* The policy's ordinary tariff for the same venue, remembered; NULL where it is not known. */
const Tariff *pricer_ordinary_tariff(Pricer *pricer, const Pricing *pricing);

/* These visit all that can be priced, and end with pricer_check. */

typedef void (*PricedDayVisit)(const DailyUse *use, const Charge *charge, void *context);
bool pricer_each_day(Pricer *pricer, Period period, PricedDayVisit visit, void *context,
                     GError **error);

/* Each run with a second inside the period, charged for that part; never a runaway. */
typedef void (*PricedRunVisit)(const StoredRun *run, const Charge *charge, void *context);
bool pricer_each_run(Pricer *pricer, Period period, PricedRunVisit visit, void *context,
                     GError **error);
