/* writer.c - batches merged into the stored runs.
 *
 * One pass over the stored rows beside the sorted batch shows most rows to be known or fresh. The
 * fresh ones go in together. The few that are left are looked up and merged one at a time. */
#include "store/writer.h"

#include "store/merge.h"
#include "store/pieces.h"
#include "store/zones.h"

/* Stored rows that are passed over before it is quicker to seek. */
enum { MOST_PASSED = 16 };

typedef enum { FRESH, CONTESTED, KNOWN } Verdict;

/* Submits at which a stored row that is in doubt could belong. */
typedef struct {
    int64_t from, to, seconds;
} Doubt;

struct Writer {
    Store *store;
    Editor *editor;
    const char *dump_name;
    IngestCounts *counts;
    Statement *scan_from, *scan_doubts, *scan_job;

    const Batch *batch;
    Verdict verdicts[BATCH_ROWS];
    const Row *fresh[BATCH_ROWS];
    size_t next; /* the first row of the batch that the scan has not gone past */
    int passed;
    Doubt doubt;
    /* The latest Submit in the store, and the latest before the dump last went back in time. */
    int64_t latest, latest_before;

    GArray *candidates; /* of Row */
    GStringChunk *candidates_text;
};

Writer *writer_new(Store *store, Editor *editor, const char *dump_name, IngestCounts *counts,
                   GError **error)
{
    g_autoptr(Writer) writer = g_new0(Writer, 1);
    writer->store = store;
    writer->editor = editor;
    writer->dump_name = dump_name;
    writer->counts = counts;
    writer->candidates = g_array_new(false, false, sizeof(Row));
    writer->candidates_text = g_string_chunk_new(256);

    const struct {
        Statement **statement;
        const char *sql;
    } scans[] = {
        {&writer->scan_from, RUNS_SCAN("WHERE (submit, job, task) >= (?, ?, ?)")},
        {&writer->scan_doubts,
         RUNS_SCAN("INDEXED BY run_unsettled WHERE submit BETWEEN ? AND ? AND " RUN_UNSETTLED)},
        {&writer->scan_job, RUNS_SCAN("WHERE submit = ? AND job = ? AND task = ?")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scans); i++) {
        *scans[i].statement = sql_prepare(store, scans[i].sql, error);
        if (!*scans[i].statement)
            return NULL;
    }
    if (!sql_number(store, "SELECT max(submit) FROM run", &writer->latest, error))
        return NULL;
    writer->latest_before = writer->latest;
    return g_steal_pointer(&writer);
}

void writer_free(Writer *writer)
{
    if (!writer)
        return;
    statement_free(writer->scan_from);
    statement_free(writer->scan_doubts);
    statement_free(writer->scan_job);
    g_array_unref(writer->candidates);
    g_string_chunk_free(writer->candidates_text);
    g_free(writer);
}

static bool note_doubt(const Row *stored, void *context)
{
    Doubt *doubt = context;
    int64_t seconds = ABS(stored->submit_doubt);
    if (seconds > 0)
        *doubt = (Doubt){MIN(doubt->from, stored->times.submit - seconds),
                         MAX(doubt->to, stored->times.submit + seconds), seconds};
    return true;
}

static bool find_doubts(Writer *writer, GError **error)
{
    const Batch *batch = writer->batch;
    writer->doubt = (Doubt){INT64_MAX, INT64_MIN, 0};
    sql_bind_int(writer->scan_doubts, batch->sorted[0]->times.submit - INT16_MAX);
    sql_bind_int(writer->scan_doubts, batch->sorted[batch->count - 1]->times.submit + INT16_MAX);
    return runs_scan(writer->store, writer->scan_doubts, note_doubt, &writer->doubt, error);
}

/* How far from its own Submit a row's twin may be stored. */
static int64_t reach_of(const Writer *writer, const Row *row)
{
    if (row->submit_doubt)
        return ABS(row->submit_doubt);
    bool is_near = writer->doubt.from <= row->times.submit && row->times.submit <= writer->doubt.to;
    return is_near ? writer->doubt.seconds : 0;
}

static Verdict judge(Writer *writer, const Row *stored, const Row *row)
{
    if (rows_equal(stored, row))
        return KNOWN;
    if (rows_kinship(stored, row) == UNRELATED)
        return FRESH;
    if (stored->submit_doubt || stored->start_doubt || row->submit_doubt || row->start_doubt ||
        rows_are_pieces(stored, row))
        return CONTESTED;
    Row merged = rows_merge(stored, row, writer->store->lexicon);
    return rows_equal(&merged, stored) ? KNOWN : CONTESTED;
}

static bool compare_stored(const Row *stored, void *context)
{
    Writer *writer = context;
    Row *const *rows = writer->batch->sorted;
    size_t count = writer->batch->count;
    while (writer->next < count && rows_order(rows[writer->next], stored) < 0) {
        writer->next++;
        writer->passed = 0;
    }
    size_t i = writer->next;
    for (; i < count && rows_order(rows[i], stored) == 0; i++) {
        Verdict verdict = judge(writer, stored, rows[i]);
        writer->verdicts[i] = MAX(writer->verdicts[i], verdict);
    }
    writer->passed += i == writer->next;
    return writer->next < count && writer->passed < MOST_PASSED;
}

static bool is_repeat(const Batch *batch, size_t at)
{
    const Row *row = batch->sorted[at];
    for (size_t i = at; i-- > 0 && rows_order(batch->sorted[i], row) == 0;)
        if (rows_kinship(batch->sorted[i], row) != UNRELATED)
            return true;
    return false;
}

