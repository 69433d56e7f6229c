/* known_leaks.c - what LeakSanitizer is to pass over. Only sanitized builds link it. */
#include <cairo.h>
#include <dlfcn.h>
#include <fontconfig/fontconfig.h>
#include <glib.h>
#include <sanitizer/lsan_interface.h>
#include <stdbool.h>
#include <stdlib.h>

enum { PAUSE_MICROSECONDS = 10000, MOST_PAUSES = 3000 };

static char *thread_name(const char *id)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%s/comm", id);
    char *name = NULL;
    return g_file_get_contents(path, &name, NULL, NULL) ? name : g_strdup("");
}

/* Until a thread has named itself, it has the name of the first. */
static bool pango_has_a_thread(void)
{
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    g_autofree char *first = threads ? thread_name(g_dir_read_name(threads)) : NULL;
    for (const char *id; first && (id = g_dir_read_name(threads));) {
        g_autofree char *name = thread_name(id);
        if (g_str_has_prefix(name, "[pango]") || g_str_equal(name, first))
            return true;
    }
    return false;
}

/* Fontconfig holds its data by offsets, which LeakSanitizer cannot follow. So whatever a thread of
 * pango's is still sorting at the exit would look lost. */
static void await_pango(void)
{
    for (int pauses = 0; pauses < MOST_PAUSES && pango_has_a_thread(); pauses++)
        g_usleep(PAUSE_MICROSECONDS);
}

/* So would the settings, which are kept to the end. Pango's call to load them comes here first. */
FcBool FcInit(void)
{
    atexit(await_pango);
    FcBool (*load)(void);
    *(void **)&load = dlsym(RTLD_NEXT, "FcInit");
    __lsan_disable();
    FcBool loaded = load();
    __lsan_enable();
    return loaded;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker fixes these names */

void __real_cairo_surface_finish(cairo_surface_t *surface);
void __wrap_cairo_surface_finish(cairo_surface_t *surface);

/* Cairo 1.16 loses an array as it finishes some PDFs. A suppression would cover all cairo. */
void __wrap_cairo_surface_finish(cairo_surface_t *surface)
{
    __lsan_disable();
    __real_cairo_surface_finish(surface);
    __lsan_enable();
}

/* NOLINTEND(bugprone-reserved-identifier) */
