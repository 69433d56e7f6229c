/* schema.c - the store's tables and views. docs/store-format.md describes them.
 *
 * To change them: raise the version, add a script to upgrades.c, and keep a
 * store of the new format with scripts/keep-store. */
#include "store/format/format.h"
#include "store/runs/table.h"

static const char dictionaries[] =
    "CREATE TABLE cluster(id INTEGER PRIMARY KEY, name TEXT NOT NULL);"
    "CREATE TABLE member(id INTEGER PRIMARY KEY, lab TEXT NOT NULL, user TEXT NOT NULL);"
    "CREATE TABLE venue(id INTEGER PRIMARY KEY, partition TEXT NOT NULL, qos TEXT NOT NULL,"
    " devices TEXT NOT NULL);"
    "CREATE TABLE node(id INTEGER PRIMARY KEY, name TEXT NOT NULL);";

/* SQLite spends no bytes on 0 and 1 and few on small numbers, hence lengths in place of times.
 * columns.h and columns.c say what the columns hold. Those that the view passes on have a type,
 * so that admins may compare them with numbers or text. */
static const char runs[] =
    "CREATE TABLE run(submit INT, job INT, task, cluster, times, size, status, holder, hosts,"
    " name TEXT, use_flags INT, PRIMARY KEY(submit, job, task, cluster)) WITHOUT ROWID;"
    "CREATE INDEX run_unsettled ON run(submit) WHERE " RUN_UNSETTLED ";"
    /* What each dump said of a run that was suspended, where dumps saw different parts of it. */
    "CREATE TABLE piece(submit INT, job INT, task INT, cluster INT, until INT, since INT,"
    " suspended INT, source INT, PRIMARY KEY(submit, job, task, cluster, until, since, suspended))"
    " WITHOUT ROWID;"
    /* Runs as they were before a dump changed them, so that it can be undone; see undo_log.c. */
    "CREATE TABLE replaced(by_source INT NOT NULL, " RUN_COLUMNS ", use_flags INT);"
    "CREATE TABLE extension(new_end INTEGER PRIMARY KEY, old_end INT NOT NULL, source INT NOT "
    "NULL);"
    "CREATE TABLE source(id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL,"
    " ingested INT NOT NULL, runs INT NOT NULL, first_day INT, last_day INT,"
    " lacks_requeues INT NOT NULL, changed_from INT NOT NULL, changed_to INT NOT NULL,"
    " assumed_zone TEXT, clusters TEXT NOT NULL, steps_from INT, steps_until INT,"
    " raw_ids_until INT);";

/* Two small indexes over hours of submission, where SQLite's own would cost an entry
 * for each run. */
static const char indexes[] =
    "CREATE TABLE hour(hour INTEGER PRIMARY KEY, last_end INT NOT NULL, measured INT NOT NULL);"
    "CREATE TABLE job_block(block INT, hour INT, PRIMARY KEY(block, hour)) WITHOUT ROWID;";

/* A cache. A day with no row has no usage; one with no fingerprint has yet to be summed. */
static const char rollup[] =
    "CREATE TABLE day(day INTEGER PRIMARY KEY, reach INT, fingerprint INT);"
    "CREATE TABLE day_sums(day INT NOT NULL, packed BLOB NOT NULL);"
    "CREATE INDEX day_sums_by_day ON day_sums(day);"
    "CREATE TABLE rollup(packing INT NOT NULL, basis TEXT NOT NULL);";

