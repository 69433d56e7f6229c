/* runs.c - what only single runs can tell: endings, waits and the largest jobs. */
#include "books/figures/parts.h"

/* A job that may have further runs. Most have just one, and are never kept. */
typedef struct {
    uint32_t number;
    LabFigures *lab;
    UserId user;
    const char *cluster;
    int64_t resized_at; /* the end of its last run that was resized */
    JobUse use;
} OpenJob;

typedef struct {
    Books *books;
    Figures *figures;
    Breakdown *breakdown;
    WasteTally *waste;
    bool any_measured;
    int64_t from;
    GHashTable *open; /* of OpenJob */
    OpenJob *latest;  /* an array's tasks come one after another */
} RunPass;

static const Ending endings[STATE_COUNT] = {
    [STATE_OTHER] = ENDING_OTHER,
    [STATE_COMPLETED] = ENDING_COMPLETED,
    [STATE_FAILED] = ENDING_FAILED,
    [STATE_TIMEOUT] = ENDING_TIMED_OUT,
    [STATE_CANCELLED] = ENDING_CANCELLED,
    [STATE_OUT_OF_MEMORY] = ENDING_OUT_OF_MEMORY,
    [STATE_NODE_FAIL] = ENDING_NODE_FAILURE,
    [STATE_PREEMPTED] = ENDING_PREEMPTED,
    [STATE_REQUEUED] = ENDING_PREEMPTED,
    [STATE_RESIZING] = ENDING_OTHER,
    [STATE_DEADLINE] = ENDING_TIMED_OUT,
    [STATE_BOOT_FAIL] = ENDING_NODE_FAILURE,
    [STATE_RUNNING] = ENDING_STILL_RUNNING,
    [STATE_SUSPENDED] = ENDING_STILL_RUNNING,
};

static unsigned open_job_hash(const void *job)
{
    return ((const OpenJob *)job)->number;
}

static gboolean open_job_equal(const void *left, const void *right)
{
    const OpenJob *a = left, *b = right;
    return a->number == b->number && a->lab == b->lab && a->user == b->user &&
           strcmp(a->cluster, b->cluster) == 0;
}

static JobUse job_of(const RunPass *pass, const StoredRun *run, const char *partition)
{
    JobUse job = {.id = run->job,
                  .user = store_user(pass->books->store, run->holding.user),
                  .partition = partition};
    if (run->name.length > 0)
        memcpy(job.name, run->name.data, MIN(run->name.length, sizeof job.name - 1));
    return job;
}

/* NULL for a job of this one run. */
static OpenJob *open_job_of(RunPass *pass, LabFigures *lab, const StoredRun *run,
                            const char *cluster, const char *partition)
{
    OpenJob key; /* only its key is read */
    key.number = run->job.number;
    key.lab = lab;
    key.user = run->holding.user;
    key.cluster = cluster;
    if (pass->latest && open_job_equal(pass->latest, &key))
        return pass->latest;
    OpenJob *job = g_hash_table_lookup(pass->open, &key);
    if (!job && (run->job.kind != JOB_PLAIN || run_may_go_on(run->state))) {
        key.resized_at = 0;
        key.use = job_of(pass, run, partition);
        job = g_memdup2(&key, sizeof key);
        g_hash_table_add(pass->open, job);
    }
    return pass->latest = job;
}

/* A failure is not to blame for the time that Slurm suspended the run. */
static Amount lost_to_failure(const Charge *charge, Ending ending)
{
    return ending_is_failure(ending) ? amount_of(charge->rate, charge->running_seconds) : 0;
}

static void job_add(JobUse *job, const Charge *charge, Ending ending, const char *partition)
{
    usage_add(&job->usage, &charge->usage);
    job->failed += lost_to_failure(charge, ending);
    if (job->partition != partition)
        job->partition = NULL;
}

/* Ties are settled, so that the order in which jobs are offered changes nothing. */
static bool outranks(const JobUse *a, Amount a_size, const JobUse *b, Amount b_size)
{
    if (a_size != b_size)
        return a_size > b_size;
    if (a->id.number != b->id.number)
        return a->id.number < b->id.number;
    return g_strcmp0(a->user, b->user) < 0;
}

static void offer_job(LabFigures *lab, const JobUse *job)
{
    if (job->failed > 0 && outranks(job, job->failed, &lab->most_failed, lab->most_failed.failed))
        lab->most_failed = *job;
    size_t at = lab->largest_count;
    for (; at > 0; at--) {
        const JobUse *above = &lab->largest[at - 1];
        if (!outranks(job, job->usage.billing, above, above->usage.billing))
            break;
        if (at < FIGURES_LARGEST_JOBS)
            lab->largest[at] = *above;
    }
    if (at < FIGURES_LARGEST_JOBS) {
        lab->largest[at] = *job;
        lab->largest_count = MIN(lab->largest_count + 1, FIGURES_LARGEST_JOBS);
    }
}

