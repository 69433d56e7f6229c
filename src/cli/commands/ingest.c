/* ingest.c - fairbill ingest: sacct dumps into the store, and out again. */
#include "cli/steps/ingesting.h"
#include "fairbill/ingest/undo.h"

static const Column columns[] = {
    {"number", "Number", .type = COLUMN_COUNT}, {"ingested", "Ingested", .type = COLUMN_DATE},
    {"runs", "Runs", .type = COLUMN_COUNT},     {"covers", "Covers", .type = COLUMN_TEXT},
    {"dump", "Dump", .type = COLUMN_TEXT},
};

static void print_dumps(const Invocation *call, const GPtrArray *dumps, const Zone *zone)
{
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    for (unsigned i = 0; i < dumps->len; i++) {
        const Source *dump = dumps->pdata[i];
        table_add_count(table, dump->id);
        table_add_date(table, zone_day(zone, dump->ingested));
        table_add_count(table, dump->runs);
        table_add_text(table, period_name(dump->covers).text);
        table_add_text(table, dump->name);
    }
    cli_print_table(call, table);
}

static bool list(const Invocation *call, const Books *books, GError **error)
{
    g_autoptr(GPtrArray) dumps = ingested_dumps(books->store, error);
    if (dumps)
        print_dumps(call, dumps, books->site->zone);
    return dumps != NULL;
}

/* "7" or "7..9", with or without the commas that the list has in large numbers. */
static bool read_numbers(const char *text, int64_t *first, int64_t *last, GError **error)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, ",", "", 0);
    g_auto(GStrv) ends = g_strsplit(plain->str, "..", 2);
    return (ends[0] && integer_parse(ends[0], 1, INT64_MAX, first, NULL) &&
            integer_parse(ends[1] ? ends[1] : ends[0], *first, INT64_MAX, last, NULL)) ||
           fail_as(error, ERROR_USAGE,
                   "--undo takes a number from 'fairbill ingest --list', or a range such as 7..9, "
                   "not '%s'",
                   text);
}

static bool undo(const Invocation *call, const Books *books, GError **error)
{
    int64_t first = 0, last = 0;
    if (!read_numbers(cli_value(call, "undo"), &first, &last, error))
        return false;
    g_autoptr(GPtrArray) dumps = ingest_undo(books->store, first, last, cli_now(), error);
    if (!dumps)
        return false;
    cli_say(call, "Taken out of the store:\n");
    print_dumps(call, dumps, books->site->zone);
    return true;
}

static bool run(Invocation *call, GError **error)
{
    const char *const *paths = cli_arguments(call);
    if ((*paths != NULL) + cli_flag(call, "list") + cli_flag(call, "undo") != 1)
        return fail_as(
            error, ERROR_USAGE,
            "ingest needs FILE..., or --list or --undo alone; see 'fairbill ingest --help'");
    if (*paths && cli_format(call) != FORMAT_TABLE)
        return fail_as(error, ERROR_USAGE, "--format goes with --list or --undo");
    if (*paths)
        return cli_ingest(call, paths, false, error);
    const char *const need_files[] = {"columns", "dump-timezone", "covers"};
    for (size_t i = 0; i < G_N_ELEMENTS(need_files); i++)
        if (cli_flag(call, need_files[i]))
            return fail_as(error, ERROR_USAGE, "--%s goes with FILE...", need_files[i]);
    const Books *books = cli_books(call, error);
    return books && (cli_flag(call, "list") ? list : undo)(call, books, error);
}

static const Option options[] = {
    {"columns", "A,B,...", "the columns of a dump with no header, or 'xdmod'"},
    {"dump-timezone", "ZONE", "the zone of the dump's times, if not the site's"},
    {"covers", "PERIOD", "the days that the dump holds every job of"},
    {"list", NULL, "show the dumps that are stored, with their numbers"},
    {"undo", "NUMBER", "take the latest dump out again; A..B takes out the latest few"},
    {0},
};

const Command ingest_command = {
    .name = "ingest",
    .summary = "Store the jobs in sacct dumps",
    .arguments = "[FILE...]",
    .most_arguments = ANY_NUMBER,
    .traits = TAKES_TABLE | MENDS_STORE | WRITES_SITE,
    .options = options,
    .details = "A dump may be plain or gzipped, and '-' is standard input. Each is stored whole or "
               "not at all. Dumps may overlap, repeat and come in any order: a run counts once.",
    .example = "fairbill ingest dumps/2026-10.txt.gz\n"
               "fairbill ingest --covers 2026-10 --dump-timezone UTC october.txt\n"
               "fairbill ingest --undo 7",
    .run = run,
};
