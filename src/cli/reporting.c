/* reporting.c - what `report` and `run` share: from options to a folder of reports. */
#include "cli/reporting.h"

static const char *const part_names[] = {"labs", "overview", "comparison", "finance", NULL};
static const Part parts_named[] = {PART_LABS, PART_OVERVIEW, PART_COMPARISON, PART_FINANCE};

static bool add_part(const char *name, unsigned *parts, GError **error)
{
    for (size_t i = 0; part_names[i]; i++)
        if (g_ascii_strcasecmp(name, part_names[i]) == 0) {
            *parts |= parts_named[i];
            return true;
        }
    g_autofree char *suggestion = text_suggestion(name, part_names);
    return fail_as(error, ERROR_USAGE,
                   "--only takes any of labs, overview, comparison and finance, not '%s'%s", name,
                   suggestion);
}

static bool parse_parts(const char *text, unsigned *parts, GError **error)
{
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    *parts = 0;
    for (char **name = names; *name; name++)
        if (!add_part(g_strstrip(*name), parts, error))
            return false;
    return true;
}

static void warn_left_out(const char *why)
{
    cli_warn("%s", why);
}

bool cli_edition(Invocation *call, Edition *edition, GError **error)
{
    const char *only = cli_value(call, "only");
    *edition = (Edition){.policy = cli_value(call, "policy"),
                         .parts = PART_REPORTS,
                         .folder = cli_value(call, "out"),
                         .insist = only != NULL,
                         .on_left_out = warn_left_out};
    if (only && !parse_parts(only, &edition->parts, error))
        return false;
    const Site *site = cli_site(call, error);
    if (!site || !cli_period(call, &edition->period, error))
        return false;
    if (!edition->folder) {
        g_autofree char *folder =
            g_build_filename("reports", period_name(edition->period).text, NULL);
        edition->folder = site_path(site, folder);
    }
    return true;
}
