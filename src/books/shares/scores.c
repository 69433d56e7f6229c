/* scores.c - replays Slurm's fairshare for each lab, day by day. */
#include "books/shares/accrual.h"
#include "books/shares/scoring.h"
#include "books/shares/trees.h"
#include "fairbill/base/dated.h"
#include "fairbill/books/group_by.h"
#include "fairbill/policy/deployment.h"
#include "fairbill/shares/decay.h"
#include "fairbill/shares/fairshare.h"

#include <math.h>

/* Slurm's defaults, for a site with no slurm.conf. What its weights are cannot be guessed. */
static const PrioritySettings UNSTATED_PRIORITY = {
    .half_life = (int64_t)7 * SECONDS_PER_DAY,
    .reset_period = "NONE",
    .dampening = 1,
    .weight_fairshare = NAN,
    .weight_age = NAN,
};

/* Figures that differ by less are told as the same: Slurm's shares are whole numbers. */
static const double LEAST_DIFFERENCE = 0.05;

/* An account that Slurm's tree or the usage has. */
typedef struct {
    int row;          /* in the tree in force, or ASSOC_NONE */
    double share;     /* there */
    double share_sum; /* over the days scored */
    double decayed;   /* usage, at the end of the last of them */
    double used;      /* in the period */
    Daily *daily;
} ScoredLab;

struct Scoring {
    Books *books;
    const Coverage *coverage;
    const GArray *trees; /* Slurm's own, of DatedFile */
    const PrioritySettings *priority;
    Scores *scores;
    Accrual *accrual; /* NULL where there is nothing to score */
    GPtrArray *labs;  /* of ScoredLab */
    GHashTable *by_account;
    GPtrArray *member_labs; /* for each Accrued so far, its ScoredLab */
    int scored_days, busy_days;

    /* These follow the tree in force. */
    AssocTree *tree;
    Period tree_days;
    Fairshare *fairshare;
    GArray *member_rows; /* of int: for each Accrued so far, the row that it is charged to */
};

static void scored_lab_free(void *lab)
{
    daily_free(((ScoredLab *)lab)->daily);
    g_free(lab);
}

static ScoredLab *scored_lab(Scoring *scoring, const Lab *listed)
{
    ScoredLab *lab = g_hash_table_lookup(scoring->by_account, listed->account);
    if (!lab) {
        lab = g_new(ScoredLab, 1);
        *lab = (ScoredLab){.row = ASSOC_NONE, .daily = daily_new(NAN)};
        g_hash_table_insert(scoring->by_account, (char *)listed->account, lab);
        g_ptr_array_add(scoring->labs, lab);
    }
    return lab;
}

static void drop_tree(Scoring *scoring)
{
    g_clear_pointer(&scoring->fairshare, fairshare_free);
    g_clear_pointer(&scoring->tree, assoc_tree_free);
    g_array_set_size(scoring->member_rows, 0);
    for (unsigned i = 0; i < scoring->labs->len; i++) {
        ScoredLab *lab = scoring->labs->pdata[i];
        lab->row = ASSOC_NONE;
        lab->share = 0;
    }
}

/* A renamed lab goes by its present account where the tree has both. */
static void find_labs(Scoring *scoring, const TreeShares *shares)
{
    for (const TreeAccount *at = shares->accounts; at < shares->accounts + shares->count; at++) {
        ScoredLab *lab = scored_lab(scoring, at->lab);
        lab->share += at->share;
        if (account_equal(at->lab->account, scoring->tree->rows[at->row].account) ||
            (at->is_lab && lab->row == ASSOC_NONE))
            lab->row = at->row;
    }
}

static bool follow_tree(Scoring *scoring, Day day, GError **error)
{
    if (scoring->tree && period_holds(scoring->tree_days, day))
        return true;
    drop_tree(scoring);
    unsigned index = dated_index(scoring->trees, day);
    const char *path = g_array_index(scoring->trees, DatedFile, index).path;
    scoring->tree_days = dated_days(scoring->trees, index);
    scoring->tree = books_read_tree(scoring->books, path, error);
    if (!scoring->tree)
        return false;
    scoring->fairshare = fairshare_new(scoring->tree, scoring->priority);
    find_labs(scoring, books_tree_shares(scoring->books, path, NULL));
    return true;
}

static void count_usage(Scoring *scoring, const GArray *accrued)
{
    bool busy = false;
    for (unsigned i = 0; i < accrued->len; i++) {
        const Accrued *member = &g_array_index(accrued, Accrued, i);
        if (i == scoring->member_labs->len)
            g_ptr_array_add(scoring->member_labs,
                            scored_lab(scoring, site_lab(scoring->books->site, member->account)));
        ((ScoredLab *)scoring->member_labs->pdata[i])->used += member->today;
        busy |= member->today > 0;
    }
    scoring->busy_days += busy;
}

