/* undo_log.c - what the store keeps so that a dump can be undone, and the undoing.
 *
 * Each run names the dump that last wrote it, and `replaced` has a copy of the run as that dump
 * found it. A nightly dump would so copy every running job every night. But one sacct sees all its
 * running jobs until the same second, so one row of `extension` stands for all of them: "this dump
 * moved the unfinished runs that ended at old_end to new_end". Such runs keep their source. */
#include "store/write/undo_log.h"

#include "fairbill/store/write/writer.h"
#include "store/rollup/rollup.h"
#include "store/sources.h"

/* Each try reads the whole of `replaced`. Runs that find no extension are copied. */
enum { MOST_TRIES = 16 };

typedef struct {
    int64_t new_end, old_end;
    bool is_recorded;
} Extension;

struct UndoLog {
    Store *store;
    uint32_t source;
    Query *insert;
    GPtrArray *copies; /* of RunRow, not yet written */
    Extension tried[MOST_TRIES];
    size_t tries;
};

UndoLog *undo_log_new(Store *store, uint32_t source, GError **error)
{
    g_autofree char *sql = g_strdup_printf("INSERT OR FAIL INTO replaced(by_source, " RUN_COLUMNS
                                           "%s) SELECT %u, " RUN_COLUMNS "%s FROM given_runs(?)",
                                           use_columns(), source, use_columns());
    UndoLog log = {.store = store, .source = source, .insert = store_query(store, sql, error)};
    if (!log.insert)
        return NULL;
    log.copies = g_ptr_array_new();
    return g_memdup2(&log, sizeof log);
}

void undo_log_free(UndoLog *log)
{
    if (!log)
        return;
    sql_free(log->insert);
    g_ptr_array_unref(log->copies);
    g_free(log);
}

static bool only_goes_on(const RunRow *stored, const RunRow *row)
{
    if (!stored->times.unfinished || row->times.end <= stored->times.end)
        return false;
    RunRow extended = *stored;
    extended.times.end = row->times.end;
    return rows_equal(&extended, row);
}

#define ENDED_THEN                                                                                 \
    RUN_UNSETTLED " AND " RUN_UNFINISHED " AND " RUN_SOURCE " <> ?3 AND submit + " RUN_WAIT        \
                  " + " RUN_SECONDS " = ?1"

/* Undoing knows an extended run by its end alone, so no earlier run may ever have had that end. Nor
 * may one dump extend a run twice. */
static bool try_to_record(UndoLog *log, Extension *extension, GError **error)
{
    g_autoptr(Query) insert = store_query(
        log->store,
        "INSERT INTO extension SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM extension"
        " WHERE ?1 IN (new_end, old_end) OR (new_end = ?2 AND source = ?3))"
        " AND NOT EXISTS (SELECT 1 FROM run INDEXED BY run_unsettled WHERE " ENDED_THEN ")"
        " AND NOT EXISTS (SELECT 1 FROM replaced WHERE " ENDED_THEN ")",
        error);
    if (!insert)
        return false;
    sql_bind_int(insert, extension->new_end);
    sql_bind_int(insert, extension->old_end);
    sql_bind_int(insert, log->source);
    if (!sql_finish(insert, error))
        return false;
    extension->is_recorded = sqlite3_changes(log->store->db) > 0;
    return true;
}

static bool extend(UndoLog *log, const RunRow *stored, RunRow *row, GError **error)
{
    size_t at = 0;
    while (at < log->tries && log->tried[at].new_end != row->times.end)
        at++;
    if (at == MOST_TRIES)
        return true;
    Extension *extension = &log->tried[at];
    if (at == log->tries) {
        log->tried[log->tries++] = (Extension){row->times.end, stored->times.end, false};
        if (!try_to_record(log, extension, error))
            return false;
    }
    if (extension->is_recorded && extension->old_end == stored->times.end)
        row->source = stored->source;
    return true;
}

