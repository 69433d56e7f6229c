/* runs.c - rows, in the order of their dump, as measured runs for the caller.
 *
 * A run is held back for two reasons. Its steps follow its row, so it waits for the next job. And
 * unpacking a jobstats summary takes five times as long as the rest of a row, so from the first
 * summary on, runs go in batches to other threads. */
#include "slurm/dump/rows/runs.h"

#include "slurm/dump/stream/ordered_work.h"
#include "slurm/dump/use/jobstats.h"

enum { RESIZE_SLOTS = 1024, BATCH_RUNS = 2048, BATCH_BYTES = 1 << 20 };

typedef struct {
    JobId job;
    int64_t time;
} Resize;

typedef struct {
    DumpRun run;
    Text summary;  /* empty if it has none */
    Text cpu_time; /* read only if steps follow */
    SummaryOutcome outcome;
} HeldRun;

typedef struct {
    size_t count, bytes;
    HeldRun runs[BATCH_RUNS];
    char text[];
} RunBatch;

struct RunFeed {
    const DumpOptions *options;
    DumpSummary *summary;
    bool has_failed;
    Resize resizes[RESIZE_SLOTS]; /* the latest, by job number */

    /* The run whose steps are being read. */
    bool is_waiting, has_steps;
    HeldRun waiting;
    GString *text;
    int64_t cpu_ms;
    StepSum steps;

    RunBatch *batch;
    OrderedWork batches;
};

RunFeed *run_feed_new(const DumpOptions *options, DumpSummary *summary)
{
    RunFeed *feed = g_new0(RunFeed, 1);
    feed->options = options;
    feed->summary = summary;
    feed->text = g_string_new(NULL);
    step_sum_init(&feed->steps);
    return feed;
}

void run_feed_free(RunFeed *feed)
{
    ordered_work_clear(&feed->batches, g_free);
    g_free(feed->batch);
    g_string_free(feed->text, true);
    step_sum_clear(&feed->steps);
    g_free(feed);
}

bool run_feed_has_failed(const RunFeed *feed)
{
    return feed->has_failed;
}

static void count_job(DumpSummary *summary, const DumpRow *row)
{
    const DumpRun *run = &row->run;
    summary->latest_submit = MAX(summary->latest_submit, run->times.submit);
    if (run->times.end && !run->times.unfinished &&
        (!summary->earliest_end || run->times.end < summary->earliest_end))
        summary->earliest_end = run->times.end;
    if (row->kind == ROW_NEVER_STARTED) {
        summary->never_started++;
        return;
    }
    summary->runs++;
    summary->billing_recorded |= run->size.billing > 0;
    summary->has_raw_ids_only |= run->has_raw_id_only;
}

static bool is_same_job(JobId a, JobId b)
{
    return a.number == b.number && a.part == b.part && a.kind == b.kind;
}

/* Slurm does not divide a job's use between the rows before and after a resize. */
static bool is_resized(RunFeed *feed, const DumpRun *run)
{
    Resize *resize = &feed->resizes[(run->job.number + run->job.part) % RESIZE_SLOTS];
    if (run->state == STATE_RESIZING)
        *resize = (Resize){run->job, run->times.end};
    return run->state == STATE_RESIZING || run->times.start < run->times.submit ||
           (resize->time == run->times.submit && is_same_job(resize->job, run->job));
}

static void add_steps(RunFeed *feed, DumpRun *run, const StepTotals *steps, int64_t cpu_ms)
{
    if (steps->work_steps == 0)
        return;
    RunUse use = steps_use(steps, run, cpu_ms);
    if (!use.measured)
        return;
    use.flags |= feed->options->has_every_step ? USE_EVERY_STEP : 0;
    feed->summary->has_step_use = true;
    run->use = use; /* a summary is merged in later */
}

static bool hand_over(RunFeed *feed, const DumpRun *run, SummaryOutcome outcome, GError **error)
{
    DumpSummary *summary = feed->summary;
    summary->measured_runs += run->use.measured != 0;
    summary->stray_summaries += outcome == SUMMARY_STRAY;
    if (outcome == SUMMARY_BAD && summary->bad_summaries++ == 0)
        summary->first_bad_summary = run->line;
    feed->has_failed = !feed->options->on_run(run, feed->options->context, error);
    return !feed->has_failed;
}

static size_t text_bytes(const HeldRun *held)
{
    const DumpRun *run = &held->run;
    return run->cluster.length + run->lab.length + run->user.length + run->partition.length +
           run->qos.length + run->hosts.length + run->devices.length + run->name.length +
           held->summary.length + held->cpu_time.length;
}