/* Usage of an account that the tree lacks is charged to root, so it still counts in the whole. */
static void charge_members(Scoring *scoring, const GArray *accrued)
{
    g_autofree double *usage = g_new0(double, scoring->tree->count);
    for (unsigned i = 0; i < scoring->labs->len; i++)
        ((ScoredLab *)scoring->labs->pdata[i])->decayed = 0;
    for (unsigned i = 0; i < accrued->len; i++) {
        const Accrued *member = &g_array_index(accrued, Accrued, i);
        ScoredLab *lab = scoring->member_labs->pdata[i];
        if (i == scoring->member_rows->len) {
            int row = lab->row > 0 ? assoc_tree_user(scoring->tree, lab->row, member->user,
                                                     member->partition)
                                   : 0;
            g_array_append_val(scoring->member_rows, row);
        }
        usage[g_array_index(scoring->member_rows, int, i)] += member->usage;
        lab->decayed += member->usage;
    }
    fairshare_update(scoring->fairshare, usage);
}

static void record_day(Scoring *scoring, Day day)
{
    scoring->scores->on_share = fairshare_on_share(scoring->fairshare); /* as_of comes last */
    for (unsigned i = 0; i < scoring->labs->len; i++) {
        ScoredLab *lab = scoring->labs->pdata[i];
        daily_set(lab->daily, day,
                  lab->row == ASSOC_NONE ? NAN : fairshare_lab_score(scoring->fairshare, lab->row));
        lab->share_sum += lab->share;
    }
    scoring->scored_days++;
}

static bool is_scored(const Scoring *scoring, Day day)
{
    return coverage_has(scoring->coverage, day) || day == scoring->scores->as_of;
}

static bool end_day(Day day, const GArray *accrued, void *context, GError **error)
{
    Scoring *scoring = context;
    if (day < scoring->coverage->period.first)
        return true;
    count_usage(scoring, accrued);
    if (!is_scored(scoring, day))
        return true;
    if (!follow_tree(scoring, day, error))
        return false;
    charge_members(scoring, accrued);
    record_day(scoring, day);
    return true;
}

static void add_use(const DailyUse *use, G_GNUC_UNUSED const Charge *charge, void *accrual)
{
    accrual_add(accrual, use);
}

static bool start_accrual(Scoring *scoring, Day stored_from, GArray *readers, GError **error)
{
    Period period = scoring->coverage->period;
    Day first_scored = period.first;
    while (!is_scored(scoring, first_scored))
        first_scored++;
    if (!follow_tree(scoring, first_scored, error))
        return false;
    Period past = {decay_horizon(scoring->priority, scoring->scores->as_of), period.first - 1};
    scoring->scores->lacks_past =
        !period_is_empty(past) && coverage_missing_in(scoring->coverage, past) > 0;
    Day horizon = decay_horizon(scoring->priority, period.first);
    AccrualRequest request = {
        .priority = scoring->priority,
        .cluster = g_intern_string(scoring->tree->cluster),
        .days = {MIN(period.first, MAX(horizon, stored_from)), period.last},
        .visit = end_day,
        .context = scoring,
    };
    scoring->accrual = accrual_new(scoring->books, &request);
    add_reader(readers, (DayReader){NULL, request.days, add_use, scoring->accrual});
    return true;
}

/* A day that no dump covers has only stray long runs, so it is used only if none is covered. */
static Day last_known_day(const Coverage *coverage, Period stored)
{
    Period period = coverage->period;
    for (Day day = period.last; day >= period.first; day--)
        if (coverage_has(coverage, day))
            return day;
    return CLAMP(stored.last, period.first, period.last);
}

static Scores *scores_new(const SlurmConf *conf, const PrioritySettings *priority, Day as_of)
{
    const char *formula = priority->depth_oblivious ? "depth-oblivious" : "classic";
    bool classic = priority->classic || priority->depth_oblivious;
    /* A slurm.conf with no ClusterName is an excerpt, where a missing weight is not known to be 0.
     */
    bool silent = conf && !conf->cluster && priority->weight_fairshare == 0;
    Scores *scores = g_new(Scores, 1);
    *scores = (Scores){
        .no_fairshare = priority->basic,
        .assumed = !conf,
        .classic = classic,
        .algorithm = classic ? formula : "Fair Tree",
        .half_life = priority->half_life,
        .weight_fairshare = silent ? NAN : priority->weight_fairshare,
        .weight_age = priority->weight_age,
        .on_share = NAN,
        .as_of = as_of,
    };
    return scores;
}

Scoring *scoring_begin(Books *books, const Coverage *coverage, GArray *readers, GError **error)
{
    Period stored;
    if (!store_span(books->store, &stored, error))
        return NULL;
    Day as_of = last_known_day(coverage, stored);
    const SlurmConf *conf = pricing_conf_on(&books->site->pricing, as_of);
    const PrioritySettings *priority = conf ? &conf->priority : &UNSTATED_PRIORITY;
    g_autoptr(Scoring) scoring = g_new(Scoring, 1);
    *scoring = (Scoring){
        .books = books,
        .coverage = coverage,
        .trees = site_shares(books->site, NULL)->trees,
        .priority = priority,
        .scores = scores_new(conf, priority, as_of),
        .labs = g_ptr_array_new_with_free_func(scored_lab_free),
        .by_account = g_hash_table_new(account_hash, account_equal),
        .member_labs = g_ptr_array_new(),
        .member_rows = g_array_new(false, false, sizeof(int)),
    };
    scoring->scores->no_records = coverage->missing_days == period_days(coverage->period) &&
                                  !periods_meet(coverage->period, stored);
    if (scoring->trees->len > 0 && !priority->basic && !scoring->scores->no_records &&
        !start_accrual(scoring, stored.first, readers, error))
        return NULL;
    return g_steal_pointer(&scoring);
}

