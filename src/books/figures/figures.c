/* figures.c - works out a period's figures in one pass over the rollup and one over the runs. */
#include "books/figures/parts.h"

#include "books/shares/scoring.h"
#include "fairbill/base/dated.h"
#include "fairbill/books/fallbacks.h"
#include "fairbill/slurm/assoc.h"
#include "fairbill/slurm/tres.h"

#include <math.h>

/* Renamed labs can make an account seem to lie below itself, so each is met only once. */
static void list_under_ancestors(Figures *figures, const LabStanding *standing)
{
    for (const char *above = standing->parent; above;) {
        LabFigures *ancestor = figures_lab(figures, above);
        GPtrArray *below = ancestor->below;
        if (ancestor->standing == standing ||
            (below->len && below->pdata[below->len - 1] == standing))
            return;
        g_ptr_array_add(below, (void *)standing);
        above = ancestor->standing->parent;
    }
}

static void list_labs(Figures *figures)
{
    const Standings *standings = figures->standings;
    for (size_t i = 0; i < standings->count; i++) {
        LabFigures *lab = figures_lab(figures, standings->labs[i].lab->account);
        lab->standing = &standings->labs[i];
        lab->score = figures->scores->labs ? &figures->scores->labs[i] : NULL;
        lab->trend = &figures->trend->labs[i];
        g_ptr_array_add(figures->labs, lab);
    }
    for (size_t i = 0; i < standings->count; i++)
        list_under_ancestors(figures, &standings->labs[i]);
}

/* Cores and GPUs, in millionths. */
static Usage installed(const SlurmConf *conf)
{
    Usage sum = {0};
    for (unsigned i = 0; conf && i < conf->nodes->len; i++) {
        const ConfNodes *nodes = conf->nodes->pdata[i];
        sum.cpu += (Amount)nodes->host_count * nodes->cpus * MILLION;
        for (unsigned j = 0; j < nodes->gpus->len; j++)
            sum.gpu +=
                (Amount)nodes->host_count * g_array_index(nodes->gpus, NodeGpus, j).count * MILLION;
    }
    return sum;
}

static void measure_capacity(Figures *figures, const Site *site, Policy *policy)
{
    Usage *available = &figures->capacity.available;
    for (Day day = figures->period.first; day <= figures->period.last; day++) {
        if (!coverage_has(figures->coverage, day))
            continue;
        int64_t seconds = zone_day_start(site->zone, day + 1) - zone_day_start(site->zone, day);
        Usage nodes = installed(pricing_conf_on(&site->pricing, day));
        available->cpu += nodes.cpu * seconds;
        available->gpu += nodes.gpu * seconds;
        available->billing += amount_of(policy_capacity(policy, day), seconds);
    }
    /* GPUs that Slurm does not track would seem to have stood idle. */
    if (available->gpu > 0 && figures->capacity.used.gpu == 0 &&
        !slurm_conf_tracks(pricing_conf_on(&site->pricing, figures->period.first), GPU_TRES))
        available->gpu = available->billing = 0;
}

static bool day_is_known(const Figures *figures, int day)
{
    return figures->coverage->covered[day] || figures->days[day].runs > 0;
}

/* Each day's billing, without that of accounts which are left out. */
static Amount *shared_by_day(const Figures *figures)
{
    Amount *shared = g_new(Amount, period_days(figures->period));
    for (int day = 0; day < period_days(figures->period); day++)
        shared[day] = figures->days[day].billing;
    for (unsigned i = 0; i < figures->labs->len; i++) {
        const LabFigures *lab = figures->labs->pdata[i];
        for (unsigned at = 0; at < lab->days->len && lab->standing->left_out; at++) {
            const DayUse *use = &g_array_index(lab->days, DayUse, at);
            shared[use->day - figures->period.first] -= use->usage.billing;
        }
    }
    return shared;
}

/* Era by era: after a rise in prices, the same work must not seem to outgrow a share. */
static void average_days(Figures *figures, const Policy *policy)
{
    Period period = figures->period;
    g_autofree Amount *shared = shared_by_day(figures);
    for (int first = 0, end = 0; first < period_days(period); first = end) {
        unsigned era = policy_era(policy, period.first + first);
        Amount billing = 0;
        int known = 0;
        for (; end < period_days(period) && policy_era(policy, period.first + end) == era; end++) {
            billing += shared[end];
            known += day_is_known(figures, end);
        }
        for (int day = first; day < end; day++)
            figures->average_day[day] =
                day_is_known(figures, day) ? amount_hours(billing) / known : NAN;
    }
}

static Figures *figures_new(Books *books, const Coverage *coverage, Policy *policy)
{
    Period period = coverage->period;
    Figures *figures = g_new(Figures, 1);
    *figures = (Figures){
        .site = books->site,
        .period = period,
        .before = period_before(period),
        .coverage = coverage,
        .labs = g_ptr_array_new(),
        .days = g_new0(Usage, period_days(period)),
        .average_day = g_new(double, period_days(period)),
        .partitions = g_ptr_array_new_with_free_func(partition_use_free),
        .hardware = g_ptr_array_new_with_free_func(g_free),
        .by_account = g_hash_table_new_full(account_hash, account_equal, NULL, lab_figures_free),
        .pricer = pricer_new(books, policy),
        .cards = rate_cards_new(),
    };
    return figures;
}