static const char runs_view_head[] =
    "DROP VIEW IF EXISTS runs; DROP VIEW IF EXISTS sources;"
    "CREATE VIEW runs AS SELECT c.name AS cluster,"
    " job || CASE WHEN task > 0 THEN '_' || (task - 1) WHEN task < 0 THEN '+' || (-task - 1)"
    " ELSE '' END AS job_id, job AS job_number, lab, user, v.partition, qos,"
    " CASE " RUN_STATE " WHEN 1 THEN 'COMPLETED' WHEN 2 THEN 'FAILED' WHEN 3 THEN 'TIMEOUT'"
    " WHEN 4 THEN 'CANCELLED' WHEN 5 THEN 'OUT_OF_MEMORY' WHEN 6 THEN 'NODE_FAIL'"
    " WHEN 7 THEN 'PREEMPTED' WHEN 8 THEN 'REQUEUED' WHEN 9 THEN 'RESIZING' WHEN 10 THEN 'DEADLINE'"
    " WHEN 11 THEN 'BOOT_FAIL' WHEN 12 THEN 'RUNNING' WHEN 13 THEN 'SUSPENDED' ELSE 'OTHER' END"
    " AS state, NOT " RUN_UNFINISHED " AS finished, submit AS submit_time,"
    " submit + max(" RUN_WAIT ", 0) AS start_time,"
    " submit + " RUN_WAIT " + " RUN_SECONDS " AS end_time,"
    " max(" RUN_SECONDS " + min(" RUN_WAIT ", 0), 0) AS seconds,"
    " " RUN_SUSPENDED " AS suspended_seconds, nullif(" RUN_LIMIT ", 0) AS limit_seconds,"
    " CAST(" RUN_CPUS " AS INT) AS cpus, CAST(" RUN_NODES " AS INT) AS nodes,"
    " CAST(" RUN_MEMORY " AS INT) AS memory_mib,"
    " CASE WHEN NOT " RUN_FLAGS " & 2 THEN " RUN_BILLING " END AS billing, devices,"
    " CASE typeof(hosts) WHEN 'integer' THEN (SELECT name FROM node WHERE id = +hosts)"
    " ELSE hosts END AS node_list, run.name AS job_name, " RUN_SOURCE " AS source,"
    /* As run_is_runaway has it. */
    " " RUN_UNFINISHED " AND " RUN_SECONDS " - " RUN_SUSPENDED " > CASE WHEN " RUN_LIMIT
    " THEN 2 * " RUN_LIMIT " + 86400 ELSE 365 * 86400 END AS runaway,"
    /* As use_part has them. */
    " used_cpu_ms / 10.0 / (" RUN_CPUS " * (" RUN_SECONDS " + min(" RUN_WAIT ", 0) - " RUN_SUSPENDED
    ")) AS cpu_percent,"
    " used_memory_kib / 10.24 / " RUN_MEMORY " AS memory_percent,"
    " used_gpu_permyriad / 100.0 AS gpu_percent";

static const char runs_view_tail[] =
    " FROM run JOIN cluster c ON c.id = run.cluster JOIN member m ON m.id = " RUN_MEMBER
    " JOIN venue v ON v.id = " RUN_VENUE ";";

static const char sources_view[] =
    "CREATE VIEW sources AS SELECT id, name, digest, datetime(ingested, 'unixepoch') AS ingested,"
    " runs, date(first_day * 86400, 'unixepoch') AS first_day,"
    " date(last_day * 86400, 'unixepoch') AS last_day, lacks_requeues FROM source;";

static const char *const schema[] = {
    dictionaries, runs, indexes, rollup, closings_schema, deliveries_schema, cache_schema, NULL,
};

const StoreFormat current_format = {.version = 3, .schema = schema, .upgrades = format_upgrades};

bool schema_is_complete(Store *store)
{
    for (Quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        if (!runs_have_column(store, quantity))
            return false;
    return true;
}

static bool add_column(Store *store, const char *name, GError **error)
{
    g_autofree char *script = g_strdup_printf(
        "ALTER TABLE run ADD COLUMN %s INT; ALTER TABLE replaced ADD COLUMN %s INT", name, name);
    return sql_run(store, script, error);
}

bool schema_complete(Store *store, GError **error)
{
    g_autoptr(GString) views = g_string_new(runs_view_head);
    for (Quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        if (!runs_have_column(store, quantity) &&
            !add_column(store, quantities[quantity].column, error))
            return false;
        g_string_append_printf(views, ", %s", quantities[quantity].column);
    }
    g_string_append(views, runs_view_tail);
    return sql_run(store, views->str, error) && sql_run(store, sources_view, error);
}
