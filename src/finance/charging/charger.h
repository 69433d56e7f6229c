/* charger.h - one month's rules of money applied to priced usage, as a Pricer applies a policy.
 *
 * Every figure in money comes through here: a bill, its breakdown by any key, and a single job's.
 */
#pragma once

#include "fairbill/books/group_by.h"
#include "finance/charging/terms.h"

typedef struct Charger Charger;

/* The epoch seconds at which a month begins and ends. */
typedef struct {
    int64_t from, to;
} MonthBounds;

MonthBounds month_bounds(const Zone *zone, Period month);

/* `books` has the site that charges the month, and `today` the one that the rollup was made with.
 * They and the policy outlive it. */
Charger *charger_new(Books *books, const Books *today, Policy *policy, Period month,
                     MonthBounds bounds, GError **error);
void charger_free(Charger *charger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Charger, charger_free)

Books *charger_books(const Charger *charger);
Policy *charger_policy(const Charger *charger);
Period charger_month(const Charger *charger);
MonthBounds charger_bounds(const Charger *charger);

/* Usage on one day, with its billing split as in terms.h. Where the rollup is read, the use of a
 * lab's own nodes comes twice: first as CHARGED, and then as parts that move it to its deduction.
 */
typedef void (*ChargedVisit)(const PricedUse *priced, const Amount parts[BILLING_PARTS],
                             void *context);

typedef struct {
    Charger *charger;
    Period days; /* of its month */
    ChargedVisit visit;
    void *context;
    bool by_run; /* the visit needs each run; else the rollup is read where it will do */
} ChargedWalk;

/* A walk over all usage, in a pass that pricer.h describes. A charger takes only one. */
void charger_walk_begin(const ChargedWalk *walk, GArray *readers);
/* Fails if anything could not be priced. */
bool charger_walk_finish(const ChargedWalk *walk, GError **error);

/* A walk over some runs, as StoredRun. It fails only if one of those cannot be priced. */
bool charger_walk_runs(const ChargedWalk *walk, const GArray *runs, GError **error);
/* The same for one run that is known to have a price. */
void charger_visit_run(const ChargedWalk *walk, const StoredRun *run);

/* Fails with ERROR_INCOMPLETE where the walks so far met runs that may be owed a deduction, but
 * whose dumps lacked the column that would say. */
bool charger_check_records(const Charger *charger, GError **error);
