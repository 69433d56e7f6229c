/* handle.h - what an open store holds. */
#pragma once

#include "store/sql.h"

typedef struct Format Format;
typedef struct Lexicon Lexicon;

struct Store {
    char *path;
    StoreBasis basis;
    const Format *format;
    sqlite3 *file;     /* NULL until there is one */
    sqlite3 *blank;    /* empty tables in memory, read while the file has none */
    sqlite3 *db;       /* whichever is being read or changed; NULL once released */
    sqlite3_stmt *pin; /* left on its first row, which keeps the read lock */
    bool changing;     /* inside a transaction */
    bool impatient;    /* gives up at once where it would have to wait */
    void (*on_wait)(void);
    Lexicon *lexicon;
};

/* As store_open, for a program that writes the given format. */
Store *store_open_as(const char *path, const Format *format, const StoreBasis *basis,
                     void (*on_wait)(void), GError **error);

/* A second connection to the state that is being read, for another thread to scan. NULL where there
 * can be none, as inside a transaction. It is closed before the store is released. */
Store *store_twin(Store *store);
void store_twin_close(Store *twin);

/* An empty file that only its owner may use, unless there is one already. */
bool private_file_create(const char *path, GError **error);

/* Makes a change that nothing depends on, without leaving the state being read. It is dropped
 * where the file is read-only, full or in use. Only as a part of a transaction can it fail. */
typedef bool (*StoreChange)(Store *store, void *context, GError **error);
bool store_try_change(Store *store, StoreChange change, void *context, GError **error);
