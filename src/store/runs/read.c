/* read.c - stored usage, run by run. */
#include "fairbill/store/read.h"

#include "store/lookups.h"
#include "store/runs/period_scan.h"
#include "store/runs/run_index.h"

/* The time in which a dump with steps had every step. */
typedef struct {
    int64_t from, until;
} StepWindow;

typedef struct {
    Lookups *lookups;
    GArray *windows; /* of StepWindow; both ends rise from each to the next */
    RunVisit visit;
    void *context;
    GError **error;
    bool failed;
    JobId sought;  /* by store_each_run_of_job */
    StoredRun run; /* at hand */
} Reading;

static void reading_clear(Reading *reading)
{
    g_clear_pointer(&reading->windows, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static bool reading_start(Reading *reading, Store *store, RunVisit visit, void *context,
                          GError **error)
{
    GArray *windows = g_array_new(false, false, sizeof(StepWindow));
    *reading = (Reading){store->lookups, windows, visit, context, error, .failed = false};
    g_autoptr(Query) query = store_query(
        store, "SELECT steps_from, steps_until FROM source WHERE steps_until ORDER BY 1", error);
    if (!query)
        return false;
    for (int64_t latest = 0; sql_row(query); latest = MAX(latest, sql_int(query, 1))) {
        StepWindow window = {sql_int(query, 0), sql_int(query, 1)};
        if (window.until > latest)
            g_array_append_val(windows, window);
    }
    return sql_finish(query, error);
}

/* Of the windows that opened by the run's start, the last is the one that closes latest. */
static bool is_in_a_window(const GArray *windows, const RunTimes *times)
{
    unsigned opened = 0;
    for (unsigned end = windows->len; opened < end;) {
        unsigned middle = (opened + end) / 2;
        if (g_array_index(windows, StepWindow, middle).from <= times->start)
            opened = middle + 1;
        else
            end = middle;
    }
    return opened > 0 && times->end <= g_array_index(windows, StepWindow, opened - 1).until;
}

static bool hand_over(const RunRow *row, void *context)
{
    Reading *reading = context;
    StoredRun *run = &reading->run;
    run->job = row->job;
    run->state = row->state;
    run->times = row->times;
    run->hosts = row->hosts;
    run->name = row->name;
    run->source = row->source;
    run->use = row->use;
    run->in_step_window = is_in_a_window(reading->windows, &row->times);
    lookups_holding(reading->lookups, row, &run->holding);
    reading->failed = !reading->visit(run, reading->context, reading->error);
    return !reading->failed;
}

static bool hand_over_runaway(const RunRow *row, void *context)
{
    return !run_is_runaway(&row->times) || hand_over(row, context);
}

static bool each_within(Store *store, ScanRange range, RunVisit visit, void *context,
                        GError **error)
{
    g_auto(Reading) reading = {0};
    return reading_start(&reading, store, visit, context, error) &&
           rows_within(store, range, hand_over, &reading, error) && !reading.failed;
}

bool store_each_run(Store *store, int64_t from, int64_t to, RunVisit visit, void *context,
                    GError **error)
{
    return each_within(store, (ScanRange){from, to, .measured = false}, visit, context, error);
}

bool store_has_measured_runs(Store *store, int64_t from, int64_t to, bool *found, GError **error)
{
    g_autoptr(GArray) hours = hours_overlapping(store, from, to, true, error);
    *found = hours && hours->len > 0;
    return hours != NULL;
}

bool store_each_measured_run(Store *store, int64_t from, int64_t to, int step, RunVisit visit,
                             void *context, GError **error)
{
    return each_within(store, (ScanRange){from, to, true, .step = step}, visit, context, error);
}

/* Of MemberChoice. Either function may be NULL. */
static GArray *choose_runs(Store *store, MemberTest wants, NodesOfLab nodes_of, void *context,
                           GError **error)
{
    if (!store_hold(store, error) || !lookups_load_all(store, error))
        return NULL;
    GArray *members = g_array_new(false, false, sizeof(MemberChoice));
    for (uint32_t id = 0; id < lookups_dictionaries(store->lookups)[MEMBERS].count; id++) {
        Holding holding;
        lookups_name_holder(store->lookups, id, &holding);
        MemberChoice choice = {wants && wants(holding.lab, holding.user, context),
                               nodes_of ? nodes_of(holding.lab, context) : NULL};
        g_array_append_val(members, choice);
    }
    return members;
}

bool store_each_run_of_members(Store *store, int64_t from, int64_t to, MemberTest wants,
                               RunVisit visit, void *context, GError **error)
{
    g_autoptr(GArray) members = wants ? choose_runs(store, wants, NULL, context, error) : NULL;
    return (members || !wants) &&
           each_within(store, (ScanRange){from, to, .members = members}, visit, context, error);
}

bool store_each_run_on_nodes(Store *store, int64_t from, int64_t to, NodesOfLab nodes_of,
                             RunVisit visit, void *context, GError **error)
{
    g_autoptr(GArray) members = choose_runs(store, NULL, nodes_of, context, error);
    return members &&
           each_within(store, (ScanRange){from, to, .members = members}, visit, context, error);
}

static bool hand_over_sought(const RunRow *row, void *context)
{
    JobId job = ((const Reading *)context)->sought;
    bool wanted = job.kind == JOB_PLAIN || (row->job.kind == job.kind && row->job.part == job.part);
    return !wanted || hand_over(row, context);
}

bool store_each_run_of_job(Store *store, JobId job, RunVisit visit, void *context, GError **error)
{
    g_auto(Reading) reading = {0};
    if (!reading_start(&reading, store, visit, context, error))
        return false;
    reading.sought = job;
    return rows_of_job(store, job.number, hand_over_sought, &reading, error) && !reading.failed;
}

static bool each_unfinished(Store *store, RowVisit filter, RunVisit visit, void *context,
                            GError **error)
{
    g_auto(Reading) reading = {0};
    if (!reading_start(&reading, store, visit, context, error))
        return false;
    g_autoptr(Query) scan = runs_prepare_scan(store, UNFINISHED_RUNS, error);
    return scan && runs_scan(store, scan, filter, &reading, error) && !reading.failed;
}

bool store_each_unfinished(Store *store, RunVisit visit, void *context, GError **error)
{
    return each_unfinished(store, hand_over, visit, context, error);
}

bool store_each_runaway(Store *store, RunVisit visit, void *context, GError **error)
{
    return each_unfinished(store, hand_over_runaway, visit, context, error);
}

VenueId store_venue_placed(Store *store, VenueId venue, const char *placement)
{
    Venue placed = *store_venue(store, venue);
    placed.placement = placement;
    return lookups_venue_id(store->lookups, &placed);
}

bool store_has_runs(Store *store, bool *found, GError **error)
{
    int64_t exists = 0;
    bool ok = store_hold(store, error) &&
              sql_number(store, "SELECT EXISTS (SELECT 1 FROM run)", &exists, error);
    *found = exists;
    return ok;
}

bool store_has_lab(Store *store, const char *name, bool *found, GError **error)
{
    g_autoptr(Query) query = store_query(store, "SELECT 1 FROM member WHERE lab = ?", error);
    if (!query)
        return false;
    sql_bind_text(query, name);
    *found = sql_row(query);
    return sql_finish(query, error);
}

bool store_each_lone_node(Store *store, void (*visit)(const char *host, void *context),
                          void *context, GError **error)
{
    g_autoptr(Query) query = store_query(store, "SELECT name FROM node", error);
    if (!query)
        return false;
    while (sql_row(query))
        visit(sql_text(query, 0), context);
    return sql_finish(query, error);
}

bool store_has_gpus_before(Store *store, int64_t time, bool *found, GError **error)
{
    g_autoptr(Query) query = store_query(
        store,
        "SELECT 1 FROM run WHERE submit < ?1 AND submit + " RUN_WAIT " < ?1 AND " RUN_VENUE " IN"
        " (SELECT id FROM venue WHERE devices LIKE '%gres/gpu%')",
        error);
    if (!query)
        return false;
    sql_bind_int(query, time);
    *found = sql_row(query);
    return sql_finish(query, error);
}
