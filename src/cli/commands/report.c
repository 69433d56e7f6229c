/* report.c - fairbill report: a period's statements and reports. */
#include "cli/steps/fallbacks.h"
#include "cli/steps/reporting.h"
#include "fairbill/base/words.h"

static void say_what_was_written(const Invocation *call, const ReportRequest *request,
                                 const GPtrArray *files)
{
    g_autoptr(GPtrArray) things = g_ptr_array_new();
    int64_t statements = 0;
    for (unsigned i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (request->lab || !g_str_has_prefix(file, "labs/"))
            g_ptr_array_add(things, (void *)file);
        else
            statements += g_str_has_suffix(file, ".pdf");
    }
    Words labs = words_count(statements, "statement (labs/)", "statements (labs/)");
    if (statements > 0 || things->len == 0)
        g_ptr_array_insert(things, 0, labs.text);
    g_autofree char *list =
        words_list((const char *const *)things->pdata, things->len, things->len);
    cli_say(call, "Wrote %s to %s", list, request->folder);
}

static bool report(Invocation *call, GError **error)
{
    ReportRequest request;
    if (!cli_report_request(call, NULL, &request, error))
        return false;
    Books *books = cli_books(call, error);
    g_autoptr(Coverage) coverage = books ? books_coverage(books, request.period, error) : NULL;
    if (!coverage || !cli_warn_of_coverage(books, coverage, error))
        return false;
    request.coverage = coverage;
    request.fallbacks = cli_known_fallbacks(call);
    g_autoptr(GPtrArray) files = publish(books, &request, error);
    if (files)
        say_what_was_written(call, &request, files);
    return files != NULL;
}

const Command report_command = {
    .name = "report",
    .summary = "Draw each lab's statement, the overview and the other reports",
    .traits = TAKES_PERIOD | TAKES_POLICY | WRITES_SITE,
    .options = (const Option[]){REPORTING_OPTIONS,
                                {"lab", "ACCOUNT", "draw just this lab's statement"},
                                {0}},
    .details =
        "Writes labs/LAB.pdf and labs/LAB.csv for every lab, and overview.pdf. A site with two "
        "policies to compare also gets comparison.pdf, and one with contributions or a "
        "currency gets the finance files. A closed month gives the files that it was closed "
        "with. Under a --policy other than the period's own, every file is labelled a what-if, and "
        "never replaces a real report. Nothing is written unless everything can be.",
    .example = "fairbill report --period 2026-10\n"
               "fairbill report --period 2026-10 --lab lab_ml --policy fp64 --out what-if",
    .run = report,
};
