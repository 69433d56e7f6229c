/* merger.c - batches merged into the stored runs. */
#include "ingest/merge/merger.h"

#include "ingest/counts.h"
#include "ingest/merge/plan.h"

#include "ingest/checks/zones.h"

struct Merger {
    Store *store;
    RunWriter *writer;
    const MergeBasis *basis;
    MergePlanner *planner;
    const char *dump_name;
    IngestCounts *counts;
    /* The latest Submit in the store, and the latest before the dump last went back in time. */
    int64_t latest, latest_before;

    GArray *candidates; /* of RunRow */
    GStringChunk *candidates_text;
};

Merger *merger_new(Store *store, RunWriter *writer, const MergeBasis *basis, const char *dump_name,
                   IngestCounts *counts)
{
    Merger *merger = g_new(Merger, 1);
    *merger = (Merger){
        .store = store, .writer = writer, .basis = basis, .dump_name = dump_name, .counts = counts};
    merger->candidates = g_array_new(false, false, sizeof(RunRow));
    merger->candidates_text = g_string_chunk_new(256);
    merger->planner = planner_new(writer, basis);
    merger->latest = merger->latest_before = writer_latest_submit(writer);
    return merger;
}

void merger_free(Merger *merger)
{
    if (!merger)
        return;
    planner_free(merger->planner);
    g_array_unref(merger->candidates);
    g_string_chunk_free(merger->candidates_text);
    g_free(merger);
}

static bool keep_candidate(const RunRow *stored, void *context)
{
    Merger *merger = context;
    RunRow copy = *stored;
    row_keep_text(&copy, merger->candidates_text);
    g_array_append_val(merger->candidates, copy);
    return true;
}

static bool find_candidates(Merger *merger, const RunRow *row, GError **error)
{
    g_array_set_size(merger->candidates, 0);
    g_string_chunk_clear(merger->candidates_text);
    int64_t dst_shift = planner_dst_shift(merger->planner, row);
    RunRow probe = *row;
    for (int64_t shift = -dst_shift; shift <= dst_shift; shift += MAX(dst_shift, 1)) {
        probe.times.submit = row->times.submit + shift;
        if (!writer_scan(merger->writer, SCAN_SAME_JOB, &probe, keep_candidate, merger, error))
            return false;
    }
    return true;
}

/* The same run before any other, and on the same cluster before one that is only assumed. */
static RunRow *closest_candidate(const Merger *merger, const RunRow *row)
{
    RunRow *closest = NULL;
    int best = 0;
    for (unsigned i = 0; i < merger->candidates->len; i++) {
        RunRow *stored = &g_array_index(merger->candidates, RunRow, i);
        RowMatch match = rows_match(stored, row);
        int score =
            1 + 2 * (match == SAME_RUN) + (stored->entries[CLUSTERS] == row->entries[CLUSTERS]);
        if (match != UNRELATED && score > best) {
            closest = stored;
            best = score;
        }
    }
    return closest;
}

static void count_update(IngestCounts *counts, const RunRow *stored, const RunRow *merged)
{
    RunUse use = stored->use;
    counts->updated++;
    counts->measured += use_merge(&use, &merged->use) && use.measured;
    if (row_amends(merged, stored))
        counts_note_amended(counts, merged->job);
}

static bool update(Merger *merger, RunRow *stored, const RunRow *row, GError **error)
{
    RunRow before = *stored, given = *row;
    if (!merger->basis->measures_only)
        rows_align(&before, &given);
    RunRow merged = rows_merge(&before, &given, merger->basis);
    if (!store_move_pieces(merger->store, stored, &merged, error) ||
        (!merger->basis->measures_only && rows_are_pieces(&before, &given) &&
         !store_join_pieces(merger->store, &before, &given, &merged, error)))
        return false;

    if (rows_equal(&merged, stored)) {
        merger->counts->known++;
        return true;
    }
    count_update(merger->counts, stored, &merged);
    return writer_replace(merger->writer, &stored, &(RunRow *){&merged}, 1, error);
}

static bool add(Merger *merger, RunRow *const *rows, size_t count, RowQueue *helper, GError **error)
{
    merger->counts->added += (int64_t)count;
    for (size_t i = 0; i < count; i++)
        merger->counts->measured += rows[i]->use.measured != 0;
    return writer_add(merger->writer, rows, count, helper, error);
}

/* Two runs behind one Submit text show which pass of the repeated hour each of them had. */
static bool add_beside(Merger *merger, RunRow *stored, RunRow *row, GError **error)
{
    RunRow settled = *stored, added = *row;
    settled.source = row->source;
    row_settle(&settled, rows_match(stored, row));
    row_settle(&added, rows_match(row, stored));
    if (!rows_equal(&settled, stored) &&
        !(store_move_pieces(merger->store, stored, &settled, error) &&
          writer_replace(merger->writer, &stored, &(RunRow *){&settled}, 1, error)))
        return false;
    return add(merger, &(RunRow *){&added}, 1, NULL, error);
}

static bool merge_contested(Merger *merger, RunRow *row, GError **error)
{
    if (!find_candidates(merger, row, error))
        return false;
    /* Another row of this run may follow in the same batch. */
    planner_note_stored(merger->planner, row);
    RunRow *stored = closest_candidate(merger, row);
    if (stored && rows_match(stored, row) == SAME_RUN)
        return update(merger, stored, row, error);
    if (merger->basis->measures_only)
        return true;
    return stored ? add_beside(merger, stored, row, error) : add(merger, &row, 1, NULL, error);
}

/* A batch that is well past all earlier dumps cannot have runs stored under another zone. */
static bool check_zone(Merger *merger, const Batch *batch, const RowList *fresh, GError **error)
{
    int64_t first = batch->sorted[0]->times.submit;
    bool goes_back = first < merger->latest || batch->steps_back > 0;
    merger->latest = MAX(merger->latest, batch->sorted[batch->count - 1]->times.submit);
    if (goes_back)
        merger->latest_before = merger->latest;
    return first > merger->latest_before + ZONES_MOST_APART ||
           zones_check(merger->store, merger->dump_name, fresh->rows, fresh->count, error);
}

bool merger_merge(Merger *merger, const Batch *batch, RowQueue *helper, GError **error)
{
    const MergePlan *plan = planner_batch(merger->planner, batch, error);
    if (!plan)
        return false;
    if (!merger->basis->measures_only &&
        !(check_zone(merger, batch, &plan->fresh, error) &&
          add(merger, plan->fresh.rows, plan->fresh.count, helper, error)))
        return false;
    merger->counts->known += (int64_t)plan->known;
    for (size_t i = 0; i < plan->revised.count; i++)
        count_update(merger->counts, plan->outdated.rows[i], plan->revised.rows[i]);
    if (!writer_replace(merger->writer, plan->outdated.rows, plan->revised.rows,
                        plan->revised.count, error))
        return false;
    for (size_t i = 0; i < plan->contested.count; i++)
        if (!merge_contested(merger, plan->contested.rows[i], error))
            return false;
    return true;
}
