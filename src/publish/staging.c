/* staging.c - an edition's files, hidden until all of them are ready. */
#include "publish/staging.h"

#include "fairbill/base/file.h"
#include "fairbill/base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGING_PREFIX ".drawing-"

enum { FILES_PER_MOVER = 32 };

struct Staging {
    const Edition *edition;
    Scratch *folder;
};

/* Lists what fairbill put in the folder, so that nothing else is ever removed from it. */
static const char manifest_name[] = ".published";

static const struct {
    const char *prefix;
    Part part;
} homes[] = {
    {"labs/", PART_LABS},         {"summaries/", PART_SUMMARIES},
    {"overview.", PART_OVERVIEW}, {"comparison.", PART_COMPARISON},
    {"finance.", PART_FINANCE},   {"journal.", PART_FINANCE},
};

unsigned part_of_file(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++)
        if (g_str_has_prefix(name, homes[i].prefix) && !strchr(name + strlen(homes[i].prefix), '/'))
            return homes[i].part;
    return 0;
}

static bool make_sub_folders(const char *folder, unsigned parts, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++) {
        if (!(parts & homes[i].part) || !g_str_has_suffix(homes[i].prefix, "/"))
            continue;
        g_autofree char *path = g_build_filename(folder, homes[i].prefix, NULL);
        if (!folder_make(path, error))
            return false;
    }
    return true;
}

/* Only a command that was killed leaves its folder a day older than this one's. */
static void remove_abandoned(const char *folder, const char *own)
{
    struct stat fresh, other;
    g_autoptr(GDir) entries = stat(own, &fresh) == 0 ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_pattern_match_simple(STAGING_PREFIX "??????", name) && lstat(path, &other) == 0 &&
            other.st_mtime < fresh.st_mtime - SECONDS_PER_DAY)
            scratch_remove(g_steal_pointer(&path));
    }
}

Staging *staging_new(const Edition *edition, GError **error)
{
    if (!folder_make(edition->folder, error))
        return NULL;
    g_autofree char *path = g_build_filename(edition->folder, STAGING_PREFIX "XXXXXX", NULL);
    if (!g_mkdtemp(path))
        return fail_null(error, "cannot write in %s: %s", edition->folder, g_strerror(errno));
    remove_abandoned(edition->folder, path);
    g_autoptr(Staging) staging = g_new(Staging, 1);
    *staging = (Staging){edition, g_steal_pointer(&path)};
    return make_sub_folders(staging->folder, edition->parts, error) ? g_steal_pointer(&staging)
                                                                    : NULL;
}

void staging_free(Staging *staging)
{
    scratch_remove(staging->folder);
    g_free(staging);
}

static bool file_holds(const char *path, Text content)
{
    struct stat status;
    g_autofree char *held = NULL;
    size_t held_length;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (size_t)status.st_size == content.length &&
           g_file_get_contents(path, &held, &held_length, NULL) &&
           texts_equal((Text){held, held_length}, content);
}

/* Replacing a file costs far more than reading it, so one that would not change is not staged.
 * There is no fsync: nobody sees the file yet, and it can always be drawn again. */
bool staging_write(const Staging *staging, const char *name, Text content, GError **error)
{
    g_autofree char *published = g_build_filename(staging->edition->folder, name, NULL);
    if (content.length > 0 && file_holds(published, content))
        return true;
    g_autofree char *path = g_build_filename(staging->folder, name, NULL);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written =
        file && (content.length == 0 || fwrite(content.data, content.length, 1, file) == 1);
    written &= file && fclose(file) == 0;
    return written || fail(error, "cannot write %s: %s", published, g_strerror(errno));
}

static bool move_in(const Staging *staging, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(staging->folder, name, NULL);
    g_autofree char *to = g_build_filename(staging->edition->folder, name, NULL);
    bool in_place = rename(from, to) == 0 || (errno == ENOENT && access(to, F_OK) == 0);
    return in_place || fail(error, "cannot write %s: %s", to, g_strerror(errno));
}

typedef struct {
    const Staging *staging;
    const GPtrArray *files;
    unsigned parts_in_place;
} Moves;

static bool move_one_in(size_t index, void *context, GError **error)
{
    const Moves *moves = context;
    const char *file = moves->files->pdata[index];
    return part_of_file(file) & moves->parts_in_place || move_in(moves->staging, file, error);
}

/* A sub-folder that is not there yet goes in whole. Returns the parts that did. */
static unsigned move_new_folders_in(const Staging *staging)
{
    unsigned moved = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++) {
        g_autofree char *to = g_build_filename(staging->edition->folder, homes[i].prefix, NULL);
        g_autofree char *from = g_build_filename(staging->folder, homes[i].prefix, NULL);
        if (g_str_has_suffix(homes[i].prefix, "/") && access(to, F_OK) != 0 &&
            rename(from, to) == 0)
            moved |= homes[i].part;
    }
    return moved;
}

/* Side by side, since each move may wait for a disk or a file server. */
static bool move_all_in(const Staging *staging, const GPtrArray *files, GError **error)
{
    Moves moves = {staging, files, move_new_folders_in(staging)};
    return make_sub_folders(staging->edition->folder, staging->edition->parts, error) &&
           threads_run(files->len, files->len / FILES_PER_MOVER, move_one_in, &moves, error);
}

/* Removes an earlier file that this edition would have replaced if it still applied, and adds the
 * others to the new manifest. */
static bool retire_earlier(const Edition *edition, GHashTable *fresh, GString *manifest,
                           GError **error)
{
    g_autofree char *path = g_build_filename(edition->folder, manifest_name, NULL);
    g_autofree char *earlier = file_read_text(path, NULL);
    g_auto(GStrv) names = g_strsplit(earlier ? earlier : "", "\n", -1);
    unsigned redone = edition->parts & ~(edition->lab ? LAB_PARTS : 0U);
    for (char **name = names; *name; name++) {
        if (!part_of_file(*name) || g_hash_table_contains(fresh, *name))
            continue;
        g_autofree char *stale = g_build_filename(edition->folder, *name, NULL);
        if (!(part_of_file(*name) & redone))
            g_string_append_printf(manifest, "%s\n", *name);
        else if (unlink(stale) != 0 && errno != ENOENT)
            return fail(error, "cannot remove %s, which is out of date: %s", stale,
                        g_strerror(errno));
    }
    return true;
}

bool staging_commit(const Staging *staging, const GPtrArray *files, GError **error)
{
    const Edition *edition = staging->edition;
    g_autoptr(GHashTable) fresh = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) manifest = g_string_new(NULL);
    for (unsigned i = 0; i < files->len; i++) {
        g_hash_table_add(fresh, files->pdata[i]);
        g_string_append_printf(manifest, "%s\n", (const char *)files->pdata[i]);
    }
    if (!retire_earlier(edition, fresh, manifest, error))
        return false;
    return staging_write(staging, manifest_name, text_of(manifest->str), error) &&
           move_in(staging, manifest_name, error) && move_all_in(staging, files, error);
}
