/* undo.c - taking dumps out of the store again. */
#include "fairbill/ingest/undo.h"

#include "fairbill/store/write/writer.h"

static const Source *dump_at(const GPtrArray *dumps, unsigned i)
{
    return dumps->pdata[i];
}

GPtrArray *ingested_dumps(Store *store, GError **error)
{
    GPtrArray *sources = store_sources(store, error);
    for (unsigned i = sources ? sources->len : 0; i-- > 0;)
        if (!*dump_at(sources, i)->digest)
            g_ptr_array_remove_index(sources, i);
    return sources;
}

char *ingest_undo_command(Store *store, int64_t id)
{
    int64_t latest = id;
    g_autoptr(GPtrArray) dumps = ingested_dumps(store, NULL);
    if (dumps && dumps->len > 0)
        latest = dump_at(dumps, dumps->len - 1)->id;
    GString *command = g_string_new(NULL);
    g_string_printf(command, "fairbill ingest --undo %" G_GINT64_FORMAT, id);
    if (latest > id)
        g_string_append_printf(command, "..%" G_GINT64_FORMAT, latest);
    return g_string_free(command, false);
}

/* Leaves only the dumps that are to go. */
static bool choose(Store *store, GPtrArray *dumps, int64_t first, int64_t last, GError **error)
{
    unsigned staying = 0;
    while (staying < dumps->len && dump_at(dumps, staying)->id < first)
        staying++;
    g_ptr_array_remove_range(dumps, 0, staying);
    if (dumps->len == 0 || dump_at(dumps, 0)->id != first)
        return fail(error,
                    "the store has no dump %" G_GINT64_FORMAT
                    "; 'fairbill ingest --list' numbers them",
                    first);
    if (dump_at(dumps, dumps->len - 1)->id <= last)
        return true;
    g_autofree char *command = ingest_undo_command(store, first);
    return fail(error,
                "later dumps were merged with %s, and must come out with it; run '%s', then "
                "ingest or collect those again",
                dump_at(dumps, 0)->name, command);
}

/* A closed month finds its changes by the sources that came after it, so undoing records one. */
static bool take_out(Store *store, const GPtrArray *dumps, int64_t now, GError **error)
{
    g_autofree char *name = g_strdup_printf("undoing of %s%s", dump_at(dumps, 0)->name,
                                            dumps->len > 1 ? " and later dumps" : "");
    char no_digest[] = "";
    Source undoing = {.name = name, .digest = no_digest, .ingested = now, .covers = NO_DAYS};
    for (unsigned i = 0; i < dumps->len; i++) {
        const Source *dump = dump_at(dumps, i);
        if (dump->changed_to && (!undoing.changed_to || dump->changed_from < undoing.changed_from))
            undoing.changed_from = dump->changed_from;
        undoing.changed_to = MAX(undoing.changed_to, dump->changed_to);
    }
    return store_remove_sources(store, dump_at(dumps, 0)->id, &undoing, error);
}

GPtrArray *ingest_undo(Store *store, int64_t first, int64_t last, int64_t now, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    g_autoptr(GPtrArray) dumps = transaction ? ingested_dumps(store, error) : NULL;
    bool is_done = dumps && choose(store, dumps, first, last, error) &&
                   take_out(store, dumps, now, error) && store_commit(transaction, error);
    return is_done ? g_steal_pointer(&dumps) : NULL;
}
