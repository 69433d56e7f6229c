/* format.c - which format a store file has, and bringing it to this program's. */
#include "store/format/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x4642494c }; /* "FBIL" */

bool private_file_create(const char *path, GError **error)
{
    /* O_EXCL, since closing a descriptor of a file in use would drop this process's locks on it. */
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        close(descriptor);
    else if (errno != EEXIST)
        return fail_at(error, path, 0, "cannot create it: %s", g_strerror(errno));
    return true;
}

bool format_read(Store *store, int *version, GError **error)
{
    int64_t application = 0, found = 0, objects = 0;
    /* The count also makes SQLite notice columns that another command has added. */
    if (!sql_number(store, "SELECT count(*) FROM sqlite_master", &objects, error) ||
        !sql_number(store, "PRAGMA application_id", &application, error) ||
        !sql_number(store, "PRAGMA user_version", &found, error))
        return false;
    *version = (int)found;
    if (application == APPLICATION_ID && found > store->format->version)
        return fail_at(
            error, store->path, 0,
            "a newer fairbill wrote this store (format %d, and this one reads up to %d); "
            "upgrade fairbill",
            *version, store->format->version);
    if (application == APPLICATION_ID && found > 0)
        return true;
    if (application || found || objects)
        return fail_at(error, store->path, 0,
                       "this is another program's database, not a fairbill store; move it away");
    return true;
}

/* Through connections of its own, since SQLite copies nothing from one that is writing. */
static int copy_database(const char *from, const char *to)
{
    sqlite3 *source = NULL, *copy = NULL;
    int code = sqlite3_open_v2(from, &source, SQLITE_OPEN_READONLY, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_open_v2(to, &copy, SQLITE_OPEN_READWRITE, NULL);
    if (code == SQLITE_OK) {
        sqlite3_backup *backup = sqlite3_backup_init(copy, "main", source, "main");
        code = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
        sqlite3_backup_finish(backup);
    }
    sqlite3_close(copy);
    sqlite3_close(source);
    return code;
}

/* The backup gets the store's owner and mode, so that it can replace it. Else it stays private. */
static void copy_ownership(const char *from, const char *to)
{
    struct stat store;
    int copy = open(to, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (copy < 0)
        return;
    if (stat(from, &store) == 0 && fchown(copy, store.st_uid, store.st_gid) == 0)
        fchmod(copy, store.st_mode & 0666);
    close(copy);
}

static bool back_up(Store *store, int version, GError **error)
{
    const char *from = sqlite3_db_filename(store->db, "main");
    g_autofree char *path = g_strdup_printf("%s.format-%d", from, version);
    g_autofree char *partial = g_strconcat(path, ".partial", NULL);
    unlink(partial);
    if (!private_file_create(partial, error))
        return false;

    copy_ownership(from, partial);
    int code = copy_database(from, partial);
    if (code == SQLITE_DONE && rename(partial, path) == 0)
        return true;
    const char *cause = code == SQLITE_DONE ? g_strerror(errno) : sqlite3_errstr(code);
    unlink(partial);
    return fail_at(error, path, 0, "cannot back the store up here, so it was not upgraded: %s",
                   cause);
}

static bool run_scripts(Store *store, Scripts scripts, GError **error)
{
    for (; *scripts; scripts++)
        if (!sql_run(store, *scripts, error))
            return false;
    return true;
}

static bool upgrade_from(Store *store, int version, GError **error)
{
    if (!back_up(store, version, error))
        return false;
    for (; version < store->format->version; version++)
        if (!run_scripts(store, store->format->upgrades[version - 1], error))
            return false;
    return true;
}

bool format_prepare(Store *store, GError **error)
{
    int version = 0;
    if (!format_read(store, &version, error))
        return false;
    if (version == store->format->version)
        return schema_is_complete(store) || schema_complete(store, error);

    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, store->format->version);
    /* The version is written first, so that a user who may not write fails before the backup. */
    return sql_run(store, stamp, error) &&
           (version == 0 ? run_scripts(store, store->format->schema, error)
                         : upgrade_from(store, version, error)) &&
           schema_complete(store, error);
}
