/* change.c - splits a change in billing into more work, other hardware and new prices.
 *
 * Both periods are priced again as on the first day of the earlier one; what that takes out of the
 * change is due to prices. Of the rest, work is the change in core or GPU time at the lab's earlier
 * average cost, and hardware is the change in that average. */
#include "books/figures/parts.h"

#include <math.h>

typedef enum { BEFORE, NOW, PERIODS } When;

/* A lab's sums, each by WorkKind. Work is core time for runs with no GPU, else GPU time. */
enum { WORK = 0, AT_OLD_PRICES = WORK_KINDS, SUMS = 2 * WORK_KINDS };

/* Runs alike in all but the rate that Slurm recorded. */
typedef struct {
    VenueId venue;
    RunSize size;
    const RateCard *card; /* once some have run in the period itself */
    double seconds[PERIODS], billing[PERIODS];
} SameSizeRuns;

/* Over one rate card's like runs that are in both periods. */
typedef struct {
    double now, at_old_rates;
    int moved, held; /* how many have another rate now, and how many the same */
} RateDrift;

struct ChangeSplit {
    Figures *figures;
    Policy *policy;
    Pricer *before; /* NULL where the periods cannot be compared */
    Pricer *old_prices;
    unsigned old_era;
    GroupBy *labs[PERIODS];
    GHashTable *like_runs;
};

static unsigned like_runs_hash(const void *data)
{
    const SameSizeRuns *runs = data;
    return (unsigned)(((runs->venue * 1021ULL + runs->size.cpus) * 61 + runs->size.nodes) * 8191 +
                      (uint64_t)runs->size.memory_mib);
}

static gboolean like_runs_equal(const void *left, const void *right)
{
    const SameSizeRuns *a = left, *b = right;
    return a->venue == b->venue && a->size.cpus == b->size.cpus && a->size.nodes == b->size.nodes &&
           a->size.memory_mib == b->size.memory_mib;
}

/* What had no price then, such as a new partition, keeps its own. */
static Amount at_old_prices(ChangeSplit *split, const DailyUse *use, const Charge *charge)
{
    if (policy_era(split->policy, use->holding.start_day) == split->old_era)
        return charge->usage.billing;
    Holding earlier = use->holding;
    earlier.start_day = split->figures->before.first;
    Charge old;
    return pricer_charge(split->old_prices, &earlier, use->held, &old) ? old.usage.billing
                                                                       : charge->usage.billing;
}

static void add_recorded(ChangeSplit *split, When when, const DailyUse *use, const Charge *charge)
{
    SameSizeRuns key = {.venue = use->holding.venue, .size = use->holding.size};
    SameSizeRuns *runs = g_hash_table_lookup(split->like_runs, &key);
    if (!runs)
        g_hash_table_add(split->like_runs, runs = g_memdup2(&key, sizeof key));
    if (when == NOW && !runs->card)
        runs->card = rate_card_of(split->figures->cards, charge->pricing);
    runs->seconds[when] += (double)charge->billed_seconds;
    runs->billing[when] += (double)charge->usage.billing;
}

static void add_work(ChangeSplit *split, When when, const PricedUse *priced)
{
    const Charge *charge = priced->charge;
    WorkKind kind = charge->pricing->gpus > 0 ? WORK_GPU : WORK_CPU;
    Amount *sums = group_by_add(split->labs[when], priced)->sums;
    sums[WORK + kind] += kind == WORK_GPU ? charge->usage.gpu : charge->usage.cpu;
    sums[AT_OLD_PRICES + kind] += at_old_prices(split, priced->use, charge);
    if (tariff_is_recorded(charge->pricing->tariff))
        add_recorded(split, when, priced->use, charge);
}

static void add_day_before(const DailyUse *use, const Charge *charge, void *split)
{
    add_work(split, BEFORE, &(PricedUse){.use = use, .charge = charge});
}

void change_split_add(ChangeSplit *split, const PricedUse *priced)
{
    if (split->before)
        add_work(split, NOW, priced);
}

static Comparability comparability(const Figures *figures)
{
    if (figures->coverage->missing_days > 0)
        return NOT_COMPARED_INCOMPLETE;
    return coverage_missing_in(figures->coverage, figures->before) > 0 ? NOT_COMPARED_UNCOVERED
                                                                       : COMPARED;
}

ChangeSplit *change_split_new(Books *books, Figures *figures, Policy *policy, GArray *readers)
{
    ChangeSplit *split = g_new(ChangeSplit, 1);
    *split = (ChangeSplit){
        .figures = figures,
        .policy = policy,
        .old_prices = pricer_new(books, policy),
        .old_era = policy_era(policy, figures->before.first),
        .labs = {group_by_new(books, &BY_LAB, SUMS), group_by_new(books, &BY_LAB, SUMS)},
        .like_runs = g_hash_table_new_full(like_runs_hash, like_runs_equal, g_free, NULL),
    };
    figures->compared = comparability(figures);
    if (figures->compared == COMPARED) {
        split->before = pricer_new(books, policy);
        add_reader(readers, (DayReader){split->before, figures->before, add_day_before, split});
    }
    return split;
}