/* A row's own text is gone once the next is read. */
static void move_text(HeldRun *held, char *into)
{
    DumpRun *run = &held->run;
    Text *texts[] = {&run->cluster, &run->lab,     &run->user, &run->partition, &run->qos,
                     &run->hosts,   &run->devices, &run->name, &held->summary,  &held->cpu_time};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        texts[i]->data = memcpy(into, texts[i]->data, texts[i]->length);
        into += texts[i]->length;
    }
}

static void *read_summaries(void *item)
{
    RunBatch *batch = item;
    g_autoptr(JobstatsReader) reader = jobstats_reader_new();
    for (HeldRun *held = batch->runs; held < batch->runs + batch->count; held++)
        if (held->summary.length > 0)
            held->outcome = jobstats_read(reader, held->summary, &held->run);
    return batch;
}

static bool hand_over_batch(RunFeed *feed, GError **error)
{
    g_autofree RunBatch *batch = ordered_work_pop(&feed->batches);
    for (size_t i = 0; i < batch->count; i++)
        if (!hand_over(feed, &batch->runs[i].run, batch->runs[i].outcome, error))
            return false;
    return true;
}

static bool pass_on(RunFeed *feed, const HeldRun *held, GError **error)
{
    if (!feed->batch && held->summary.length == 0)
        return hand_over(feed, &held->run, held->outcome, error);

    size_t bytes = text_bytes(held);
    if (feed->batch &&
        (feed->batch->count == BATCH_RUNS || feed->batch->bytes + bytes > BATCH_BYTES)) {
        ordered_work_push(&feed->batches, read_summaries, g_steal_pointer(&feed->batch));
        if (ordered_work_is_full(&feed->batches) && !hand_over_batch(feed, error))
            return false;
    }
    if (!feed->batch) {
        feed->batch = g_malloc(sizeof(RunBatch) + MAX(bytes, BATCH_BYTES));
        feed->batch->count = feed->batch->bytes = 0;
    }
    RunBatch *batch = feed->batch;
    batch->runs[batch->count] = *held;
    move_text(&batch->runs[batch->count++], batch->text + batch->bytes);
    batch->bytes += bytes;
    return true;
}

static bool end_wait(RunFeed *feed, GError **error)
{
    if (!feed->is_waiting)
        return true;
    feed->is_waiting = false;
    if (feed->has_steps)
        add_steps(feed, &feed->waiting.run, &feed->steps.totals, feed->cpu_ms);
    return pass_on(feed, &feed->waiting, error);
}

bool run_feed_job(RunFeed *feed, DumpRow *row, const StepTotals *steps, GError **error)
{
    if (!end_wait(feed, error))
        return false;
    count_job(feed->summary, row);
    if (row->kind != ROW_RUN)
        return true;

    DumpRun *run = &row->run;
    run->use = (RunUse){0};
    bool is_measurable = !is_resized(feed, run) && !run->times.unfinished;
    bool has_summary = is_measurable && is_jobstats_summary(row->fields[FIELD_COMMENT]);
    bool waits = is_measurable && !steps;
    if (is_measurable && steps && steps->work_steps > 0)
        add_steps(feed, run, steps, cpu_time_ms(row->fields[FIELD_CPU_TIME]));
    if (!waits && !has_summary && !feed->batch)
        return hand_over(feed, run, SUMMARY_READ, error);

    HeldRun *held = &feed->waiting;
    held->run = *run;
    held->summary = has_summary ? row->fields[FIELD_COMMENT] : (Text){"", 0};
    held->cpu_time = (Text){"", 0};
    held->outcome = SUMMARY_READ;
    if (!waits)
        return pass_on(feed, held, error);

    feed->is_waiting = true;
    feed->has_steps = false;
    held->cpu_time = row->fields[FIELD_CPU_TIME];
    move_text(held, g_string_set_size(feed->text, text_bytes(held))->str);
    return true;
}

void run_feed_step(RunFeed *feed, JobId job, const Step *step)
{
    if (!feed->is_waiting || !is_same_job(job, feed->waiting.run.job))
        return;
    if (!feed->has_steps) {
        feed->has_steps = true;
        feed->cpu_ms = cpu_time_ms(feed->waiting.cpu_time);
        step_sum_restart(&feed->steps, feed->cpu_ms == 0);
    }
    step_sum_add(&feed->steps, step);
}

bool run_feed_finish(RunFeed *feed, GError **error)
{
    if (!end_wait(feed, error))
        return false;
    if (feed->batch)
        ordered_work_push(&feed->batches, read_summaries, g_steal_pointer(&feed->batch));
    while (feed->batches.length > 0)
        if (!hand_over_batch(feed, error))
            return false;
    return true;
}
