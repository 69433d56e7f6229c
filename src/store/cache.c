/* cache.c - figures that are slow to work out, kept beside the runs. */
#include "fairbill/store/cache.h"

#include "store/handle.h"

GBytes *store_cached(Store *store, const char *name, const char *key)
{
    g_autoptr(Query) query =
        store_query(store, "SELECT content FROM cache WHERE name = ? AND key = ?", NULL);
    if (!query)
        return NULL;
    sql_bind_text(query, name);
    sql_bind_text(query, key);
    if (!sql_row(query))
        return NULL;
    Text content = sql_blob(query, 0);
    return g_bytes_new(content.data, content.length);
}

typedef struct {
    const char *name, *key;
    Text content;
} CacheRow;

static bool save_row(Store *store, void *context, GError **error)
{
    const CacheRow *row = context;
    g_autoptr(Query) insert = store_query(store, "REPLACE INTO cache VALUES (?, ?, ?)", error);
    if (!insert)
        return false;
    sql_bind_text(insert, row->name);
    sql_bind_text(insert, row->key);
    sql_bind_blob(insert, row->content.data, row->content.length);
    return sql_finish(insert, error);
}

void store_cache(Store *store, const char *name, const char *key, GBytes *content)
{
    /* A write that fails inside a transaction could undo the rest of it. */
    if (!store->changing && store_hold(store, NULL))
        store_try_change(store, save_row, &(CacheRow){name, key, text_of_bytes(content)}, NULL);
}
