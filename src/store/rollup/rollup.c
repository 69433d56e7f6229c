/* rollup.c - runs summed by day, and the tables that keep those sums. */
#include "store/rollup/rollup.h"

#include "store/runs/run_index.h"

enum { MOST_SUMS = 1 << 17 };

/* Merging new sums into a stored day costs time and memory for all of that day. So a day past the
 * first size gets additions as a new part, and one past the second is marked if sums go down. */
enum { MOST_BYTES_TO_ADD_TO = 256 << 10, MOST_BYTES_TO_TAKE_FROM = 4 << 20 };

struct Rollup {
    Store *store;
    Period period;
    GHashTable *days; /* day to DaySums */
    size_t count;     /* of sums, over all days */
    Day last_day;
    DaySums *last;
};

Rollup *rollup_new(Store *store, Period period)
{
    Rollup *rollup = g_new(Rollup, 1);
    *rollup = (Rollup){.store = store, .period = period};
    rollup->days = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)day_sums_free);
    return rollup;
}

void rollup_free(Rollup *rollup)
{
    if (rollup)
        g_hash_table_unref(rollup->days);
    g_free(rollup);
}

static DaySums *sums_of(Rollup *rollup, Day day)
{
    if (rollup->last && rollup->last_day == day)
        return rollup->last;
    DaySums *sums = g_hash_table_lookup(rollup->days, GINT_TO_POINTER(day));
    if (!sums) {
        sums = day_sums_new(day);
        g_hash_table_insert(rollup->days, GINT_TO_POINTER(day), sums);
    }
    rollup->last_day = day;
    return rollup->last = sums;
}

void rollup_add(Rollup *rollup, const RunRow *row, int sign)
{
    if (row->times.unfinished && run_is_runaway(&row->times))
        return;
    Lookups *lookups = rollup->store->lookups;
    Holding holding;
    lookups_holding(lookups, row, &holding);
    Day day = MAX(holding.start_day, rollup->period.first);
    for (int64_t from = lookups_day_start(lookups, day), to = 0;
         from < row->times.end && day <= rollup->period.last; from = to, day++) {
        to = lookups_day_start(lookups, day + 1);
        Held held = run_held_within(&row->times, from, to);
        if (held.seconds > 0)
            rollup->count += day_sums_add(sums_of(rollup, day), row->entries[MEMBERS]->id, &holding,
                                          sign, (Held){sign * held.seconds, sign * held.suspended});
    }
}

bool rollup_is_large(const Rollup *rollup)
{
    return rollup->count >= MOST_SUMS;
}

static void day_part_clear(void *part)
{
    g_bytes_unref(((DayPart *)part)->packed);
}

GArray *day_parts_new(void)
{
    GArray *parts = g_array_new(false, false, sizeof(DayPart));
    g_array_set_clear_func(parts, day_part_clear);
    return parts;
}

static DayPart pack(const Store *store, const DaySums *sums, Day least_conf_day)
{
    Period start_days = day_sums_start_days(sums);
    Day last_conf_day = node_map_last_conf_day(store->basis.nodes, start_days);
    return (DayPart){start_days.last, MAX(MAX(last_conf_day, least_conf_day), start_days.last),
                     day_sums_pack(sums, store)};
}

/* Takes out the sums of any one day; NULL once there are none. */
static DaySums *take_a_day(Rollup *rollup, GHashTableIter *days, Day *day)
{
    void *key = NULL, *sums = NULL;
    rollup->last = NULL;
    rollup->count = 0;
    if (!g_hash_table_iter_next(days, &key, &sums))
        return NULL;
    g_hash_table_iter_steal(days);
    *day = GPOINTER_TO_INT(key);
    return sums;
}

void rollup_take(Rollup *rollup, GArray *parts)
{
    GHashTableIter days;
    g_hash_table_iter_init(&days, rollup->days);
    Day day = 0;
    for (DaySums *sums; (sums = take_a_day(rollup, &days, &day)); day_sums_free(sums)) {
        DayPart part = pack(rollup->store, sums, day);
        g_array_append_val(parts, part);
    }
}

static Query *prepare_for_days(Store *store, const char *sql, Period days, GError **error)
{
    Query *query = store_query(store, sql, error);
    if (query) {
        sql_bind_int(query, days.first);
        sql_bind_int(query, days.last);
    }
    return query;
}

static bool run_for_days(Store *store, const char *sql, Period days, GError **error)
{
    g_autoptr(Query) query = prepare_for_days(store, sql, days, error);
    return query && sql_finish(query, error);
}

static bool days_clear(Store *store, Period days, GError **error)
{
    return run_for_days(store, "DELETE FROM day WHERE day BETWEEN ? AND ?", days, error) &&
           run_for_days(store, "DELETE FROM day_sums WHERE day BETWEEN ? AND ?", days, error);
}

static int64_t fingerprint_at(const Store *store, Day last_conf_day)
{
    return (int64_t)node_map_fingerprint(store->basis.nodes, last_conf_day);
}

