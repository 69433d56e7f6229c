/* main.c - runs one command, and turns its result into an exit status. */
#include "cli/invocation.h"
#include "cli/steps/fallbacks.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

static bool run(char **words, GError **error)
{
    g_autoptr(Invocation) call = invocation_parse(words, error);
    if (!call)
        return false;
    if (cli_flag(call, "version"))
        puts("fairbill " PACKAGE_VERSION);
    else if (cli_flag(call, "help"))
        print_help(call->command);
    else if (!call->command)
        return fail_as(error, ERROR_USAGE, "name a command; 'fairbill --help' lists them");
    else if (!call->command->run(call, error))
        return false;
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail(error, "cannot write the output: %s", g_strerror(errno));
    cli_list_fallbacks(call);
    return true;
}

/* The tarball carries fonts, and time zones for a machine that has none. */
static void use_bundled_files(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (!program)
        return;
    g_autofree char *share = g_canonicalize_filename("../../share/fairbill", program);
    g_autofree char *fonts = g_build_filename(share, "fonts.conf", NULL);
    if (!g_file_test(fonts, G_FILE_TEST_EXISTS))
        return;
    g_setenv("FONTCONFIG_FILE", fonts, true);
    g_setenv("XDG_CACHE_HOME", share, true); /* fonts.conf cannot name a cache beside itself */
    g_autofree char *zones = g_build_filename(share, "zoneinfo", NULL);
    const char *system_zones = "/usr/share/zoneinfo";
    g_setenv("TZDIR", g_file_test(system_zones, G_FILE_TEST_IS_DIR) ? system_zones : zones, false);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    umask(S_IRWXG | S_IRWXO); /* usage by person is private */
    signal(SIGXFSZ, SIG_IGN); /* a size limit is then an error like a full disk */
    use_bundled_files();
    g_autoptr(GError) error = NULL;
    if (run(argv + 1, &error))
        return 0;
    cli_warn("%s", error->message);
    return error->domain == FAIRBILL_ERROR ? error->code : ERROR_FAILED;
}