static bool could_be_listed(const LabFigures *lab, Amount billing, Ending ending)
{
    return lab->largest_count < FIGURES_LARGEST_JOBS ||
           billing >= lab->largest[FIGURES_LARGEST_JOBS - 1].usage.billing ||
           (ending_is_failure(ending) && billing >= lab->most_failed.failed);
}

static void add_wait(Waits *waits, int64_t seconds)
{
    static const int64_t marks[WAIT_MARKS] = {300, SECONDS_PER_HOUR, SECONDS_PER_DAY};
    waits->runs++;
    waits->seconds += seconds;
    waits->longest = MAX(waits->longest, seconds);
    for (int mark = 0; mark < WAIT_MARKS; mark++)
        waits->within[mark] += seconds <= marks[mark];
}

/* What follows a resize is a new run, but it never queued. */
static bool queued_in_period(const RunPass *pass, const RunTimes *times, const OpenJob *job)
{
    bool resumed = times->start < times->submit || (job && job->resized_at == times->submit);
    return !resumed && times->start >= pass->from;
}

static void add_flat(FlatUse *flat, const StoredRun *run, const Charge *charge)
{
    const Tariff *ordinary = pricing_ordinary_tariff(charge->pricing);
    usage_add(&flat->usage, &charge->usage);
    if (endings[run->state] == ENDING_PREEMPTED)
        usage_add(&flat->preempted, &charge->usage);
    else if (ordinary)
        flat->ordinary +=
            amount_of(tariff_rate(ordinary, &run->holding.size), charge->billed_seconds);
    else
        flat->ordinary_unknown = true;
}

static void visit_run(const StoredRun *run, const Charge *charge, void *context)
{
    RunPass *pass = context;
    DailyUse use = {.holding = run->holding};
    PricedUse priced = {.use = &use, .charge = charge, .run = run};
    LabFigures *lab = breakdown_lab(pass->breakdown, &priced);
    const RateCard *card = rate_card_of(pass->figures->cards, charge->pricing);
    Ending ending = endings[run->state];

    OpenJob *open = open_job_of(pass, lab, run, charge->pricing->venue->cluster, card->partition);
    if (queued_in_period(pass, &run->times, open)) {
        int64_t wait = run->times.start - run->times.submit;
        add_wait(&breakdown_partition(pass->breakdown, NULL, &priced)->waits, wait);
        if (lab->detailed)
            add_wait(&breakdown_partition(pass->breakdown, lab, &priced)->waits, wait);
    }
    usage_add(&lab->endings[ending], &charge->usage);
    lab->failed += lost_to_failure(charge, ending);
    if (pass->any_measured && waste_wants(run))
        waste_tally_add(pass->waste, lab, &priced);
    if (card->flat)
        add_flat(&lab->flat, run, charge);
    if (!lab->worked.charge.pricing || charge->usage.billing > lab->worked.charge.usage.billing)
        lab->worked = (WorkedRun){run->job, run->times, run->holding.size, *charge};
    if (open) {
        job_add(&open->use, charge, ending, card->partition);
        if (run->state == STATE_RESIZING)
            open->resized_at = run->times.end;
    } else if (could_be_listed(lab, charge->usage.billing, ending)) {
        JobUse job = job_of(pass, run, card->partition);
        job_add(&job, charge, ending, job.partition);
        offer_job(lab, &job);
    }
}

static void offer_open_jobs(RunPass *pass)
{
    GHashTableIter iterator;
    void *key;
    g_hash_table_iter_init(&iterator, pass->open);
    while (g_hash_table_iter_next(&iterator, &key, NULL)) {
        const OpenJob *job = key;
        offer_job(job->lab, &job->use);
    }
}

static bool count_runaway(const StoredRun *run, void *context, G_GNUC_UNUSED GError **error)
{
    const RunPass *pass = context;
    if (run_held_on_days(&run->times, pass->books->site->zone, pass->figures->period).seconds > 0)
        figures_lab(pass->figures, store_lab(pass->books->store, run->holding.lab))->runaways++;
    return true;
}

bool figures_read_runs(Figures *figures, Books *books, Breakdown *breakdown, WasteTally *waste,
                       GError **error)
{
    g_autoptr(GHashTable) open = g_hash_table_new_full(open_job_hash, open_job_equal, g_free, NULL);
    RunPass pass = {.books = books,
                    .figures = figures,
                    .breakdown = breakdown,
                    .waste = waste,
                    .from = zone_day_start(books->site->zone, figures->period.first),
                    .open = open};
    int64_t to = zone_day_start(books->site->zone, figures->period.last + 1);
    if (!store_has_measured_runs(books->store, pass.from, to, &pass.any_measured, error) ||
        !pricer_each_run(figures->pricer, figures->period, visit_run, &pass, error))
        return false;
    offer_open_jobs(&pass);
    return store_each_runaway(books->store, count_runaway, &pass, error);
}
