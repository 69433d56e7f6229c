/* judge.c - what each row of a batch is to the stored runs, from one pass beside them. */
#include "store/judge.h"

#include "store/merge.h"
#include "store/pieces.h"
#include "store/runs.h"

/* Stored rows that are passed over before it is quicker to seek. */
enum { MOST_PASSED = 16 };

/* Where several stored rows bear on one, the verdict that comes last here stands. */
typedef enum { FRESH, REVISED, CONTESTED, KNOWN } Verdict;

/* Submits at which a stored row that is in doubt could belong. */
typedef struct {
    int64_t from, to, seconds;
} Doubt;

struct Judge {
    Store *store;
    Statement *scan_from, *scan_doubts;
    const Batch *batch;
    Verdict verdicts[BATCH_ROWS];
    size_t next; /* the first row of the batch that the scan has not gone past */
    int passed;
    Doubt doubt;
    Batch *outdated, *revised;  /* copies, in pairs */
    size_t pair_of[BATCH_ROWS]; /* for each row that is REVISED */
    Ruling ruling;
};

Judge *judge_new(Store *store, GError **error)
{
    g_autoptr(Judge) judge = g_new0(Judge, 1);
    judge->store = store;
    judge->outdated = batch_new();
    judge->revised = batch_new();
    const Preparation scans[] = {
        {&judge->scan_from, RUNS_SCAN("WHERE (submit, job, task) >= (?, ?, ?)")},
        {&judge->scan_doubts,
         RUNS_SCAN("INDEXED BY run_unsettled WHERE submit BETWEEN ? AND ? AND " RUN_UNSETTLED)},
    };
    return sql_prepare_all(store, scans, G_N_ELEMENTS(scans), error) ? g_steal_pointer(&judge)
                                                                     : NULL;
}

void judge_free(Judge *judge)
{
    if (!judge)
        return;
    statement_free(judge->scan_from);
    statement_free(judge->scan_doubts);
    batch_free(judge->outdated);
    batch_free(judge->revised);
    g_free(judge);
}

void judge_note_doubt(Judge *judge, const Row *stored)
{
    Doubt *doubt = &judge->doubt;
    int64_t seconds = ABS(stored->submit_doubt);
    if (seconds > 0)
        *doubt = (Doubt){MIN(doubt->from, stored->times.submit - seconds),
                         MAX(doubt->to, stored->times.submit + seconds), seconds};
}

static bool note_doubt(const Row *stored, void *judge)
{
    judge_note_doubt(judge, stored);
    return true;
}

static bool find_doubts(Judge *judge, GError **error)
{
    const Batch *batch = judge->batch;
    judge->doubt = (Doubt){INT64_MAX, INT64_MIN, 0};
    sql_bind_int(judge->scan_doubts, batch->sorted[0]->times.submit - INT16_MAX);
    sql_bind_int(judge->scan_doubts, batch->sorted[batch->count - 1]->times.submit + INT16_MAX);
    return runs_scan(judge->store, judge->scan_doubts, note_doubt, judge, error);
}

int64_t judge_reach(const Judge *judge, const Row *row)
{
    if (row->submit_doubt)
        return ABS(row->submit_doubt);
    bool is_near = judge->doubt.from <= row->times.submit && row->times.submit <= judge->doubt.to;
    return is_near ? judge->doubt.seconds : 0;
}

static Verdict weigh(Judge *judge, const Row *stored, size_t at)
{
    const Row *row = judge->batch->sorted[at];
    if (rows_equal(stored, row))
        return KNOWN;
    if (rows_kinship(stored, row) == UNRELATED)
        return FRESH;
    if (stored->submit_doubt || stored->start_doubt || row->submit_doubt || row->start_doubt ||
        rows_are_pieces(stored, row))
        return CONTESTED;
    Row merged = rows_merge(stored, row, judge->store->lexicon);
    if (rows_equal(&merged, stored))
        return KNOWN;
    if (judge->verdicts[at] != FRESH || !rows_share_key(stored, row) ||
        batch_is_full(judge->outdated))
        return CONTESTED;
    merged.source = row->source;
    judge->pair_of[at] = judge->revised->count;
    batch_add(judge->outdated, stored);
    batch_add(judge->revised, &merged);
    return REVISED;
}

static bool compare_stored(const Row *stored, void *context)
{
    Judge *judge = context;
    Row *const *rows = judge->batch->sorted;
    size_t count = judge->batch->count;
    while (judge->next < count && rows_order(rows[judge->next], stored) < 0) {
        judge->next++;
        judge->passed = 0;
    }
    size_t i = judge->next;
    for (; i < count && rows_order(rows[i], stored) == 0; i++) {
        Verdict verdict = weigh(judge, stored, i);
        judge->verdicts[i] = MAX(judge->verdicts[i], verdict);
    }
    judge->passed += i == judge->next;
    return judge->next < count && judge->passed < MOST_PASSED;
}

static bool is_repeat(const Batch *batch, size_t at)
{
    const Row *row = batch->sorted[at];
    for (size_t i = at; i-- > 0 && rows_order(batch->sorted[i], row) == 0;)
        if (rows_kinship(batch->sorted[i], row) != UNRELATED)
            return true;
    return false;
}

static bool find_verdicts(Judge *judge, GError **error)
{
    const Batch *batch = judge->batch;
    for (size_t i = 0; i < batch->count; i++)
        judge->verdicts[i] =
            is_repeat(batch, i) || judge_reach(judge, batch->sorted[i]) ? CONTESTED : FRESH;
    batch_empty(judge->outdated);
    batch_empty(judge->revised);
    judge->next = 0;
    do {
        judge->passed = 0;
        runs_bind_job(judge->scan_from, batch->sorted[judge->next]);
        if (!runs_scan(judge->store, judge->scan_from, compare_stored, judge, error))
            return false;
    } while (judge->passed == MOST_PASSED && judge->next < batch->count);
    return true;
}

static void list(RowList *rows, const Row *row)
{
    rows->rows[rows->count++] = row;
}

const Ruling *judge_batch(Judge *judge, const Batch *batch, GError **error)
{
    judge->batch = batch;
    if (!find_doubts(judge, error) || !find_verdicts(judge, error))
        return NULL;

    Ruling *ruling = &judge->ruling;
    ruling->known = ruling->fresh.count = ruling->contested.count = 0;
    ruling->outdated.count = ruling->revised.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        Verdict verdict = judge->verdicts[i];
        if (verdict == KNOWN) {
            ruling->known++;
        } else if (verdict == REVISED) {
            list(&ruling->outdated, &judge->outdated->rows[judge->pair_of[i]]);
            list(&ruling->revised, &judge->revised->rows[judge->pair_of[i]]);
        } else {
            list(verdict == FRESH ? &ruling->fresh : &ruling->contested, batch->sorted[i]);
        }
    }
    return ruling;
}