static bool append_part(Store *store, const DayPart *part, GError **error)
{
    Text packed = text_of_bytes(part->packed);
    if (packed.length == 0)
        return true;
    g_autoptr(Query) stamp =
        store_query(store,
                    "INSERT INTO day VALUES (?1, ?2, ?3) ON CONFLICT (day) DO UPDATE"
                    " SET reach = ?2, fingerprint = ?3 WHERE reach < ?2",
                    error);
    g_autoptr(Query) insert =
        stamp ? store_query(store, "INSERT INTO day_sums VALUES (?, ?)", error) : NULL;
    if (!insert)
        return false;
    sql_bind_int(stamp, part->day);
    sql_bind_int(stamp, part->last_conf_day);
    sql_bind_int(stamp, fingerprint_at(store, part->last_conf_day));
    sql_bind_int(insert, part->day);
    sql_bind_blob(insert, packed.data, packed.length);
    return sql_finish(stamp, error) && sql_finish(insert, error);
}

bool days_save(Store *store, Period days, const GArray *parts, GError **error)
{
    bool ok = days_clear(store, days, error);
    for (unsigned i = 0; ok && i < parts->len; i++)
        ok = append_part(store, &g_array_index(parts, DayPart, i), error);
    return ok;
}

bool days_mark(Store *store, Period days, GError **error)
{
    return days_clear(store, days, error) &&
           run_for_days(store,
                        "WITH days(day) AS (SELECT ?1 WHERE ?1 <= ?2 UNION ALL"
                        " SELECT day + 1 FROM days WHERE day < ?2)"
                        " INSERT INTO day(day) SELECT day FROM days",
                        days, error);
}

Query *days_select(Store *store, Period days, GError **error)
{
    return prepare_for_days(
        store, "SELECT day, reach, fingerprint FROM day WHERE day BETWEEN ? AND ? ORDER BY day",
        days, error);
}

bool day_is_valid(const Store *store, Query *day)
{
    return !sql_is_null(day, 2) && sql_int(day, 2) == fingerprint_at(store, (Day)sql_int(day, 1));
}

Query *day_select_parts(Store *store, Day day, GError **error)
{
    return prepare_for_days(store, "SELECT packed FROM day_sums WHERE day BETWEEN ? AND ?",
                            (Period){day, day}, error);
}

/* Moves the stored parts of a day into `sums`. */
static bool absorb_parts(Store *store, Day day, DaySums *sums, GError **error)
{
    g_autoptr(Query) parts = day_select_parts(store, day, error);
    while (parts && sql_row(parts))
        if (!day_sums_add_packed(sums, store, sql_blob(parts, 0), error))
            return false;
    return parts && sql_finish(parts, error) && days_clear(store, (Period){day, day}, error);
}

static bool flush_day(Store *store, Day day, DaySums *sums, GError **error)
{
    SumsEffect effect = day_sums_effect(sums);
    if (effect == SUMS_CHANGE_NOTHING)
        return true;
    g_autoptr(Query) stored = prepare_for_days(store,
                                               "SELECT day, reach, fingerprint, (SELECT "
                                               "total(length(packed)) FROM day_sums WHERE day = ?1)"
                                               " FROM day WHERE day = ?2",
                                               (Period){day, day}, error);
    if (!stored)
        return false;
    bool is_stored = sql_row(stored), is_valid = !is_stored || day_is_valid(store, stored);
    Day last_conf_day = is_stored ? (Day)sql_int(stored, 1) : day;
    int64_t bytes = is_stored ? sql_int(stored, 3) : 0;
    if (!sql_finish(stored, error))
        return false;
    /* The next read sums a marked day from all its runs, these among them. */
    if (!is_valid || (effect == SUMS_TAKE_AWAY && bytes > MOST_BYTES_TO_TAKE_FROM))
        return days_mark(store, (Period){day, day}, error);
    if (is_stored && (effect == SUMS_TAKE_AWAY || bytes <= MOST_BYTES_TO_ADD_TO) &&
        !absorb_parts(store, day, sums, error))
        return false;
    DayPart part = pack(store, sums, last_conf_day);
    bool ok = append_part(store, &part, error);
    day_part_clear(&part);
    return ok;
}

bool rollup_flush(Rollup *rollup, GError **error)
{
    GHashTableIter days;
    g_hash_table_iter_init(&days, rollup->days);
    bool ok = true;
    Day day = 0;
    for (DaySums *sums; ok && (sums = take_a_day(rollup, &days, &day)); day_sums_free(sums))
        ok = flush_day(rollup->store, day, sums, error);
    return ok;
}

static Query *prepare_with_basis(Store *store, const char *sql, GError **error)
{
    Query *statement = store_query(store, sql, error);
    if (statement) {
        sql_bind_int(statement, DAY_SUMS_PACKING);
        sql_bind_text(statement, zone_name(store->basis.zone));
    }
    return statement;
}

bool days_are_current(Store *store, bool *current, GError **error)
{
    g_autoptr(Query) query =
        prepare_with_basis(store, "SELECT 1 FROM rollup WHERE packing = ? AND basis = ?", error);
    *current = query && sql_row(query);
    return query && sql_finish(query, error);
}

bool days_make_current(Store *store, GError **error)
{
    bool current = false;
    if (!days_are_current(store, &current, error))
        return false;
    if (current)
        return true;

    Period bounds;
    if (!sql_run(store, "DELETE FROM day; DELETE FROM day_sums; DELETE FROM rollup", error) ||
        !rows_bounds(store, &bounds, error) || !days_mark(store, bounds, error))
        return false;
    g_autoptr(Query) note = prepare_with_basis(store, "INSERT INTO rollup VALUES (?, ?)", error);
    return note && sql_finish(note, error);
}
