/* plan.c - sorts a batch into new, known, revised and contested rows, in one scan of the store. */
#include "ingest/merge/plan.h"

/* Stored rows that are passed over before it is quicker to seek. */
enum { MOST_PASSED = 16 };

/* Where several stored rows bear on one, the verdict that comes last here stands. */
typedef enum { FRESH, REVISED, CONTESTED, KNOWN } Verdict;

/* The Submits that stored rows with a submit_dst_shift could really have, and that shift. */
typedef struct {
    int64_t from, to, seconds;
} RepeatedHour;

struct MergePlanner {
    RunWriter *writer;
    const MergeBasis *basis;
    const Batch *batch;
    Verdict verdicts[BATCH_ROWS];
    size_t next; /* the first row of the batch that the scan has not gone past */
    int passed;
    RepeatedHour repeated;
    Batch *outdated, *revised;  /* copies, in pairs */
    size_t pair_of[BATCH_ROWS]; /* for each row that is REVISED */
    MergePlan plan;
};

MergePlanner *planner_new(RunWriter *writer, const MergeBasis *basis)
{
    MergePlanner *planner = g_new0(MergePlanner, 1);
    planner->writer = writer;
    planner->basis = basis;
    planner->outdated = batch_new();
    planner->revised = batch_new();
    return planner;
}

void planner_free(MergePlanner *planner)
{
    if (!planner)
        return;
    batch_free(planner->outdated);
    batch_free(planner->revised);
    g_free(planner);
}

void planner_note_stored(MergePlanner *planner, const RunRow *stored)
{
    RepeatedHour *repeated = &planner->repeated;
    int64_t seconds = ABS(stored->submit_dst_shift);
    if (seconds > 0)
        *repeated = (RepeatedHour){MIN(repeated->from, stored->times.submit - seconds),
                                   MAX(repeated->to, stored->times.submit + seconds), seconds};
}

static bool note_stored(const RunRow *stored, void *planner)
{
    planner_note_stored(planner, stored);
    return true;
}

static bool find_repeated_hour(MergePlanner *planner, GError **error)
{
    const Batch *batch = planner->batch;
    planner->repeated = (RepeatedHour){INT64_MAX, INT64_MIN, 0};
    return writer_scan_unsettled(planner->writer, batch->sorted[0]->times.submit - INT16_MAX,
                                 batch->sorted[batch->count - 1]->times.submit + INT16_MAX,
                                 note_stored, planner, error);
}

int64_t planner_dst_shift(const MergePlanner *planner, const RunRow *row)
{
    if (row->submit_dst_shift)
        return ABS(row->submit_dst_shift);
    bool is_near =
        planner->repeated.from <= row->times.submit && row->times.submit <= planner->repeated.to;
    return is_near ? planner->repeated.seconds : 0;
}

static Verdict weigh(MergePlanner *planner, const RunRow *stored, size_t at)
{
    const RunRow *row = planner->batch->sorted[at];
    if (rows_equal(stored, row))
        return KNOWN;
    if (rows_match(stored, row) == UNRELATED)
        return FRESH;
    if (stored->submit_dst_shift || stored->start_dst_shift || row->submit_dst_shift ||
        row->start_dst_shift || rows_are_pieces(stored, row))
        return CONTESTED;
    RunRow merged = rows_merge(stored, row, planner->basis);
    if (rows_equal(&merged, stored))
        return KNOWN;
    if (planner->verdicts[at] != FRESH || !rows_share_key(stored, &merged) ||
        batch_is_full(planner->outdated))
        return CONTESTED;

    planner->pair_of[at] = planner->revised->count;
    batch_add(planner->outdated, stored);
    batch_add(planner->revised, &merged);
    return REVISED;
}

static bool compare_stored(const RunRow *stored, void *context)
{
    MergePlanner *planner = context;
    RunRow *const *rows = planner->batch->sorted;
    size_t count = planner->batch->count;
    while (planner->next < count && rows_order(rows[planner->next], stored) < 0) {
        planner->next++;
        planner->passed = 0;
    }
    size_t i = planner->next;
    for (; i < count && rows_order(rows[i], stored) == 0; i++) {
        Verdict verdict = weigh(planner, stored, i);
        planner->verdicts[i] = MAX(planner->verdicts[i], verdict);
    }
    planner->passed += i == planner->next;
    return planner->next < count && planner->passed < MOST_PASSED;
}

static bool is_repeat(const Batch *batch, size_t at)
{
    const RunRow *row = batch->sorted[at];
    for (size_t i = at; i-- > 0 && rows_order(batch->sorted[i], row) == 0;)
        if (rows_match(batch->sorted[i], row) != UNRELATED)
            return true;
    return false;
}

static bool find_verdicts(MergePlanner *planner, GError **error)
{
    const Batch *batch = planner->batch;
    for (size_t i = 0; i < batch->count; i++)
        planner->verdicts[i] =
            is_repeat(batch, i) || planner_dst_shift(planner, batch->sorted[i]) ? CONTESTED : FRESH;
    batch_empty(planner->outdated);
    batch_empty(planner->revised);
    planner->next = 0;
    do {
        planner->passed = 0;
        if (!writer_scan(planner->writer, SCAN_ONWARD, batch->sorted[planner->next], compare_stored,
                         planner, error))
            return false;
    } while (planner->passed == MOST_PASSED && planner->next < batch->count);
    return true;
}

static void list(RowList *rows, RunRow *row)
{
    rows->rows[rows->count++] = row;
}

const MergePlan *planner_batch(MergePlanner *planner, const Batch *batch, GError **error)
{
    planner->batch = batch;
    if (!find_repeated_hour(planner, error) || !find_verdicts(planner, error))
        return NULL;

    MergePlan *plan = &planner->plan;
    plan->known = plan->fresh.count = plan->contested.count = 0;
    plan->outdated.count = plan->revised.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        Verdict verdict = planner->verdicts[i];
        if (verdict == KNOWN) {
            plan->known++;
        } else if (verdict == REVISED) {
            list(&plan->outdated, &planner->outdated->rows[planner->pair_of[i]]);
            list(&plan->revised, &planner->revised->rows[planner->pair_of[i]]);
        } else {
            list(verdict == FRESH ? &plan->fresh : &plan->contested, batch->sorted[i]);
        }
    }
    return plan;
}
