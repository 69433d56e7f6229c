/* sql.h - statements on the store, for the files of this module.
 *
 *     g_autoptr(Query) query = sql_prepare(store, "SELECT name FROM t WHERE id > ?", error);
 *     if (!query)
 *         return false;
 *     sql_bind_int(query, 7);
 *     while (sql_row(query))
 *         use(sql_text(query, 0));
 *     return sql_finish(query, error);
 *
 * Nothing here opens the file: the store must be held, by store_hold or store_begin. Writes go
 * between store_begin and store_commit. No statement is kept across either, or across
 * store_release. */
#pragma once

#include <sqlite3.h>

#include "fairbill/store/store.h"

typedef struct Query Query;
Query *sql_prepare(Store *store, const char *sql, GError **error);
void sql_free(Query *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, sql_free)

/* Each call binds the next parameter. Text and blobs are copied; a NULL pointer binds NULL. */
void sql_bind_int(Query *statement, int64_t value);
void sql_bind_text(Query *statement, const char *text);
void sql_bind_blob(Query *statement, const void *data, size_t length);
void sql_bind_slice(Query *statement, Text text);
/* For sqlite3_value_pointer; `type` is static. */
void sql_bind_pointer(Query *statement, void *pointer, const char *type);

/* Steps to the next row. False at the end, and after a failure, which sql_finish reports. */
bool sql_row(Query *statement);
/* Runs the statement if it has not been stepped, then readies it to be bound again. */
bool sql_finish(Query *statement, GError **error);

/* Columns count from 0. Text and blobs last until the next step; NULL reads as 0 or "". */
int64_t sql_int(Query *statement, int column);
const char *sql_text(Query *statement, int column);
Text sql_blob(Query *statement, int column);
bool sql_is_null(Query *statement, int column);

/* Any number of statements with no parameters. */
bool sql_run(Store *store, const char *script, GError **error);
/* The first column of the first row; 0 where there is none. */
bool sql_number(Store *store, const char *sql, int64_t *number, GError **error);
/* The rowid of the last insert. */
int64_t sql_last_id(Store *store);

/* Sets the error for a result code of SQLite: the file, the cause and what to do. Always false. */
bool sql_fail(Store *store, int code, GError **error);