static bool judge_batch(Writer *writer, GError **error)
{
    const Batch *batch = writer->batch;
    for (size_t i = 0; i < batch->count; i++)
        writer->verdicts[i] =
            is_repeat(batch, i) || reach_of(writer, batch->sorted[i]) ? CONTESTED : FRESH;
    writer->next = 0;
    do {
        writer->passed = 0;
        runs_bind_job(writer->scan_from, batch->sorted[writer->next]);
        if (!runs_scan(writer->store, writer->scan_from, compare_stored, writer, error))
            return false;
    } while (writer->passed == MOST_PASSED && writer->next < batch->count);
    return true;
}

static bool keep_candidate(const Row *stored, void *context)
{
    Writer *writer = context;
    Row copy = *stored;
    row_keep_text(&copy, writer->candidates_text);
    g_array_append_val(writer->candidates, copy);
    return true;
}

static bool find_candidates(Writer *writer, const Row *row, GError **error)
{
    g_array_set_size(writer->candidates, 0);
    g_string_chunk_clear(writer->candidates_text);
    int64_t reach = reach_of(writer, row);
    Row probe = *row;
    for (int64_t shift = -reach; shift <= reach; shift += MAX(reach, 1)) {
        probe.times.submit = row->times.submit + shift;
        runs_bind_job(writer->scan_job, &probe);
        if (!runs_scan(writer->store, writer->scan_job, keep_candidate, writer, error))
            return false;
    }
    return true;
}

/* The same run before any other, and on the same cluster before one that is only assumed. */
static const Row *closest_candidate(const Writer *writer, const Row *row)
{
    const Row *closest = NULL;
    int best = 0;
    for (unsigned i = 0; i < writer->candidates->len; i++) {
        const Row *stored = &g_array_index(writer->candidates, Row, i);
        Kinship kinship = rows_kinship(stored, row);
        int score =
            1 + 2 * (kinship == SAME_RUN) + (stored->words[CLUSTERS] == row->words[CLUSTERS]);
        if (kinship != UNRELATED && score > best) {
            closest = stored;
            best = score;
        }
    }
    return closest;
}

static bool update(Writer *writer, const Row *stored, const Row *row, GError **error)
{
    Row before = *stored, given = *row;
    rows_align(&before, &given);
    Row merged = rows_merge(&before, &given, writer->store->lexicon);
    merged.source = row->source;
    if (!pieces_move(writer->store, stored, &merged, error) ||
        (rows_are_pieces(&before, &given) &&
         !pieces_join(writer->store, &before, &given, &merged, error)))
        return false;

    if (rows_equal(&merged, stored)) {
        writer->counts->known++;
        return true;
    }
    writer->counts->updated++;
    return editor_replace(writer->editor, stored, &merged, error);
}

static bool add(Writer *writer, const Row *const *rows, size_t count, Conveyor *helper,
                GError **error)
{
    writer->counts->added += (int64_t)count;
    return count == 0 || editor_add(writer->editor, rows, count, helper, error);
}

/* Two runs behind one Submit text show which pass of the repeated hour each of them had. */
static bool add_beside(Writer *writer, const Row *stored, const Row *row, GError **error)
{
    Row settled = *stored, added = *row;
    settled.source = row->source;
    row_settle(&settled, rows_kinship(stored, row));
    row_settle(&added, rows_kinship(row, stored));
    if (!rows_equal(&settled, stored) && !(pieces_move(writer->store, stored, &settled, error) &&
                                           editor_replace(writer->editor, stored, &settled, error)))
        return false;
    return add(writer, &(const Row *){&added}, 1, NULL, error);
}

static bool merge_contested(Writer *writer, const Row *row, GError **error)
{
    if (!find_candidates(writer, row, error))
        return false;
    /* A twin may follow in this same batch. */
    note_doubt(row, &writer->doubt);
    const Row *stored = closest_candidate(writer, row);
    if (!stored)
        return add(writer, &row, 1, NULL, error);
    return rows_kinship(stored, row) == SAME_RUN ? update(writer, stored, row, error)
                                                 : add_beside(writer, stored, row, error);
}

/* Rows that come in order are of one dump, and so of one zone. */
static bool check_zone(Writer *writer, size_t fresh, GError **error)
{
    const Batch *batch = writer->batch;
    int64_t first = batch->sorted[0]->times.submit;
    bool goes_back = first < writer->latest || batch->steps_back > 0;
    writer->latest = MAX(writer->latest, batch->sorted[batch->count - 1]->times.submit);
    if (goes_back)
        writer->latest_before = writer->latest;
    return first > writer->latest_before + ZONES_MOST_APART ||
           zones_check(writer->store, writer->dump_name, writer->fresh, fresh, error);
}

bool writer_merge(Writer *writer, const Batch *batch, Conveyor *helper, GError **error)
{
    writer->batch = batch;
    if (!find_doubts(writer, error) || !judge_batch(writer, error))
        return false;

    size_t fresh = 0;
    for (size_t i = 0; i < batch->count; i++) {
        writer->counts->known += writer->verdicts[i] == KNOWN;
        if (writer->verdicts[i] == FRESH)
            writer->fresh[fresh++] = batch->sorted[i];
    }
    if (!check_zone(writer, fresh, error) || !add(writer, writer->fresh, fresh, helper, error))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        if (writer->verdicts[i] == CONTESTED && !merge_contested(writer, batch->sorted[i], error))
            return false;
    return true;
}
