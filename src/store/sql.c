/* sql.c - statements on the store, and SQLite's failures in plain words. */
#include "store/sql.h"

#include "store/handle.h"

struct Query {
    Store *store;
    sqlite3_stmt *handle;
    int bound;
    int status; /* SQLITE_OK until it is stepped or fails */
};

static const struct {
    int code;
    const char *advice;
} advice[] = {
    {SQLITE_BUSY, "another command has held it for an hour; try again when that one has ended"},
    {SQLITE_FULL, "nothing was changed; free some space on its disk, and try again"},
    {SQLITE_IOERR, "nothing was changed; check the disk and its quota, and try again"},
    {SQLITE_READONLY, "run this as a user who may write to the file and its folder"},
    {SQLITE_CANTOPEN, "run this as a user who may use the file and its folder"},
    {SQLITE_CORRUPT, "restore it from a backup, or move it away and ingest the dumps again"},
    {SQLITE_NOTADB, "it is not a fairbill store; move it away, or restore it from a backup"},
};

bool sql_fail(Store *store, int code, GError **error)
{
    bool has_detail = store->db && sqlite3_errcode(store->db) == code;
    const char *cause = has_detail ? sqlite3_errmsg(store->db) : sqlite3_errstr(code);
    for (size_t i = 0; i < G_N_ELEMENTS(advice); i++)
        if (advice[i].code == code)
            return fail_at(error, store->path, 0, "%s; %s", cause, advice[i].advice);
    return fail_at(error, store->path, 0, "%s", cause);
}

Query *sql_prepare(Store *store, const char *sql, GError **error)
{
    g_assert(store->db);
    sqlite3_stmt *handle = NULL;
    int code = sqlite3_prepare_v2(store->db, sql, -1, &handle, NULL);
    if (code != SQLITE_OK) {
        sql_fail(store, code, error);
        return NULL;
    }
    Query *statement = g_new(Query, 1);
    *statement = (Query){.store = store, .handle = handle};
    return statement;
}

void sql_free(Query *statement)
{
    if (statement)
        sqlite3_finalize(statement->handle);
    g_free(statement);
}

static void note_binding(Query *statement, int code)
{
    if (code != SQLITE_OK)
        statement->status = code;
}

void sql_bind_int(Query *statement, int64_t value)
{
    note_binding(statement, sqlite3_bind_int64(statement->handle, ++statement->bound, value));
}

void sql_bind_slice(Query *statement, Text text)
{
    note_binding(statement, sqlite3_bind_text64(statement->handle, ++statement->bound, text.data,
                                                text.length, SQLITE_TRANSIENT, SQLITE_UTF8));
}

void sql_bind_text(Query *statement, const char *text)
{
    sql_bind_slice(statement, text ? text_of(text) : (Text){0});
}

void sql_bind_blob(Query *statement, const void *data, size_t length)
{
    note_binding(statement, sqlite3_bind_blob64(statement->handle, ++statement->bound, data, length,
                                                SQLITE_TRANSIENT));
}

void sql_bind_pointer(Query *statement, void *pointer, const char *type)
{
    note_binding(statement,
                 sqlite3_bind_pointer(statement->handle, ++statement->bound, pointer, type, NULL));
}

bool sql_row(Query *statement)
{
    if (statement->status == SQLITE_OK || statement->status == SQLITE_ROW)
        statement->status = sqlite3_step(statement->handle);
    return statement->status == SQLITE_ROW;
}

bool sql_finish(Query *statement, GError **error)
{
    if (statement->status == SQLITE_OK)
        sql_row(statement);
    bool ok = statement->status == SQLITE_ROW || statement->status == SQLITE_DONE ||
              sql_fail(statement->store, statement->status, error);
    sqlite3_reset(statement->handle);
    statement->bound = 0;
    statement->status = SQLITE_OK;
    return ok;
}

int64_t sql_int(Query *statement, int column)
{
    return sqlite3_column_int64(statement->handle, column);
}

const char *sql_text(Query *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement->handle, column);
    return text ? text : "";
}

Text sql_blob(Query *statement, int column)
{
    const char *data = sqlite3_column_blob(statement->handle, column);
    return (Text){data ? data : "", (size_t)sqlite3_column_bytes(statement->handle, column)};
}

bool sql_is_null(Query *statement, int column)
{
    return sqlite3_column_type(statement->handle, column) == SQLITE_NULL;
}

bool sql_run(Store *store, const char *script, GError **error)
{
    g_assert(store->db);
    int code = sqlite3_exec(store->db, script, NULL, NULL, NULL);
    return code == SQLITE_OK || sql_fail(store, code, error);
}

bool sql_number(Store *store, const char *sql, int64_t *number, GError **error)
{
    g_autoptr(Query) query = sql_prepare(store, sql, error);
    if (!query)
        return false;
    *number = sql_row(query) ? sql_int(query, 0) : 0;
    return sql_finish(query, error);
}

int64_t sql_last_id(Store *store)
{
    return sqlite3_last_insert_rowid(store->db);
}
