/* raw_ids.c - array tasks that one dump has by JobID and another by JobIDRaw alone.
 *
 * Task 41_7 is job 48 to the other dump, and nothing links the two ids. But both rows have the same
 * Submit, user and Start. Tasks that agree in those and in End are in the same dumps and cost the
 * same, so it does not matter which of them is paired with which. */
#include "ingest/merge/raw_ids.h"
#include "fairbill/base/amount.h"

typedef struct {
    RunWriter *writer;
    const MergeBasis *basis;
    IngestCounts *counts;
    int64_t second, last_second;
    GArray *raws, *tasks; /* of RunRow, submitted in `second`; a paired one has source 0 */
    GStringChunk *text;
} Matching;

static void start_second(Matching *matching, int64_t second)
{
    matching->second = second;
    g_array_set_size(matching->raws, 0);
    g_array_set_size(matching->tasks, 0);
    g_string_chunk_clear(matching->text);
}

static bool has_both(const Matching *matching)
{
    return matching->raws->len > 0 && matching->tasks->len > 0;
}

/* Ends the scan after the first second that has rows of both kinds. */
static bool gather(const RunRow *stored, void *context)
{
    Matching *matching = context;
    if (stored->times.submit != matching->second) {
        if (has_both(matching) || stored->times.submit > matching->last_second)
            return false;
        start_second(matching, stored->times.submit);
    }
    if (stored->job.kind != JOB_PLAIN || stored->by_raw_id) {
        RunRow row = *stored;
        row_keep_text(&row, matching->text);
        g_array_append_val(row.job.kind == JOB_PLAIN ? matching->raws : matching->tasks, row);
    }
    return true;
}

static bool agree_or_lack(Text a, Text b)
{
    return a.length == 0 || b.length == 0 || texts_equal(a, b);
}

/* Rows that earlier dumps left side by side were found to be two runs then. */
static bool may_be_one(const Matching *matching, const RunRow *raw, const RunRow *task)
{
    uint32_t source = writer_source(matching->writer);
    const Text *one = raw->entries[MEMBERS]->parts, *other = task->entries[MEMBERS]->parts;
    return raw->source && task->source &&
           (raw->source == source || (task->source == source && !task->by_raw_id)) &&
           rows_may_share_cluster(raw, task) && texts_equal(one[MEMBER_LAB], other[MEMBER_LAB]) &&
           agree_or_lack(one[MEMBER_USER], other[MEMBER_USER]);
}

static bool saw_less(const RunRow *row, const RunRow *other)
{
    return row->times.unfinished && row->times.end <= other->times.end;
}

static bool are_one(const Matching *matching, const RunRow *raw, const RunRow *task, bool exactly)
{
    return may_be_one(matching, raw, task) && raw->size.cpus == task->size.cpus &&
           texts_equal(raw->entries[VENUES]->parts[VENUE_DEVICES],
                       task->entries[VENUES]->parts[VENUE_DEVICES]) &&
           agree_or_lack(raw->hosts, task->hosts) &&
           (exactly ? raw->times.unfinished == task->times.unfinished
                    : saw_less(raw, task) || saw_less(task, raw));
}

/* A task that was seen going could be any of several raw jobs that have ended since. The raw row
 * then stays, until a dump shows which task ended when. */
static bool join(Matching *matching, RunRow *raw, RunRow *task, GError **error)
{
    bool raw_stays = task->times.unfinished && !raw->times.unfinished;
    RunRow *kept = raw_stays ? raw : task, *dropped = raw_stays ? task : raw, other = *dropped;
    other.job = kept->job;
    other.by_raw_id = true;
    other.source = writer_source(matching->writer);
    RunRow merged = rows_merge(kept, &other, matching->basis);
    merged.entries[CLUSTERS] = kept->entries[CLUSTERS];
    merged.cluster_assumed = kept->cluster_assumed;

    RunRow unflagged = merged;
    unflagged.by_raw_id = kept->by_raw_id;
    bool is_news = kept->source == other.source || !rows_equal(&unflagged, kept);
    if (matching->counts->added > 0) {
        matching->counts->added--;
        ++*(is_news ? &matching->counts->updated : &matching->counts->known);
    }
    bool ok = writer_remove(matching->writer, dropped, error) &&
              (rows_equal(&merged, kept) ||
               writer_replace(matching->writer, &kept, &(RunRow *){&merged}, 1, error));
    raw->source = task->source = 0;
    return ok;
}

