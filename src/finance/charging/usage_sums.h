/* usage_sums.h - one month's billing, summed by lab and day, before any money is made of it.
 *
 * A month is summed once. Its bill, its budgets and each split of it are worked out from these. */
#pragma once

#include "finance/charging/charger.h"
#include "finance/charging/own_nodes.h"

/* One lab's use on days that follow each other with the same terms. */
typedef struct {
    const Lab *lab;
    Period days;
    Terms terms;
    unsigned index;               /* small and dense, for callers' own arrays */
    Amount *daily[BILLING_PARTS]; /* private */
} Stretch;

/* `at` counts days from the first of the month. */
static inline Amount stretch_billing(const Stretch *stretch, int part, int at)
{
    return stretch->daily[part] ? stretch->daily[part][at] : 0;
}

typedef struct UsageSums UsageSums;

/* All of the charger's month, in a pass that pricer.h describes. With `by_run`, single runs are
 * read in place of the rollup. The charger outlives the sums. */
UsageSums *usage_sums_begin(Charger *charger, bool by_run, GArray *readers);
/* Makes that pass, if nobody has yet. It may be called again, and then gives the same answer. */
bool usage_sums_finish(UsageSums *sums, GError **error);

/* Only some runs, as StoredRun. They outlive the sums, which are read by usage_sums_finish. */
UsageSums *usage_sums_of_runs(Charger *charger, const GArray *runs);

void usage_sums_free(UsageSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UsageSums, usage_sums_free)

/* Before the pass: shows a caller all that is summed, too. */
typedef void (*StretchVisit)(const Stretch *stretch, const PricedUse *priced,
                             const Amount parts[BILLING_PARTS], void *context);
void usage_sums_watch(UsageSums *sums, StretchVisit visit, void *context);

Charger *usage_sums_charger(const UsageSums *sums);
const Stretch *usage_sums_stretch(UsageSums *sums, const PricedUse *priced);
/* Of Stretch, in a fixed order that keeps each lab's together. */
const GPtrArray *usage_sums_stretches(const UsageSums *sums);
