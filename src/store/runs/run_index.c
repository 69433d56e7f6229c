/* run_index.c - finding runs by time or job number.
 *
 * Runs lie in order of submission. `hour` says how far the runs submitted in each hour reach, and
 * `job_block` says in which hours each block of job numbers was submitted. Either may name an
 * hour that has no such run any more, but neither ever misses one. */
#include "store/runs/run_index.h"

#include "fairbill/base/amount.h"
#include "fairbill/store/write/writer.h"
#include "store/lookups.h"

enum { HOUR = SECONDS_PER_HOUR, QUARTER_HOUR = HOUR / 4 };
enum { JOBS_PER_BLOCK = 256, BLOCKS_REMEMBERED = 4096 };

struct RunIndex {
    Query *add_hour, *add_block;
    struct {
        int64_t block, hour;
    } recent[BLOCKS_REMEMBERED];
};

RunIndex *run_index_new(Store *store, GError **error)
{
    g_autoptr(RunIndex) index = g_new0(RunIndex, 1);
    memset(index->recent, -1, sizeof index->recent);
    index->add_hour =
        store_query(store,
                    "INSERT INTO hour VALUES (?1, ?2, ?3) ON CONFLICT (hour) DO UPDATE"
                    " SET last_end = max(last_end, ?2), measured = measured | ?3 WHERE last_end < "
                    "?2 OR measured < ?3",
                    error);
    if (!index->add_hour)
        return NULL;
    index->add_block = store_query(store, "INSERT OR IGNORE INTO job_block VALUES (?, ?)", error);
    return index->add_block ? g_steal_pointer(&index) : NULL;
}

void run_index_free(RunIndex *index)
{
    if (!index)
        return;
    sql_free(index->add_hour);
    sql_free(index->add_block);
    g_free(index);
}

static bool add_block(RunIndex *index, int64_t block, int64_t hour, GError **error)
{
    size_t at = (size_t)block % BLOCKS_REMEMBERED;
    if (index->recent[at].block == block && index->recent[at].hour == hour)
        return true;
    index->recent[at].block = block;
    index->recent[at].hour = hour;
    sql_bind_int(index->add_block, block);
    sql_bind_int(index->add_block, hour);
    return sql_finish(index->add_block, error);
}

bool run_index_add(RunIndex *index, RunRow *const *rows, size_t count, GError **error)
{
    for (size_t i = 0; i < count;) {
        int64_t hour = rows[i]->times.submit / HOUR, last_end = 0;
        bool measured = false;
        for (; i < count && rows[i]->times.submit / HOUR == hour; i++) {
            last_end = MAX(last_end, MAX(rows[i]->times.end, rows[i]->times.submit));
            measured |= rows[i]->use.measured != 0;
            if (!add_block(index, rows[i]->job.number / JOBS_PER_BLOCK, hour, error))
                return false;
        }
        sql_bind_int(index->add_hour, hour);
        sql_bind_int(index->add_hour, last_end);
        sql_bind_int(index->add_hour, measured);
        if (!sql_finish(index->add_hour, error))
            return false;
    }
    return true;
}

static GArray *starts_of_hours(Store *store, const char *sql, int64_t first, int64_t second,
                               GError **error)
{
    g_autoptr(Query) query = store_query(store, sql, error);
    if (!query)
        return NULL;
    sql_bind_int(query, first);
    sql_bind_int(query, second);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(int64_t));
    while (sql_row(query))
        g_array_append_vals(starts, &(int64_t){sql_int(query, 0) * HOUR}, 1);
    return sql_finish(query, error) ? g_steal_pointer(&starts) : NULL;
}

GArray *hours_overlapping(Store *store, int64_t from, int64_t to, bool measured, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT hour FROM hour WHERE last_end >= ? AND hour <= ? AND measured >= %d ORDER BY hour",
        measured);
    return starts_of_hours(store, sql, from, to / HOUR, error);
}

typedef struct {
    const char *scan; /* takes a time in an hour, the job's number, and its task if `by_task` */
    int64_t past_the_hour;
    JobId job;
    bool by_task;
    RowVisit visit;
    void *context;
    bool stopped;
} JobSearch;

static bool visit_found(const RunRow *row, void *context)
{
    JobSearch *search = context;
    search->stopped = !search->visit(row, search->context);
    return !search->stopped;
}

static bool search_job(Store *store, JobSearch search, GError **error)
{
    g_autoptr(GArray) hours =
        starts_of_hours(store, "SELECT hour FROM job_block WHERE block = ? / ? ORDER BY hour",
                        search.job.number, JOBS_PER_BLOCK, error);
    g_autoptr(Query) scan = hours ? runs_prepare_scan(store, search.scan, error) : NULL;
    for (unsigned i = 0; scan && i < hours->len && !search.stopped; i++) {
        sql_bind_int(scan, g_array_index(hours, int64_t, i) + search.past_the_hour);
        sql_bind_int(scan, search.job.number);
        if (search.by_task)
            sql_bind_int(scan, job_task(search.job));
        if (!runs_scan(store, scan, visit_found, &search, error))
            return false;
    }
    return scan != NULL;
}

bool rows_of_job(Store *store, uint32_t number, RowVisit visit, void *context, GError **error)
{
    return search_job(store,
                      (JobSearch){.scan = WITHIN_HOUR " AND job = ?2",
                                  .job.number = number,
                                  .visit = visit,
                                  .context = context},
                      error);
}

bool store_scan_other_zones(Store *store, const RunRow *row, RowVisit visit, void *context,
                            GError **error)
{
    return search_job(store,
                      (JobSearch){.scan = "WHERE submit IN (?1, ?1 + 900, ?1 + 1800,"
                                          " ?1 + 2700) AND job = ?2 AND task = ?3",
                                  .past_the_hour = row->times.submit % QUARTER_HOUR,
                                  .job = row->job,
                                  .by_task = true,
                                  .visit = visit,
                                  .context = context},
                      error);
}

bool rows_bounds(Store *store, Period *bounds, GError **error)
{
    g_autoptr(Query) query = store_query(store, "SELECT min(hour), max(last_end) FROM hour", error);
    if (!query)
        return false;
    *bounds = (Period){1, 0};
    if (sql_row(query) && !sql_is_null(query, 0))
        *bounds = (Period){lookups_day(store->lookups, sql_int(query, 0) * HOUR),
                           lookups_day(store->lookups, sql_int(query, 1))};
    return sql_finish(query, error);
}
