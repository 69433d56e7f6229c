/* stores.c - stores for tests, with no site around them. */
#include "support/stores.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

const char *new_store_path(void)
{
    return path_in(scratch_folder(), "fairbill.db");
}

static const Zone *zone_named(const char *name)
{
    static GHashTable *zones;
    if (!zones)
        zones = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(zones, name))
        g_hash_table_insert(zones, g_strdup(name), zone_open(name, NULL));
    return g_hash_table_lookup(zones, name);
}

/* The nodes of the fixtures and of invented dumps. */
static NodeMap *nodes_with(const char *gpu_type)
{
    g_autofree char *text =
        g_strdup_printf("NodeName=c[0-9],c[01-20],s[01-20] CPUs=8\nNodeName=g[0-9],ga[01-04] "
                        "CPUs=8 Gres=gpu:%s:4\n",
                        gpu_type);
    NodeSettings settings = {catalogue_load(NULL, NULL, NULL),
                             g_array_new(false, false, sizeof(DatedConf)),
                             g_hash_table_new(g_str_hash, g_str_equal),
                             g_array_new(false, false, sizeof(NodeHardware)), g_ptr_array_new()};
    g_array_append_vals(settings.confs,
                        &(DatedConf){DAY_EARLIEST, slurm_conf_parse(text, "slurm.conf", NULL)}, 1);
    return node_map_new(settings);
}

StoreBasis test_basis(const char *zone, const char *gpu_type)
{
    static GHashTable *maps;
    if (!maps)
        maps = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(maps, gpu_type))
        g_hash_table_insert(maps, g_strdup(gpu_type), nodes_with(gpu_type));
    return (StoreBasis){zone_named(zone), g_hash_table_lookup(maps, gpu_type)};
}

Store *open_test_store(const char *path)
{
    g_autoptr(GError) error = NULL;
    StoreBasis basis = test_basis("America/New_York", "a100");
    Store *store = store_open(path, &basis, NULL, &error);
    assert_ok(store, &error);
    return store;
}

bool try_ingest_file(Store *store, const char *path, const char *cluster, IngestCounts *counts,
                     GError **error)
{
    IngestRequest request = {
        .descriptor = open(path, O_RDONLY),
        .name = "dump",
        .dump_zone = zone_named("America/New_York"),
        .cluster = cluster,
        .now = 1800000000,
    };
    bool ok = ingest_dump(store, &request, counts, error);
    close(request.descriptor);
    return ok;
}

IngestCounts ingest_file(Store *store, const char *path)
{
    g_autoptr(GError) error = NULL;
    IngestCounts counts;
    assert_ok(try_ingest_file(store, path, "", &counts, &error), &error);
    return counts;
}

const char *dump_file(const char *dump)
{
    return write_file(scratch_folder(), "dump.txt", dump);
}

IngestCounts ingest_text(Store *store, const char *dump)
{
    return ingest_file(store, dump_file(dump));
}

static char *describe_holding(const Store *store, const Holding *holding)
{
    const Venue *venue = store_venue(store, holding->venue);
    return g_strdup_printf("%s/%s/%s/%s/%s/%s/%s cpu=%u node=%u mem=%" G_GINT64_FORMAT
                           " billing=%" G_GINT64_FORMAT "%s day=%d%s",
                           venue->cluster, store_lab(store, holding->lab),
                           store_user(store, holding->user), venue->partition, venue->qos,
                           venue->devices, venue->placement, holding->size.cpus,
                           holding->size.nodes, holding->size.memory_mib, holding->size.billing,
                           venue->billing_recorded ? "" : "?", holding->start_day,
                           holding->node_failed ? " node failed" : "");
}

typedef struct {
    Store *store;
    GPtrArray *lines;
} Listing;

static bool list_run(const StoredRun *run, void *context, GError **error G_GNUC_UNUSED)
{
    Listing *listing = context;
    const RunTimes *times = &run->times;
    g_autofree char *holding = describe_holding(listing->store, &run->holding);
    g_ptr_array_add(listing->lines,
                    g_strdup_printf("%s %s%s %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT
                                    "..%" G_GINT64_FORMAT " suspended=%d limit=%d %.*s %.*s\n",
                                    job_id_text(run->job).text, run_state_name(run->state),
                                    times->unfinished ? "..." : "", holding, times->submit,
                                    times->start, times->end, (int)times->suspended,
                                    (int)times->time_limit, (int)run->hosts.length, run->hosts.data,
                                    (int)run->name.length, run->name.data));
    return true;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *describe_runs(Store *store)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    assert_ok(
        store_each_run(store, 0, DUMP_LATEST_TIME, list_run, &(Listing){store, lines}, &error),
        &error);
    g_ptr_array_sort(lines, by_text);
    g_ptr_array_add(lines, NULL);
    return keep(g_strjoinv("", (char **)lines->pdata));
}

