/* reporting.c - what `report` and `run` share: from options to a folder of reports. */
#include "cli/steps/reporting.h"

#include "fairbill/finance/closing.h"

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

static bool find_what_if(Invocation *call, ReportRequest *request, GError **error)
{
    if (!request->policy)
        return true;
    Books *books = cli_books(call, error);
    g_autoptr(Closing) closing = NULL;
    if (!books || !books_closing(books, request->period, &closing, error))
        return false;
    store_release(books->store);
    request->what_if = closing_is_what_if(books->site, closing, request->policy);
    return true;
}

static const char *default_folder(const Site *site, const ReportRequest *request)
{
    g_autoptr(GString) folder = g_string_new(request->what_if ? "what-if/" : "reports/");
    g_string_append(folder, period_name(request->period).text);
    if (request->what_if) {
        g_autofree char *policy = g_path_get_basename(request->policy);
        g_autofree char *name = text_file_name(policy);
        g_string_append_printf(folder, "-%s", name);
    }
    return site_path(site, folder->str);
}

bool cli_report_request(Invocation *call, const Period *period, ReportRequest *request,
                        GError **error)
{
    const char *only = cli_value(call, "only");
    *request = (ReportRequest){.policy = cli_value(call, "policy"),
                               .parts = PART_REPORTS,
                               .html = cli_flag(call, "html"),
                               .folder = cli_value(call, "out"),
                               .lab = cli_value(call, "lab"),
                               .insist = only != NULL,
                               .on_left_out = warn_left_out};
    if (only && !parse_parts(only, &request->parts, error))
        return false;
    if (request->lab)
        request->parts = (only ? request->parts : 0) | PART_LABS;
    const Site *site = cli_site(call, error);
    if (period)
        request->period = *period;
    if (!site || (!period && !cli_period(call, &request->period, error)) ||
        !find_what_if(call, request, error))
        return false;
    if (!request->folder)
        request->folder = default_folder(site, request);
    return true;
}