static int by_start(const void *left, const void *right)
{
    int64_t a = ((const RunRow *)left)->times.start, b = ((const RunRow *)right)->times.start;
    return compare_numbers(a, b);
}

static int by_start_and_end(const void *left, const void *right)
{
    int64_t a = ((const RunRow *)left)->times.end, b = ((const RunRow *)right)->times.end;
    return by_start(left, right) ? by_start(left, right) : compare_numbers(a, b);
}

/* Both lists are in order of Start and End. */
static bool pair_up(Matching *matching, bool exactly, GError **error)
{
    GCompareFunc order = exactly ? by_start_and_end : by_start;
    RunRow *first = (RunRow *)matching->tasks->data, *end = first + matching->tasks->len;
    for (unsigned i = 0; i < matching->raws->len; i++) {
        RunRow *raw = &g_array_index(matching->raws, RunRow, i);
        while (first < end && (!first->source || order(first, raw) < 0))
            first++;
        for (RunRow *task = first; raw->source && task < end && order(task, raw) == 0; task++)
            if (are_one(matching, raw, task, exactly) && !join(matching, raw, task, error))
                return false;
    }
    return true;
}

/* Its times may not be those of the whole run, so a row of the same run need not share them. */
static bool may_be_partial(const RunRow *row)
{
    return row->times.unfinished || time_may_be_cut(row->times.start) ||
           time_may_be_cut(row->times.end);
}

static bool check_unpaired(const Matching *matching, const char *dump_name, GError **error)
{
    for (unsigned i = 0; i < matching->raws->len; i++) {
        const RunRow *raw = &g_array_index(matching->raws, RunRow, i);
        for (unsigned j = 0; raw->source && j < matching->tasks->len; j++) {
            const RunRow *task = &g_array_index(matching->tasks, RunRow, j);
            if (task->times.start >= raw->times.end)
                break;
            if (raw->times.start < task->times.end && may_be_one(matching, raw, task) &&
                (may_be_partial(raw) || may_be_partial(task)))
                return fail_at(
                    error, dump_name, 0,
                    "job %s of a dump with only JobIDRaw may be the same as %s, but their "
                    "times differ, so it could count twice; take both dumps with JobID, and "
                    "remove a stored one with 'fairbill ingest --undo'",
                    job_id_text(raw->job).text, job_id_text(task->job).text);
        }
    }
    return true;
}

bool raw_ids_match(RunWriter *writer, const MergeBasis *basis, int64_t from, int64_t to,
                   const char *dump_name, IngestCounts *counts, GError **error)
{
    g_autoptr(GArray) raws = g_array_new(false, false, sizeof(RunRow));
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(RunRow));
    g_autoptr(GStringChunk) text = g_string_chunk_new(4096);
    Matching matching = {writer, basis, counts, from, to, raws, tasks, text};
    for (; from <= to; from = matching.second + 1) {
        start_second(&matching, from);
        if (!writer_scan(writer, SCAN_ONWARD, &(RunRow){.times.submit = from}, gather, &matching,
                         error))
            return false;
        if (!has_both(&matching))
            break;
        g_array_sort(raws, by_start_and_end);
        g_array_sort(tasks, by_start_and_end);
        if (!pair_up(&matching, true, error) || !pair_up(&matching, false, error) ||
            !check_unpaired(&matching, dump_name, error))
            return false;
    }
    return true;
}