struct FiguresReading {
    Books *books;
    FiguresQuery query;
    Figures *figures;
    Breakdown *breakdown;
    ChangeSplit *change;
    TrendReading *trend;
    GroupBy *fallbacks;
    Scoring *scoring;
};

void figures_reading_free(FiguresReading *reading)
{
    g_clear_pointer(&reading->scoring, scoring_free);
    group_by_free(reading->fallbacks);
    trend_reading_free(reading->trend);
    change_split_free(reading->change);
    breakdown_free(reading->breakdown);
    figures_free(reading->figures);
    g_free(reading);
}

static void add_day(const DailyUse *use, const Charge *charge, void *context)
{
    const FiguresReading *reading = context;
    PricedUse priced = {.use = use, .charge = charge};
    breakdown_add(reading->breakdown, &priced);
    change_split_add(reading->change, &priced);
    if (reading->books->site->pricing.fallback)
        fallbacks_add(reading->fallbacks, &priced, NULL);
}

FiguresReading *figures_begin(Books *books, const FiguresQuery *query, GArray *readers,
                              GError **error)
{
    const Coverage *coverage = query->coverage;
    if (period_days(coverage->period) > FIGURES_MOST_DAYS)
        return fail_null(error,
                         "cannot report on %s: a report covers at most five years; "
                         "give a shorter --period",
                         period_name(coverage->period).text);
    Scoring *scoring = scoring_begin(books, coverage, readers, error);
    if (!scoring)
        return NULL;
    Figures *figures = figures_new(books, coverage, query->policy);
    FiguresReading *reading = g_new(FiguresReading, 1);
    *reading = (FiguresReading){books, *query, figures, .scoring = scoring};
    reading->breakdown = breakdown_new(books, &reading->query, figures);
    reading->change = change_split_new(books, figures, query->policy, readers);
    reading->trend = trend_reading_new(books, query, readers);
    reading->fallbacks = group_by_new(books, &BY_FALLBACK_CAUSE, 0);
    add_reader(readers, (DayReader){figures->pricer, figures->period, add_day, reading});
    return reading;
}

static bool finish_standings(FiguresReading *reading, GError **error)
{
    Figures *figures = reading->figures;
    Policy *policy = reading->query.policy;
    g_autoptr(Totals) by_lab = breakdown_finish(reading->breakdown);
    g_autoptr(GArray) usage = totals_named(by_lab, NULL);
    figures->standings =
        books_standings(reading->books, figures->coverage, policy, NULL, usage, error);
    if (!figures->standings)
        return false;
    figures->scores = scoring_finish(reading->scoring, figures->standings, policy, error);
    if (!figures->scores)
        return false;
    figures->trend =
        trend_reading_finish(reading->trend, figures->standings, figures->coverage, error);
    if (!figures->trend)
        return false;
    list_labs(figures);
    return true;
}

Figures *figures_finish(FiguresReading *reading, HourPrices prices, GError **error)
{
    Books *books = reading->books;
    Figures *figures = reading->figures;
    g_autoptr(WasteTally) waste = waste_tally_new(books, &reading->query, prices);
    if (!pricer_check(figures->pricer, error) ||
        !figures_read_runs(figures, books, reading->breakdown, waste, error) ||
        !finish_standings(reading, error) || !change_split_finish(reading->change, error) ||
        !waste_tally_finish(waste, figures, error))
        return NULL;
    figures->fallbacks = group_by_finish(reading->fallbacks, NULL);
    average_days(figures, reading->query.policy);
    measure_capacity(figures, books->site, reading->query.policy);
    return g_steal_pointer(&reading->figures);
}

void figures_free(Figures *figures)
{
    if (!figures)
        return;
    g_hash_table_unref(figures->by_account);
    g_clear_pointer(&figures->fallbacks, totals_free);
    pricer_free(figures->pricer);
    rate_cards_free(figures->cards);
    g_clear_pointer(&figures->waste, waste_free);
    g_clear_pointer(&figures->scores, scores_free);
    g_clear_pointer(&figures->trend, trend_free);
    g_clear_pointer(&figures->standings, standings_free);
    g_ptr_array_unref(figures->labs);
    g_free(figures->days);
    g_free(figures->average_day);
    g_ptr_array_unref(figures->partitions);
    g_ptr_array_unref(figures->hardware);
    g_free(figures);
}

const Usage *lab_usage_on(const LabFigures *lab, Day day)
{
    if (lab->days->len == 0)
        return NULL;
    const DayUse *use = &g_array_index(lab->days, DayUse, dated_index(lab->days, day));
    return use->day == day ? &use->usage : NULL;
}

void figures_add_lab(Figures *figures, const char *account)
{
    LabFigures *lab = figures_lab(figures, account);
    if (lab->standing)
        return;
    double share = figures->standings->has_shares ? 0 : NAN;
    lab->unlisted =
        (LabStanding){.lab = site_lab(figures->site, account), .share = share, .ratio = NAN};
    lab->standing = &lab->unlisted;
    g_ptr_array_add(figures->labs, lab);
}
