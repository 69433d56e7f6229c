/* handle.h - the inside of an open store, and what store.c offers the rest of this module. */
#pragma once

#include "store/sql.h"

typedef struct StoreFormat StoreFormat;
typedef struct Lookups Lookups;

struct Store {
    char *path;
    StoreBasis basis;
    const StoreFormat *format;
    sqlite3 *file;     /* NULL until there is one */
    sqlite3 *blank;    /* empty tables in memory, read while the file has none */
    sqlite3 *db;       /* whichever is being read or changed; NULL once released */
    sqlite3_stmt *pin; /* left on its first row, which keeps the read lock */
    bool changing;     /* inside a transaction */
    bool impatient;    /* gives up at once where it would have to wait */
    void (*on_wait)(void);
    Lookups *lookups;
};

/* As store_open, for a program that writes the given format. */
Store *store_open_as(const char *path, const StoreFormat *format, const StoreBasis *basis,
                     void (*on_wait)(void), GError **error);

/* Takes a read lock that lasts until store_release, unless the store is held already. A file that
 * is not there yet is not created: it reads as empty tables. */
bool store_hold(Store *store, GError **error);
/* store_hold, then sql_prepare. */
Query *store_query(Store *store, const char *sql, GError **error);

/* Makes a change that nothing depends on, without leaving the state being read. It is dropped
 * where the file is read-only, full or in use. Only as a part of a transaction can it fail. The
 * store must be held. */
typedef bool (*StoreChange)(Store *store, void *context, GError **error);
bool store_try_change(Store *store, StoreChange change, void *context, GError **error);