bool undo_log_note(UndoLog *log, RunRow *stored, RunRow *row, GError **error)
{
    /* Undoing restores the run as it was before this dump, so only its first change is logged. */
    if (stored->source == log->source)
        return true;
    if (row && only_goes_on(stored, row) && !extend(log, stored, row, error))
        return false;
    if (!row || row->source == log->source)
        g_ptr_array_add(log->copies, stored);
    return true;
}

bool undo_log_flush(UndoLog *log, GError **error)
{
    bool ok = runs_insert(log->insert, (RunRow **)log->copies->pdata, log->copies->len, error);
    g_ptr_array_set_size(log->copies, 0);
    return ok;
}

typedef struct {
    GHashTable *old_ends; /* by new end, both int64_t */
    GPtrArray *rows;      /* of RunRow, with their ends set back */
    GStringChunk *text;
} Shortening;

static bool shorten(const RunRow *stored, void *context)
{
    Shortening *shortening = context;
    RunRow row = *stored;
    for (const int64_t *end; (end = g_hash_table_lookup(shortening->old_ends, &row.times.end));)
        row.times.end = *end;
    if (row.times.end != stored->times.end) {
        row_keep_text(&row, shortening->text);
        g_ptr_array_add(shortening->rows, g_memdup2(&row, sizeof row));
    }
    return true;
}

static bool undo_extensions(Store *store, int64_t first, GError **error)
{
    g_autoptr(Query) query = store_query(
        store, "SELECT new_end, old_end FROM extension WHERE source >= ? AND old_end < new_end",
        error);
    g_autoptr(Query) scan = query ? runs_prepare_scan(store, UNFINISHED_RUNS, error) : NULL;
    g_autoptr(Query) replace =
        scan ? runs_prepare_insert(store, "REPLACE INTO run", true, error) : NULL;
    if (!replace)
        return false;
    g_autoptr(GHashTable) old_ends =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    sql_bind_int(query, first);
    while (sql_row(query)) {
        int64_t *ends =
            g_memdup2((int64_t[]){sql_int(query, 0), sql_int(query, 1)}, 2 * sizeof *ends);
        g_hash_table_insert(old_ends, &ends[0], &ends[1]);
    }
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStringChunk) text = g_string_chunk_new(4096);
    return sql_finish(query, error) &&
           runs_scan(store, scan, shorten, &(Shortening){old_ends, rows, text}, error) &&
           runs_insert(replace, (RunRow **)rows->pdata, rows->len, error);
}

static bool run_with(Store *store, const char *sql, int64_t first, GError **error)
{
    g_autoptr(Query) step = store_query(store, sql, error);
    if (step)
        sql_bind_int(step, first);
    return step && sql_finish(step, error);
}

/* The tables `hour` and `job_block` may name more than there is, so they stay as they are. */
bool store_remove_sources(Store *store, int64_t first, Source *undoing, GError **error)
{
    const Zone *zone = store->basis.zone;
    Period changed = {zone_day(zone, undoing->changed_from), zone_day(zone, undoing->changed_to)};
    g_autofree char *restore =
        g_strdup_printf("INSERT INTO run(" RUN_COLUMNS "%s) SELECT " RUN_COLUMNS
                        "%s FROM replaced WHERE by_source >= ?1 AND " RUN_SOURCE " < ?1",
                        use_columns(), use_columns());
    return source_next_id(store, &undoing->id, error) && source_record(store, undoing, error) &&
           days_make_current(store, error) &&
           days_mark(store, undoing->changed_to ? changed : NO_DAYS, error) &&
           run_with(store, "DELETE FROM run WHERE " RUN_SOURCE " >= ?", first, error) &&
           run_with(store, restore, first, error) && undo_extensions(store, first, error) &&
           run_with(store, "DELETE FROM replaced WHERE by_source >= ?", first, error) &&
           run_with(store, "DELETE FROM extension WHERE source >= ?", first, error) &&
           run_with(store, "DELETE FROM piece WHERE source >= ?", first, error) &&
           run_with(store, "DELETE FROM source WHERE id >= ? AND digest <> ''", first, error);
}