void change_split_free(ChangeSplit *split)
{
    pricer_free(split->before);
    pricer_free(split->old_prices);
    group_by_free(split->labs[BEFORE]);
    group_by_free(split->labs[NOW]);
    g_hash_table_unref(split->like_runs);
    g_free(split);
}

/* Slurm's recorded rates change without notice, and only like runs can show by how much. There is
 * one for each rate card. */
static RateDrift *measure_drift(const ChangeSplit *split)
{
    RateDrift *drifts = g_new0(RateDrift, rate_cards_count(split->figures->cards));
    GHashTableIter each;
    void *key;
    for (g_hash_table_iter_init(&each, split->like_runs);
         g_hash_table_iter_next(&each, &key, NULL);) {
        const SameSizeRuns *runs = key;
        if (runs->seconds[BEFORE] == 0 || runs->billing[NOW] == 0)
            continue;
        double at_old_rate = runs->billing[BEFORE] / runs->seconds[BEFORE] * runs->seconds[NOW];
        bool moved = fabs(at_old_rate / runs->billing[NOW] - 1) > 1e-9;
        RateDrift *drift = &drifts[runs->card->index];
        drift->now += runs->billing[NOW];
        drift->at_old_rates += at_old_rate;
        drift->moved += moved;
        drift->held += !moved;
    }
    return drifts;
}

/* A requeued run keeps the rate of its first partition, so a stray rate is no new price. New prices
 * show in most like runs or, if they came late in the period, at least in the sum. */
static bool prices_moved(const RateDrift *drift)
{
    return drift->moved > drift->held || fabs(drift->now - drift->at_old_rates) > 0.05 * drift->now;
}

static void undo_recorded_changes(const LabFigures *lab, Amount *now, const RateDrift *drifts)
{
    for (unsigned i = 0; i < lab->rates->len; i++) {
        const RateUse *use = lab->rates->pdata[i];
        const RateDrift *drift = &drifts[use->card->index];
        if (prices_moved(drift))
            now[AT_OLD_PRICES + (use->card->has_gpus ? WORK_GPU : WORK_CPU)] -=
                (Amount)((1 - drift->at_old_rates / drift->now) * (double)use->usage.billing);
    }
}

static void split_lab(LabFigures *lab, const Amount *before, const Amount *now)
{
    BillingChange *change = &lab->change;
    change->prices = (lab->standing ? lab->standing->usage.billing : 0) - change->before.billing;
    for (int kind = 0; kind < WORK_KINDS; kind++) {
        Amount real = now[AT_OLD_PRICES + kind] - before[AT_OLD_PRICES + kind], work = real;
        if (before[WORK + kind] > 0 && now[WORK + kind] > 0)
            work = (Amount)((long double)(now[WORK + kind] - before[WORK + kind]) *
                            (long double)before[AT_OLD_PRICES + kind] /
                            (long double)before[WORK + kind]);
        change->work += work;
        change->hardware += real - work;
        change->prices -= real;
    }
}

/* LabFigures -> its sums in both periods, for each lab that ran in either. */
static GHashTable *sums_by_lab(ChangeSplit *split)
{
    GHashTable *labs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (When when = BEFORE; when < PERIODS; when++) {
        g_autoptr(Totals) totals = group_by_finish(split->labs[when], NULL);
        for (size_t i = 0; i < totals->count; i++) {
            const TotalsRow *row = totals_row(totals, i);
            LabFigures *lab = figures_lab(split->figures, row->labels[0]);
            Amount(*sums)[SUMS] = g_hash_table_lookup(labs, lab);
            if (!sums)
                g_hash_table_insert(labs, lab, sums = g_malloc0_n(PERIODS, sizeof *sums));
            memcpy(sums[when], row->sums, sizeof *sums);
            if (when == BEFORE)
                lab->change.before = row->usage;
        }
    }
    return labs;
}

bool change_split_finish(ChangeSplit *split, GError **error)
{
    Figures *figures = split->figures;
    g_autoptr(GError) cause = NULL;
    if (!split->before)
        return true;
    if (!pricer_check(split->before, &cause)) {
        figures->compared = NOT_COMPARED_UNPRICED;
        return ignore_if_unpriced(cause, error);
    }
    g_autofree RateDrift *drifts = measure_drift(split);
    g_autoptr(GHashTable) labs = sums_by_lab(split);
    GHashTableIter each;
    void *key, *value;
    for (g_hash_table_iter_init(&each, labs); g_hash_table_iter_next(&each, &key, &value);) {
        LabFigures *lab = key;
        Amount(*sums)[SUMS] = value;
        undo_recorded_changes(lab, sums[NOW], drifts);
        split_lab(lab, sums[BEFORE], sums[NOW]);
        usage_add(&figures->change.before, &lab->change.before);
        figures->change.work += lab->change.work;
        figures->change.hardware += lab->change.hardware;
        figures->change.prices += lab->change.prices;
    }
    return true;
}
