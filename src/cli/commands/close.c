/* close.c - `fairbill close`: freeze a month, reopen one, or list what was closed. */
#include "cli/command.h"
#include "fairbill/publish/closing.h"

static const Column columns[] = {
    {"month", "Month", .type = COLUMN_TEXT},       {"state", "State", .type = COLUMN_TEXT},
    {"policy", "Policy", .type = COLUMN_TEXT},     {"closed", "Closed", .type = COLUMN_DATE},
    {"closed_by", "By", .type = COLUMN_TEXT},      {"reopened", "Reopened", .type = COLUMN_DATE},
    {"reopened_by", "By", .type = COLUMN_TEXT},    {"reason", "Reason", .type = COLUMN_TEXT},
    {"accepted", "Accepted", .type = COLUMN_TEXT},
};

static const Column input_columns[] = {
    {"input", "Dump", .type = COLUMN_TEXT},
    {"digest", "Digest", .type = COLUMN_TEXT},
};

static void add_closing(Table *table, const Closing *closing, const Zone *zone)
{
    table_add_text(table, period_name(closing->month).text);
    table_add_text(table, closing->in_force ? "closed" : "reopened");
    table_add_text(table, closing->policy_name);
    table_add_date(table, zone_day(zone, closing->closed));
    table_add_text(table, closing->closed_by);
    if (closing->in_force)
        table_add_blank(table);
    else
        table_add_date(table, zone_day(zone, closing->reopened));
    table_add_text(table, closing->reopened_by);
    table_add_text(table, closing->reason);
    table_add_text(table, closing->accepted);
}

static bool list_closings(Invocation *call, Books *books, GError **error)
{
    g_autoptr(GPtrArray) closings = store_closings(books->store, error);
    if (!closings)
        return false;
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    for (unsigned i = 0; i < closings->len; i++)
        add_closing(table, closings->pdata[i], books->site->zone);
    if (closings->len == 0 && cli_format(call) == FORMAT_TABLE)
        cli_say(call, "No month has been closed.");
    else
        cli_print_table(call, table);
    return true;
}

static void add_input(const char *name, const char *digest, void *table)
{
    table_add_text(table, name);
    table_add_text(table, digest);
}

static bool list_inputs(Invocation *call, Books *books, GError **error)
{
    Period month;
    g_autoptr(Closing) closing =
        cli_period(call, &month, error) ? books_require_closing(books, month, error) : NULL;
    if (!closing)
        return false;
    g_autoptr(Table) table = table_new(input_columns, G_N_ELEMENTS(input_columns));
    if (!store_each_closed_input(books->store, closing->id, add_input, table, error))
        return false;
    cli_print_table(call, table);
    return true;
}

static bool reopen(Invocation *call, Books *books, const CloseRequest *request, GError **error)
{
    /* A faulty entries.csv must not stand in the way of reopening. */
    g_autofree char *dropped = books_dropped_entries(books, request->month, NULL);
    if (!books_reopen(books, request, error))
        return false;
    if (dropped && *dropped)
        cli_warn("these rows were billed in %s, and are no longer in entries.csv. Put them back, "
                 "or the next closing will undo them:%s",
                 period_words(request->month).text, dropped);
    cli_say(call, "Reopened %s. Its figures follow the site and the store again.",
            period_words(request->month).text);
    return true;
}

static bool close_and_say(Invocation *call, Books *books, const CloseRequest *request,
                          GError **error)
{
    g_autoptr(Closing) closing = NULL;
    if (!cli_warn_of_hosts(books, request->month, error) || !close_month(books, request, error) ||
        !books_closing(books, request->month, &closing, error))
        return false;
    if (closing)
        cli_say(call, "Closed %s under %s. Later jobs will be adjustments in the next open month.",
                period_words(request->month).text, closing->policy_name);
    return cli_warn_of_unbilled(books, request->month, error);
}

static bool check_words(const Invocation *call, GError **error)
{
    bool reopening = cli_flag(call, "reopen");
    const char *reason = cli_value(call, "reason");
    if (reopening && cli_flag(call, "list"))
        return fail_as(error, ERROR_USAGE, "give --list or --reopen, not both");
    if (reopening && (!reason || !reason[strspn(reason, " \t\n")] || !cli_flag(call, "period")))
        return fail_as(error, ERROR_USAGE,
                       "--reopen needs the month and a reason for the record, as in "
                       "--period 2026-10 --reason 'wrong H200 weight'");
    if (reopening && cli_flag(call, "policy"))
        return fail_as(error, ERROR_USAGE, "give --policy when you close the month again");
    if (cli_flag(call, "accept") && (reopening || cli_flag(call, "list")))
        return fail_as(error, ERROR_USAGE, "--accept goes with closing a month");
    return reopening || !reason || fail_as(error, ERROR_USAGE, "--reason goes with --reopen");
}

static bool run(Invocation *call, GError **error)
{
    Books *books = check_words(call, error) ? cli_books(call, error) : NULL;
    if (!books)
        return false;
    if (cli_flag(call, "list"))
        return (cli_flag(call, "period") ? list_inputs : list_closings)(call, books, error);
    CloseRequest request = {.policy = cli_value(call, "policy"),
                            .reason = cli_value(call, "reason"),
                            .accept = cli_value(call, "accept"),
                            .user = g_get_user_name(),
                            .now = cli_now()};
    return cli_period(call, &request.month, error) &&
           (cli_flag(call, "reopen") ? reopen : close_and_say)(call, books, &request, error);
}

const Command close_command = {
    .name = "close",
    .summary = "Freeze a complete month, so that its statements never change",
    .traits = TAKES_PERIOD | TAKES_POLICY | TAKES_TABLE | WRITES_SITE,
    .options =
        (const Option[]){
            {"accept", "JOBS", "take these runs past their time limit as they are; or 'all'"},
            {"reopen", NULL, "open a closed month again"},
            {"reason", "TEXT", "why it is reopened, for the record"},
            {"list", NULL, "show every closing; with --period, the dumps that it was closed with"},
            {0},
        },
    .details =
        "The store keeps the month's reports, charges, policy, shares and the digests of "
        "its dumps. Jobs that arrive later are priced as that month was, and appear once, "
        "as adjustments in the next open month. Exit status 3 refuses a month that is not over or "
        "not complete, a charge with no fund, a bought node that does not exist, and a run over a "
        "day past its time limit.",
    .example = "fairbill close --period 2026-10\n"
               "fairbill close --reopen --period 2026-10 --reason 'wrong H200 weight'",
    .run = run,
};
