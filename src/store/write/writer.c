/* writer.c - changes to the table of runs, with its indexes, daily sums and undo log. */
#include "fairbill/store/write/writer.h"

#include "store/rollup/rollup.h"
#include "store/runs/run_index.h"
#include "store/sources.h"
#include "store/write/undo_log.h"

struct RunWriter {
    Store *store;
    int64_t source, latest_submit;
    Query *scans[SCAN_SAME_JOB + 1], *scan_unsettled;
    Query *insert, *insert_measured, *replace, *remove;
    Rollup *rollup;
    RunIndex *index;
    UndoLog *undo;
    int64_t changed_from, changed_to;
};

static bool prepare(RunWriter *writer, GError **error)
{
    Store *store = writer->store;
    return (writer->scans[SCAN_ONWARD] =
                runs_prepare_scan(store, "WHERE (submit, job, task) >= (?, ?, ?)", error)) &&
           (writer->scans[SCAN_SAME_JOB] =
                runs_prepare_scan(store, "WHERE submit = ? AND job = ? AND task = ?", error)) &&
           (writer->scan_unsettled = runs_prepare_scan(
                store, "INDEXED BY run_unsettled WHERE submit BETWEEN ? AND ? AND " RUN_UNSETTLED,
                error)) &&
           (writer->insert = runs_prepare_insert(store, "INSERT OR FAIL INTO run", false, error)) &&
           (writer->insert_measured =
                runs_prepare_insert(store, "INSERT OR FAIL INTO run", true, error)) &&
           (writer->replace = runs_prepare_insert(store, "REPLACE INTO run", true, error)) &&
           (writer->remove = store_query(store, "DELETE FROM run " OF_RUN, error)) &&
           (writer->index = run_index_new(store, error)) &&
           (writer->undo = undo_log_new(store, writer_source(writer), error));
}

RunWriter *writer_new(Store *store, GError **error)
{
    g_autoptr(RunWriter) writer = g_new0(RunWriter, 1);
    writer->store = store;
    writer->rollup = rollup_new(store, (Period){INT32_MIN, INT32_MAX});
    bool ok = lookups_load_all(store, error) && days_make_current(store, error) &&
              source_next_id(store, &writer->source, error) &&
              sql_number(store, "SELECT max(submit) FROM run", &writer->latest_submit, error) &&
              prepare(writer, error);
    return ok ? g_steal_pointer(&writer) : NULL;
}

void writer_free(RunWriter *writer)
{
    if (!writer)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(writer->scans); i++)
        sql_free(writer->scans[i]);
    sql_free(writer->scan_unsettled);
    sql_free(writer->insert);
    sql_free(writer->insert_measured);
    sql_free(writer->replace);
    sql_free(writer->remove);
    rollup_free(writer->rollup);
    run_index_free(writer->index);
    undo_log_free(writer->undo);
    g_free(writer);
}

uint32_t writer_source(const RunWriter *writer)
{
    return (uint32_t)writer->source;
}

Dictionary *writer_dictionaries(RunWriter *writer)
{
    return lookups_dictionaries(writer->store->lookups);
}

int64_t writer_latest_submit(const RunWriter *writer)
{
    return writer->latest_submit;
}

bool writer_scan(RunWriter *writer, RowScan scan, const RunRow *row, RowVisit visit, void *context,
                 GError **error)
{
    runs_bind_job(writer->scans[scan], row);
    return runs_scan(writer->store, writer->scans[scan], visit, context, error);
}

bool writer_scan_unsettled(RunWriter *writer, int64_t from, int64_t to, RowVisit visit,
                           void *context, GError **error)
{
    sql_bind_int(writer->scan_unsettled, from);
    sql_bind_int(writer->scan_unsettled, to);
    return runs_scan(writer->store, writer->scan_unsettled, visit, context, error);
}

static void note_change(RunWriter *writer, const RunRow *row)
{
    int64_t start = run_billed_start(&row->times);
    writer->changed_from = writer->changed_to ? MIN(writer->changed_from, start) : start;
    writer->changed_to = MAX(writer->changed_to, MAX(start, row->times.end));
}

static bool sum_row(RunWriter *writer, const RunRow *row, int sign, GError **error)
{
    note_change(writer, row);
    rollup_add(writer->rollup, row, sign);
    return !rollup_is_large(writer->rollup) || rollup_flush(writer->rollup, error);
}

typedef struct {
    RunWriter *writer;
    RunRow *const *rows;
    size_t count, done;
} Summing;

/* Stops where the rollup has to be written, since only the writer's thread may use SQLite. */
static void sum_some(void *context)
{
    Summing *summing = context;
    RunWriter *writer = summing->writer;
    for (; summing->done < summing->count && !rollup_is_large(writer->rollup); summing->done++) {
        note_change(writer, summing->rows[summing->done]);
        rollup_add(writer->rollup, summing->rows[summing->done], 1);
    }
}

static bool put(RunWriter *writer, Query *insert, RunRow *const *rows, size_t count, GError **error)
{
    return runs_insert(insert, rows, count, error) &&
           run_index_add(writer->index, rows, count, error);
}

static bool any_has_use(RunRow *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (row_has_use(rows[i]))
            return true;
    return false;
}

/* Inserting is what a load waits for, so the helper sums the rows meanwhile. */
bool writer_add(RunWriter *writer, RunRow *const *rows, size_t count, RowQueue *helper,
                GError **error)
{
    if (count == 0)
        return true;
    Summing summing = {writer, rows, count, 0};
    SideTask task = {.run = sum_some, .context = &summing};
    if (helper)
        row_queue_offer(helper, &task);
    bool ok = put(writer, any_has_use(rows, count) ? writer->insert_measured : writer->insert, rows,
                  count, error);
    if (helper)
        row_queue_await(helper, &task);
    while (ok && summing.done < count)
        ok = sum_row(writer, rows[summing.done++], 1, error);
    return ok;
}

static bool delete_row(RunWriter *writer, const RunRow *stored, GError **error)
{
    runs_bind_key(writer->remove, stored);
    return sql_finish(writer->remove, error);
}

static bool make_way(RunWriter *writer, RunRow *stored, RunRow *row, GError **error)
{
    if (!undo_log_note(writer->undo, stored, row, error))
        return false;
    note_change(writer, row);
    return rows_hold_alike(stored, row) ||
           (sum_row(writer, stored, -1, error) && sum_row(writer, row, 1, error) &&
            (rows_share_key(stored, row) || delete_row(writer, stored, error)));
}

bool writer_replace(RunWriter *writer, RunRow *const *stored, RunRow *const *rows, size_t count,
                    GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (!make_way(writer, stored[i], rows[i], error))
            return false;
    return count == 0 || (undo_log_flush(writer->undo, error) &&
                          put(writer, writer->replace, rows, count, error));
}

bool writer_remove(RunWriter *writer, RunRow *stored, GError **error)
{
    return undo_log_note(writer->undo, stored, NULL, error) &&
           undo_log_flush(writer->undo, error) && sum_row(writer, stored, -1, error) &&
           delete_row(writer, stored, error);
}

bool writer_finish(RunWriter *writer, Source *source, GError **error)
{
    if (!rollup_flush(writer->rollup, error) || !lookups_save(writer->store, error))
        return false;
    if (!source)
        return true;
    source->id = writer->source;
    source->changed_from = writer->changed_from;
    source->changed_to = writer->changed_to;
    return source_record(writer->store, source, error);
}
