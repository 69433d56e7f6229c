/* compare.c - fairbill compare: the same usage under two policies, each with its own shares. */
#include "cli/command.h"

#include "fairbill/base/file.h"
#include "fairbill/finance/finance.h"
#include "fairbill/publish/site_renderer.h"
#include "fairbill/report/comparison.h"
#include "fairbill/report/usage_table.h"

static const char *const SHARES_OPTIONS[SIDES] = {"old-shares", "new-shares"};

typedef struct {
    Books *books;
    Coverage *coverage;
    ComparisonQuery query;
    ShareSettings given[SIDES]; /* by those options */
} Request;

static void request_clear(Request *request)
{
    coverage_free(request->coverage);
    g_clear_pointer(&request->given[OLD].trees, g_array_unref);
    g_clear_pointer(&request->given[NEW].trees, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool read_side(Invocation *call, Request *request, int side, GError **error)
{
    request->query.sides[side].policy = cli_policy(call, cli_arguments(call)[side], error);
    DatedFile file = {DAY_EARLIEST, cli_value(call, SHARES_OPTIONS[side])};
    if (file.path) {
        ShareSettings *given = &request->given[side];
        given->source = SHARES_TREE;
        given->trees = g_array_new(false, false, sizeof(DatedFile));
        g_array_append_val(given->trees, file);
        request->query.sides[side].shares = given;
    }
    return request->query.sides[side].policy != NULL;
}

static bool read_request(Invocation *call, Request *request, GError **error)
{
    Period period;
    if (!grouping_parse(cli_value(call, "by"), USAGE_KEYS, &request->query.grouping, error) ||
        !cli_period(call, &period, error) || !read_side(call, request, OLD, error) ||
        !read_side(call, request, NEW, error))
        return false;
    request->books = cli_books(call, error);
    request->coverage = request->books ? books_coverage(request->books, period, error) : NULL;
    request->query.coverage = request->coverage;
    return request->coverage != NULL;
}

static bool write_pdf(const Request *request, const Comparison *comparison, const char *path,
                      GError **error)
{
    Books *books = request->books;
    store_release(books->store);

    g_autoptr(Document) document = comparison_document(
        comparison, &(ReportScope){.site = books->site, .coverage = request->coverage});
    g_autoptr(Renderer) renderer = site_renderer(books->site, error);
    g_autoptr(GBytes) pdf = renderer ? renderer_pdf(renderer, document, error) : NULL;
    return pdf && file_write(path, text_of_bytes(pdf), error);
}

static bool run_compare(Invocation *call, GError **error)
{
    const char *pdf = cli_value(call, "pdf");
    g_auto(Request) request = {.query.for_report = pdf != NULL};
    if (!read_request(call, &request, error))
        return false;
    g_autoptr(Comparison) comparison = books_compare(request.books, &request.query, error);
    if (!comparison || (pdf && !write_pdf(&request, comparison, pdf, error)))
        return false;

    Period period = request.coverage->period;
    g_autoptr(Table) table = compared_table(comparison);
    cli_say(call, "%s, under %s (old) and %s (new)\n", period_words(period).text,
            comparison->names[OLD], comparison->names[NEW]);
    cli_print_table(call, table);
    if (comparison->rows_have_shares)
        cli_say(call, "\nRatio is usage over share: the lower, the better a lab's priority. Its "
                      "change is by weights plus by shares.");
    if (comparison_rows_have_money(comparison))
        cli_say(call,
                "%sCharges are for usage, after deductions but before prepaid awards, at the "
                "site's prices on both "
                "sides.",
                comparison->rows_have_shares ? "" : "\n");
    return cli_warn_if_closed(request.books, period, cli_arguments(call)[OLD], error) &&
           cli_warn_of_coverage(request.books, request.coverage, error);
}

const Command compare_command = {
    .name = "compare",
    .summary = "Show what a change of weights or shares would do",
    .arguments = "OLD NEW",
    .least_arguments = 2,
    .most_arguments = 2,
    .traits = TAKES_KEYS | TAKES_PERIOD | TAKES_TABLE,
    .options =
        (const Option[]){
            {"old-shares", "FILE", "shares for the old side: sshare or sacctmgr output, or a CSV"},
            {"new-shares", "FILE", "the same for the new side"},
            {"pdf", "FILE", "also write the comparison report"},
            {0},
        },
    .details = "OLD and NEW are policies, such as fp64, max-category or a proposed slurm.conf. "
               "Each side has the shares that go with its policy, unless a file is given. Each "
               "lab's change in usage over share is split into what the new weights do and what "
               "the new shares add. Where the site has a price, rows of labs or departments have "
               "their charges on both sides.",
    .example =
        "fairbill compare fp64 max-category --period 2026-10\n"
        "fairbill compare slurm.conf proposed.conf --new-shares rebased.csv --pdf change.pdf",
    .run = run_compare,
};
