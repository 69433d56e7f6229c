/* period_scan.c - the runs of a span of time, read on a second thread.
 *
 * SQLite takes about as long to give a run as a visit takes to use it, so the two overlap. */
#include "store/runs/period_scan.h"

#include "fairbill/base/amount.h"
#include "fairbill/store/rows/row_queue.h"
#include "store/lookups.h"
#include "store/runs/run_index.h"

/* The runs submitted from ?1 until ?3, less those that ended before ?2. */
#define OVERLAPPING                                                                                \
    "WHERE submit >= ?1 AND submit < ?3"                                                           \
    " AND (?1 >= ?2 OR submit >= ?2 OR submit + " RUN_WAIT " + " RUN_SECONDS " >= ?2)"

typedef struct {
    Store *store;
    ScanRange range;
    const GArray *hours; /* of int64_t, the start of each */
    RowQueue *queue;
    bool is_stopped;
} PeriodScan;

static bool put_if_within(const RunRow *row, void *context)
{
    PeriodScan *scan = context;
    const ScanRange *range = &scan->range;
    int64_t start = run_billed_start(&row->times);
    if (start >= range->to || (row->times.end <= range->from && start < range->from) ||
        (range->measured && !row->use.measured))
        return true;
    scan->is_stopped = !row_queue_put(scan->queue, row);
    return !scan->is_stopped;
}

static bool scan_hours(RowQueue *queue, void *context, GError **error)
{
    PeriodScan *scan = context;
    scan->queue = queue;
    RunChoice choice = {scan->range.members, &lookups_dictionaries(scan->store->lookups)[NODES]};
    g_autoptr(Query) query = runs_prepare_scan(
        scan->store, choice.by_member ? OVERLAPPING " AND " IS_CHOSEN : OVERLAPPING, error);
    for (unsigned i = 0; query && i < scan->hours->len && !scan->is_stopped; i++) {
        /* A hash picks the part, so that jobs from cron get no more or less than their due. */
        int64_t hour = g_array_index(scan->hours, int64_t, i), step = MAX(scan->range.step, 1);
        int64_t part = (int64_t)(((uint64_t)hour * UINT64_C(0x9E3779B97F4A7C15)) >> 32) % step;
        sql_bind_int(query, hour + SECONDS_PER_HOUR * part / step);
        sql_bind_int(query, scan->range.from);
        sql_bind_int(query, hour + SECONDS_PER_HOUR * (part + 1) / step);
        if (choice.by_member)
            runs_bind_choice(query, &choice);
        if (!runs_scan(scan->store, query, put_if_within, scan, error))
            return false;
    }
    return query != NULL;
}

bool rows_within(Store *store, ScanRange range, RowVisit visit, void *context, GError **error)
{
    g_autoptr(GArray) hours = hours_overlapping(store, range.from, range.to, range.measured, error);
    if (!hours || hours->len == 0)
        return hours != NULL;
    /* Loaded here, so that both threads only read the dictionaries. */
    if (!lookups_load_all(store, error))
        return false;
    PeriodScan scan = {.store = store, .range = range, .hours = hours};
    g_autoptr(RowQueue) queue = row_queue_start(scan_hours, &scan, error);
    if (!queue)
        return false;
    for (const Batch *batch = row_queue_next(queue); batch; batch = row_queue_next(queue))
        for (size_t i = 0; i < batch->count; i++)
            if (!visit(&batch->rows[i], context))
                return true;
    return row_queue_finish(queue, error);
}