void assert_same_lines(const char *got, const char *want)
{
    size_t line = 0;
    for (size_t at = 0; got[at] || want[at]; at++) {
        if (got[at] != want[at])
            fail_msg("got:\n%.400s\nwanted:\n%.400s", got + line, want + line);
        if (got[at] == '\n')
            line = at + 1;
    }
}

/* The runs add to it and the rollup takes away, which must leave nothing. */
typedef struct {
    Store *store;
    const Zone *zone;
    GHashTable *sums; /* holding and day to runs, seconds and suspended seconds */
    Period span;
    Day last_visited;
    int64_t seconds;
} Balance;

static void enter(Balance *balance, const Holding *holding, Day day, int64_t runs, Held held)
{
    g_autofree char *described = describe_holding(balance->store, holding);
    g_autofree char *key = g_strdup_printf("%s on %s", described, day_iso(day).text);
    int64_t *sum = g_hash_table_lookup(balance->sums, key);
    if (!sum)
        g_hash_table_insert(balance->sums, g_strdup(key), sum = g_new0(int64_t, 3));
    sum[0] += runs;
    sum[1] += held.seconds;
    sum[2] += held.suspended;
    if (!sum[0] && !sum[1] && !sum[2])
        g_hash_table_remove(balance->sums, key);
}

static bool enter_run(const StoredRun *run, void *context, GError **error G_GNUC_UNUSED)
{
    Balance *balance = context;
    Day first = zone_day(balance->zone, run_billed_start(&run->times));
    assert_int_equal(run->holding.start_day, first);
    Day last = run_is_runaway(&run->times) ? 0 : zone_day(balance->zone, run->times.end);
    for (Day day = first; day <= last; day++) {
        Held held = run_held_within(&run->times, zone_day_start(balance->zone, day),
                                    zone_day_start(balance->zone, day + 1));
        if (held.seconds == 0)
            continue;
        enter(balance, &run->holding, day, 1, held);
        balance->span = (Period){MIN(balance->span.first, day), MAX(balance->span.last, day)};
        balance->seconds += held.seconds;
    }
    return true;
}

static bool enter_uses(const DailyUse *uses, size_t count, void *context,
                       GError **error G_GNUC_UNUSED)
{
    Balance *balance = context;
    for (const DailyUse *use = uses; use < uses + count; use++) {
        assert_true(use->day >= balance->last_visited && use->runs > 0);
        balance->last_visited = use->day;
        enter(balance, &use->holding, use->day, -(int64_t)use->runs,
              (Held){-use->held.seconds, -use->held.suspended});
    }
    return true;
}

int64_t check_rollup(Store *store, const char *zone)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Balance balance = {store, zone_named(zone), sums, {DAY_LATEST, DAY_EARLIEST}, 0, 0};
    Period span;
    assert_ok(
        store_span(store, &span, &error) &&
            store_each_run(store, 0, DUMP_LATEST_TIME, enter_run, &balance, &error) &&
            store_each_day(store, (Period){DAY_EARLIEST, DAY_LATEST}, enter_uses, &balance, &error),
        &error);

    GHashTableIter left;
    void *key = NULL;
    g_hash_table_iter_init(&left, sums);
    if (g_hash_table_iter_next(&left, &key, NULL))
        fail_msg("the rollup differs from the runs at %s", (char *)key);
    assert_memory_equal(&span, &balance.span, sizeof span);
    return balance.seconds;
}

static int append_row(void *text, int count, char **values, char **names G_GNUC_UNUSED)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%c", values[i] ? values[i] : "",
                               i + 1 < count ? '|' : '\n');
    return SQLITE_OK;
}

const char *query_store(const char *path, const char *sql)
{
    sqlite3 *db = NULL;
    GString *text = g_string_new(NULL);
    if (sqlite3_open(path, &db) != SQLITE_OK ||
        sqlite3_exec(db, sql, append_row, text, NULL) != SQLITE_OK)
        fail_msg("%.200s: %s", sql, sqlite3_errmsg(db));
    sqlite3_close(db);
    return keep(g_string_free(text, false));
}
