/* sources.c - the record of the inputs that the store holds. */
#include "store/sources.h"

#include "store/handle.h"

bool source_next_id(Store *store, int64_t *id, GError **error)
{
    return sql_number(store, "SELECT coalesce(max(id), 0) + 1 FROM source", id, error);
}

static void bind_day(Query *statement, const Source *source, Day day)
{
    if (!period_is_empty(source->covers))
        sql_bind_int(statement, day);
    else
        sql_bind_text(statement, NULL);
}

/* The same text was now read in a named zone and gave the same runs, so the zone was right. */
static bool confirm_zone(Store *store, const char *digest, GError **error)
{
    g_autoptr(Query) update =
        store_query(store, "UPDATE source SET assumed_zone = NULL WHERE digest = ?", error);
    if (!update)
        return false;
    sql_bind_text(update, digest);
    return sql_finish(update, error);
}

bool source_record(Store *store, const Source *source, GError **error)
{
    if (!source->assumed_zone && !confirm_zone(store, source->digest, error))
        return false;
    g_autoptr(Query) insert =
        store_query(store,
                    "INSERT INTO source SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12,"
                    " ?13, ?14, ?15"
                    " WHERE ?10 OR ?3 = '' OR NOT EXISTS (SELECT 1 FROM source"
                    " WHERE digest = ?3 AND first_day IS ?6 AND last_day IS ?7)",
                    error);
    if (!insert)
        return false;
    sql_bind_int(insert, source->id);
    sql_bind_text(insert, source->name);
    sql_bind_text(insert, source->digest);
    sql_bind_int(insert, source->ingested);
    sql_bind_int(insert, source->runs);
    bind_day(insert, source, source->covers.first);
    bind_day(insert, source, source->covers.last);
    sql_bind_int(insert, source->lacks_requeues);
    sql_bind_int(insert, source->changed_from);
    sql_bind_int(insert, source->changed_to);
    sql_bind_text(insert, source->assumed_zone);
    sql_bind_text(insert, source->clusters ? source->clusters : "");
    sql_bind_int(insert, source->steps_from);
    sql_bind_int(insert, source->steps_until);
    sql_bind_int(insert, source->raw_ids_until);
    return sql_finish(insert, error);
}

static void source_free(void *data)
{
    Source *source = data;
    g_free(source->name);
    g_free(source->digest);
    g_free(source->clusters);
    g_free(source->assumed_zone);
    g_free(source);
}

GPtrArray *store_sources(Store *store, GError **error)
{
    g_autoptr(Query) query =
        store_query(store,
                    "SELECT id, name, digest, ingested, runs, first_day, last_day, lacks_requeues,"
                    " changed_from, changed_to, clusters, assumed_zone, steps_from, steps_until,"
                    " raw_ids_until FROM source ORDER BY id",
                    error);
    if (!query)
        return NULL;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(source_free);
    while (sql_row(query)) {
        Source source = {
            .id = sql_int(query, 0),
            .name = g_strdup(sql_text(query, 1)),
            .digest = g_strdup(sql_text(query, 2)),
            .ingested = sql_int(query, 3),
            .runs = sql_int(query, 4),
            .covers = sql_is_null(query, 5)
                          ? NO_DAYS
                          : (Period){(Day)sql_int(query, 5), (Day)sql_int(query, 6)},
            .lacks_requeues = sql_int(query, 7),
            .changed_from = sql_int(query, 8),
            .changed_to = sql_int(query, 9),
            .clusters = g_strdup(sql_text(query, 10)),
            .assumed_zone = g_strdup(sql_text(query, 11)),
            .steps_from = sql_int(query, 12),
            .steps_until = sql_int(query, 13),
            .raw_ids_until = sql_int(query, 14),
        };
        g_ptr_array_add(sources, g_memdup2(&source, sizeof source));
    }
    return sql_finish(query, error) ? g_steal_pointer(&sources) : NULL;
}