void scoring_free(Scoring *scoring)
{
    drop_tree(scoring);
    g_clear_pointer(&scoring->accrual, accrual_free);
    g_clear_pointer(&scoring->scores, scores_free);
    g_ptr_array_unref(scoring->labs);
    g_hash_table_unref(scoring->by_account);
    g_ptr_array_unref(scoring->member_labs);
    g_array_unref(scoring->member_rows);
    g_free(scoring);
}

/* `all` has the sums of every lab's usage. */
static LabScore score_of(const Scoring *scoring, ScoredLab *lab, const ScoredLab *all)
{
    const Scores *scores = scoring->scores;
    Backlog backlog = {
        .day = scores->as_of,
        .own = lab->decayed,
        .others = all->decayed - lab->decayed,
        .others_daily = (all->used - lab->used) / MAX(scoring->busy_days, 1),
    };
    LabScore score = {
        .score = daily_value(lab->daily, scores->as_of),
        .back_on_share = decay_back_on_share(scoring->priority, &backlog, lab->share),
        .usage_fraction = all->used > 0 ? lab->used / all->used : 0,
        .share = lab->share_sum / scoring->scored_days,
    };
    score.daily = g_steal_pointer(&lab->daily);
    score.ratio = score.share > 0 ? score.usage_fraction / score.share : NAN;
    score.over_share = score.back_on_share > scores->as_of;
    score.priority = score.score * scores->weight_fairshare;
    score.gap = fdim(scores->on_share, score.score) * scores->weight_fairshare;
    score.age_can_outweigh = scores->weight_age >= score.gap;
    return score;
}

static bool differ(double one, double other)
{
    return isnan(one) != isnan(other) || fabs(one - other) > LEAST_DIFFERENCE * MAX(one, other);
}

static void list_scores(Scoring *scoring, const Standings *standings)
{
    Scores *scores = scoring->scores;
    ScoredLab all = {0};
    for (unsigned i = 0; i < scoring->labs->len; i++) {
        all.decayed += ((const ScoredLab *)scoring->labs->pdata[i])->decayed;
        all.used += ((const ScoredLab *)scoring->labs->pdata[i])->used;
    }
    scores->count = standings->count;
    scores->labs = g_new0(LabScore, standings->count + 1);
    scores->other_shares = standings->has_allocations;
    bool any_covered = scoring->coverage->missing_days < period_days(standings->period);
    for (size_t i = 0; i < standings->count; i++) {
        const LabStanding *standing = &standings->labs[i];
        scores->labs[i] = score_of(scoring, scored_lab(scoring, standing->lab), &all);
        scores->other_shares |= any_covered && differ(scores->labs[i].share, standing->share);
    }
    for (size_t i = 0; i < standings->count; i++) {
        LabScore *lab = &scores->labs[i];
        lab->counted_otherwise = scores->other_weights || scores->other_shares ||
                                 differ(lab->ratio, standings->labs[i].ratio);
        scores->counted_otherwise |= lab->counted_otherwise;
    }
}

Scores *scoring_finish(Scoring *scoring, const Standings *standings, Policy *policy, GError **error)
{
    if (scoring->accrual) {
        if (!accrual_finish(scoring->accrual, &scoring->scores->lacks_past, error))
            return NULL;
        scoring->scores->other_weights = !policy_follows_slurm(policy, standings->period);
        list_scores(scoring, standings);
    }
    return g_steal_pointer(&scoring->scores);
}

Scores *books_scores(Books *books, const Coverage *coverage, Policy *policy, Standings **standings,
                     GError **error)
{
    g_autoptr(GArray) readers = readers_new();
    TotalsQuery query = {.period = coverage->period, .policy = policy, .grouping = BY_LAB};
    g_autoptr(TotalsReading) reading = totals_begin(books, &query, readers);
    g_autoptr(Scoring) scoring = scoring_begin(books, coverage, readers, error);
    g_autoptr(Totals) by_lab =
        scoring && books_each_day(books, readers, error) ? totals_finish(reading, error) : NULL;
    if (!by_lab)
        return NULL;
    g_autoptr(GArray) usage = totals_named(by_lab, NULL);
    *standings = books_standings(books, coverage, policy, NULL, usage, error);
    return *standings ? scoring_finish(scoring, *standings, policy, error) : NULL;
}

void scores_free(Scores *scores)
{
    for (size_t i = 0; i < scores->count; i++)
        daily_free(scores->labs[i].daily);
    g_free(scores->labs);
    g_free(scores);
}
