/* store.c - opening the store, holding one state of it, and transactions. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/format/format.h"
#include "store/handle.h"
#include "store/lookups.h"
#include "store/runs/table.h"

enum {
    PAUSE_MS = 10,
    PAUSES_BEFORE_NOTICE = 500 / PAUSE_MS,
    MOST_PAUSES = 3600 * 1000 / PAUSE_MS,
};

struct Transaction {
    Store *store; /* NULL once committed */
};

static int keep_waiting(void *context, int pauses)
{
    Store *store = context;
    if (store->impatient || pauses >= MOST_PAUSES)
        return false;
    if (pauses == PAUSES_BEFORE_NOTICE && store->on_wait) {
        store->on_wait();
        store->on_wait = NULL;
    }
    g_usleep(PAUSE_MS * 1000);
    return true;
}

static bool connect_to(Store *store, const char *path, sqlite3 **db, GError **error)
{
    /* SQLite falls back on reading where it may not write. */
    int code = sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = runs_register(*db);
    if (code != SQLITE_OK) {
        sqlite3_close(g_steal_pointer(db));
        return sql_fail(store, code, error);
    }
    sqlite3_busy_handler(*db, keep_waiting, store);
    sqlite3_db_config(*db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return true;
}

static bool open_file(Store *store, GError **error)
{
    /* Absolute, so that SQLite takes no folder's name for a URI. */
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *path = g_path_is_absolute(store->path)
                                ? g_strdup(store->path)
                                : g_build_filename(folder, store->path, NULL);
    return store->file || connect_to(store, path, &store->file, error);
}

static bool read_blank(Store *store, GError **error)
{
    bool is_new = !store->blank;
    if (is_new && !connect_to(store, ":memory:", &store->blank, error))
        return false;
    store->db = store->blank;
    return !is_new ||
           (format_prepare(store, error) && sql_run(store, "PRAGMA query_only = 1", error));
}

/* An open statement, unlike BEGIN, keeps its lock across store_try_change. */
static bool pin_file(Store *store, GError **error)
{
    store->db = store->file;
    int code =
        sqlite3_prepare_v2(store->db, "SELECT count(*) FROM sqlite_master", -1, &store->pin, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_step(store->pin);
    return code == SQLITE_ROW || sql_fail(store, code, error);
}

/* After a write fails, SQLite puts the file right only at the next read. Until then a full disk
 * stays full, and those who may only read are shut out. If another command has the lock, its
 * read does this. */
static void read_journal_back(Store *store)
{
    bool was_impatient = store->impatient;
    store->impatient = true;
    sqlite3_exec(store->file, "PRAGMA user_version", NULL, NULL, NULL);
    store->impatient = was_impatient;
}

static bool upgrade(Store *store, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction || !store_commit(transaction, error)) {
        error_add_advice(error,
                         "An older fairbill wrote this store. To upgrade it, run any command "
                         "as its owner, with three times its size free beside it.");
        return false;
    }
    /* Gives back the room of tables that were rewritten. If it cannot, later dumps fill it. A
     * command that only waited for another's upgrade has changed no rows. */
    if (sqlite3_total_changes(store->file) > 0)
        sqlite3_exec(store->file, "VACUUM", NULL, NULL, NULL);
    return true;
}

static bool is_missing(const Store *store)
{
    return !store->file && access(store->path, F_OK) != 0 && errno == ENOENT;
}

/* `version` is 0 for a file with nothing in it, which is then let go. */
static bool read_file(Store *store, int *version, GError **error)
{
    *version = 0;
    if (is_missing(store))
        return true;
    if (!open_file(store, error) || !pin_file(store, error) || !format_read(store, version, error))
        return false;
    if (*version == 0)
        store_release(store);
    else if (*version < store->format->version)
        return upgrade(store, error) && read_file(store, version, error);
    return true;
}

bool store_hold(Store *store, GError **error)
{
    int version = 0;
    if (!store->db && !(read_file(store, &version, error) && (version || read_blank(store, error))))
        store_release(store);
    return store->db != NULL;
}

Query *store_query(Store *store, const char *sql, GError **error)
{
    return store_hold(store, error) ? sql_prepare(store, sql, error) : NULL;
}

void store_release(Store *store)
{
    if (store->changing)
        return;
    sqlite3_finalize(g_steal_pointer(&store->pin));
    store->db = NULL;
    lookups_expire(store->lookups);
}

Store *store_open_as(const char *path, const StoreFormat *format, const StoreBasis *basis,
                     void (*on_wait)(void), GError **error)
{
    g_autoptr(Store) store = g_new(Store, 1);
    *store = (Store){.path = g_strdup(path), .basis = *basis, .format = format, .on_wait = on_wait};
    store->lookups = lookups_new(&store->basis);
    int version = 0;
    if (!read_file(store, &version, error))
        return NULL;
    store_release(store);
    return g_steal_pointer(&store);
}

Store *store_open(const char *path, const StoreBasis *basis, void (*on_wait)(void), GError **error)
{
    return store_open_as(path, &current_format, basis, on_wait, error);
}

void store_close(Store *store)
{
    if (!store)
        return;
    sqlite3_finalize(store->pin);
    sqlite3_close_v2(store->file);
    sqlite3_close_v2(store->blank);
    lookups_free(store->lookups);
    g_free(store->path);
    g_free(store);
}

const char *store_path(const Store *store)
{
    return store->path;
}

const Zone *store_zone(const Store *store)
{
    return store->basis.zone;
}

Transaction *store_begin(Store *store, GError **error)
{
    g_assert(!store->changing);
    /* Two commands that each kept a read lock while asking to write would wait on each other. */
    store_release(store);
    if (!private_file_create(store->path, error) || !open_file(store, error))
        return NULL;

    store->db = store->file;
    store->changing = true;
    g_autoptr(Transaction) transaction = g_new(Transaction, 1);
    transaction->store = store;
    if (!sql_run(store, "PRAGMA page_size = 32768; BEGIN IMMEDIATE", error) ||
        !format_prepare(store, error))
        return NULL;
    return g_steal_pointer(&transaction);
}

bool store_commit(Transaction *transaction, GError **error)
{
    Store *store = transaction->store;
    if (!sql_run(store, "COMMIT", error))
        return false;
    transaction->store = NULL;
    store->changing = false;
    store_release(store);
    return true;
}

static void roll_back(Store *store)
{
    /* Where this fails, SQLite has rolled back already, or left the journal for the next read. */
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    read_journal_back(store);
}

void transaction_free(Transaction *transaction)
{
    Store *store = transaction ? transaction->store : NULL;
    if (store) {
        roll_back(store);
        store->changing = false;
        store_release(store);
        lookups_forget(store->lookups);
    }
    g_free(transaction);
}

/* As under `ulimit -f`. A write past the limit fails, and so does the one to take it back. */
static bool exceeds_size_limit(const char *path)
{
    struct rlimit limit;
    struct stat file;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && stat(path, &file) == 0 &&
           (rlim_t)file.st_size > limit.rlim_cur;
}

bool store_try_change(Store *store, StoreChange change, void *context, GError **error)
{
    if (store->changing)
        return change(store, context, error);
    if (exceeds_size_limit(store->path))
        return true;
    store->impatient = true;
    if (!sql_run(store, "BEGIN IMMEDIATE", NULL) || !change(store, context, NULL) ||
        !sql_run(store, "COMMIT", NULL))
        roll_back(store);
    store->impatient = false;
    return true;
}
