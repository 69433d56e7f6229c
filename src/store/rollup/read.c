/* read.c - stored usage by day, summed from the runs where the rollup lacks it. */
#include "store/rollup/rollup.h"
#include "store/runs/period_scan.h"
#include "store/runs/run_index.h"

/* Days summed in one pass over their runs; more would take more memory. */
enum { DAYS_PER_PASS = 8 };

typedef struct {
    Period days;
    Rollup *rollup;
    GArray *parts; /* of DayPart */
} Pass;

static bool add_to_pass(const RunRow *row, void *context)
{
    Pass *pass = context;
    rollup_add(pass->rollup, row, 1);
    if (rollup_is_large(pass->rollup))
        rollup_take(pass->rollup, pass->parts);
    return true;
}

static bool save_pass(Store *store, void *context, GError **error)
{
    const Pass *pass = context;
    return days_make_current(store, error) && days_save(store, pass->days, pass->parts, error);
}

static int by_day(const void *a, const void *b)
{
    return ((const DayPart *)a)->day - ((const DayPart *)b)->day;
}

static bool visit_from_runs(Store *store, Period days, DailyVisit visit, void *context,
                            GError **error)
{
    g_autoptr(Rollup) rollup = rollup_new(store, days);
    g_autoptr(GArray) parts = day_parts_new();
    Pass pass = {days, rollup, parts};
    ScanRange range = {.from = lookups_day_start(store->lookups, days.first),
                       .to = lookups_day_start(store->lookups, days.last + 1)};
    if (!rows_within(store, range, add_to_pass, &pass, error))
        return false;
    rollup_take(rollup, parts);
    g_array_sort(parts, by_day);
    bool ok = store_try_change(store, save_pass, &pass, error);
    for (unsigned i = 0; ok && i < parts->len; i++) {
        const DayPart *part = &g_array_index(parts, DayPart, i);
        ok = day_sums_visit_packed(store, part->day, text_of_bytes(part->packed), visit, context,
                                   error);
    }
    return ok;
}

static bool visit_day(Store *store, Day day, DailyVisit visit, void *context, GError **error)
{
    g_autoptr(Query) parts =
        lookups_load(store, MEMBERS, error) ? day_select_parts(store, day, error) : NULL;
    while (parts && sql_row(parts))
        if (!day_sums_visit_packed(store, day, sql_blob(parts, 0), visit, context, error))
            return false;
    return parts && sql_finish(parts, error);
}

/* Visits days and takes them off the front of `period`, up to one that has to be summed. */
static bool visit_stored(Store *store, Period *period, DailyVisit visit, void *context,
                         GError **error)
{
    g_autoptr(Query) query = days_select(store, *period, error);
    if (!query)
        return false;
    while (sql_row(query)) {
        period->first = (Day)sql_int(query, 0);
        if (!day_is_valid(store, query))
            return true;
        if (!visit_day(store, period->first, visit, context, error))
            return false;
    }
    period->first = period->last + 1;
    return sql_finish(query, error);
}

bool store_each_day(Store *store, Period period, DailyVisit visit, void *context, GError **error)
{
    bool current = false;
    Period bounds = period;
    if (!days_are_current(store, &current, error) ||
        (!current && !rows_bounds(store, &bounds, error)))
        return false;

    Period left = period_overlap(period, bounds);
    while (!period_is_empty(left)) {
        if (current && !visit_stored(store, &left, visit, context, error))
            return false;
        Period days = {left.first, MIN(left.last, left.first + DAYS_PER_PASS - 1)};
        if (!period_is_empty(days) && !visit_from_runs(store, days, visit, context, error))
            return false;
        left.first = days.last + 1;
    }
    return true;
}

bool store_last_conf_day(Store *store, Period period, Day *last_conf_day, GError **error)
{
    bool current = false;
    g_autoptr(Query) query =
        days_are_current(store, &current, error) ? days_select(store, period, error) : NULL;
    if (!query)
        return false;
    *last_conf_day = current ? period.last : DAY_LATEST;
    while (current && sql_row(query))
        *last_conf_day =
            day_is_valid(store, query) ? MAX(*last_conf_day, (Day)sql_int(query, 1)) : DAY_LATEST;
    return sql_finish(query, error);
}

static bool widen(const DailyUse *uses, size_t count G_GNUC_UNUSED, void *context,
                  GError **error G_GNUC_UNUSED)
{
    Period *span = context;
    *span = period_union(*span, (Period){uses->day, uses->day});
    return true;
}

/* Sums days inwards from each end of the runs' bounds, until it finds usage. */
static bool find_span(Store *store, Period *span, GError **error)
{
    Period left;
    if (!rows_bounds(store, &left, error))
        return false;
    for (; !period_is_empty(left) && span->first > span->last; left.first += DAYS_PER_PASS) {
        Period days = {left.first, MIN(left.last, left.first + DAYS_PER_PASS - 1)};
        if (!store_each_day(store, days, widen, span, error))
            return false;
    }
    for (; !period_is_empty(left) && span->last < left.last; left.last -= DAYS_PER_PASS) {
        Period days = {MAX(left.first, left.last - DAYS_PER_PASS + 1), left.last};
        if (!store_each_day(store, days, widen, span, error))
            return false;
    }
    return true;
}

bool store_span(Store *store, Period *span, GError **error)
{
    *span = NO_DAYS;
    bool current = false;
    if (!days_are_current(store, &current, error))
        return false;
    g_autoptr(Query) ends =
        store_query(store,
                    "SELECT a.day, z.day FROM day a, day z"
                    " WHERE a.day = (SELECT min(day) FROM day) AND a.fingerprint NOT NULL"
                    " AND z.day = (SELECT max(day) FROM day) AND z.fingerprint NOT NULL",
                    error);
    if (!ends)
        return false;
    bool known = sql_row(ends) && current;
    if (known)
        *span = (Period){(Day)sql_int(ends, 0), (Day)sql_int(ends, 1)};
    return sql_finish(ends, error) && (known || find_span(store, span, error));
}
