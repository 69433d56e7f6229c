/* charges.c - fairbill charges: usage in money, by any key. */
#include "cli/command.h"
#include "fairbill/base/words.h"
#include "fairbill/finance/closing.h"
#include "fairbill/report/bill_tables.h"

static bool explain_no_money(const Site *site, Period period, GError **error)
{
    const GArray *prices = site->finance.prices;
    const char *settings = site_path(site, SITE_SETTINGS_FILE);
    if (!site->finance.currency || prices->len == 0)
        return fail(error,
                    "the site does not charge money; to start, put lines such as 'currency = USD' "
                    "and 'price = 0.02' (for a billing hour) under [finance] in %s",
                    settings);
    if (g_array_index(prices, Price, 0).from <= period.last)
        return fail(error, "%s was closed with no price; reopen it to charge for it",
                    period_words(period).text);
    return fail(error, "nothing is charged for %s: the first price in %s is from %s",
                period_words(period).text, settings,
                day_iso(g_array_index(prices, Price, 0).from).text);
}

static bool say_how_far_they_hold(Books *books, const Bill *bill, const char *asked, GError **error)
{
    g_autoptr(Closing) closing = NULL;
    if (!books_closing(books, bill->period, &closing, error))
        return false;
    if (closing)
        return cli_warn_if_closed(books, bill->period, asked ? asked : closing->policy, error);
    if (bill->what_if)
        cli_warn("labs are charged under another policy, so this is a what-if");
    return cli_warn_of_gaps(books, bill->period, error);
}

static Audience audience_of(const Invocation *call)
{
    return cli_format(call) == FORMAT_TABLE ? FOR_PEOPLE : FOR_PROGRAMS;
}

static void print_charges(const Invocation *call, const Charges *charges, bool by_line)
{
    const Bill *bill = charges->bill;
    Audience audience = audience_of(call);
    g_autoptr(Table) table = by_line ? bill_lines_table(bill, ~0U, cli_unit(call), audience)
                                     : charges_table(charges, audience);
    g_autoptr(Table) steps = bill_steps_table(bill, &charges->total.due);
    cli_say(call, "Charges for %s\n", period_words(bill->period).text);
    cli_print_table(call, table);
    if (steps && audience == FOR_PEOPLE) {
        cli_say(call, "%s", "");
        cli_print_table(call, steps);
    }
    if (charges->total.adjustments != 0)
        cli_say(call, "\nThe net includes %s of adjustments for closed months.",
                words_money(charges->total.adjustments, bill->currency, bill->decimals).text);
}

/* A misspelt name would otherwise just be missing from the total. */
static bool warn_of_filter(Books *books, const ChargesQuery *query, GError **error)
{
    g_autofree char *warning = NULL;
    bool read = books_unmatched(books, query->period, &query->filter, &warning, error);
    if (warning)
        cli_warn("%s", warning);
    return read;
}

static void print_focus(Books *books, const Bill *bill)
{
    g_autoptr(Table) table = bill_focus_table(bill, books->site);
    store_release(books->store);
    render_table(table, FORMAT_CSV, UNIT_HOURS, stdout);
}

static bool print_rates(Invocation *call, const ChargesQuery *query, GError **error)
{
    Books *books = cli_books(call, error);
    Day day = query->period.last;
    g_autoptr(RateSheet) sheet =
        books ? books_rate_sheet(books, day, cli_value(call, "policy"), &query->filter, error)
              : NULL;
    if (!sheet || (!sheet->currency && !explain_no_money(books->site, query->period, error)))
        return false;
    g_autoptr(Table) table = rate_sheet_table(sheet, audience_of(call));
    cli_say(call, "List prices on %s, under %s\n", day_words(day).text, sheet->policy);
    cli_print_table(call, table);
    cli_say(call, "\n%s\nQOS factors, subsidies and other deductions come after these.",
            rate_sheet_note(sheet));
    return true;
}

static bool check_words(const Invocation *call, bool by_line, bool focus, GError **error)
{
    bool rates = cli_flag(call, "rates");
    if (rates && (cli_flag(call, "by") || cli_flag(call, "user") || focus))
        return fail_as(error, ERROR_USAGE, "--rates takes no --by, --user or --format focus");
    if (focus && cli_flag(call, "by"))
        return fail_as(error, ERROR_USAGE,
                       "--format focus gives the bill's lines, and takes no --by");
    if ((by_line || focus) && (cli_flag(call, "user") || cli_flag(call, "partition")))
        return fail_as(error, ERROR_USAGE,
                       "a line is for a whole lab, so only --lab can choose lines");
    return true;
}

static bool run(Invocation *call, GError **error)
{
    const char *by = cli_value(call, "by");
    bool by_line = g_strcmp0(by, "line") == 0,
         focus = g_strcmp0(cli_value(call, "format"), "focus") == 0;
    const char *policy = cli_value(call, "policy");
    ChargesQuery query = {.filter = cli_filter(call), .in_hours = cli_unit(call) == UNIT_HOURS};
    if (!check_words(call, by_line, focus, error) ||
        !grouping_parse(by_line ? NULL : by, CHARGE_KEYS, &query.grouping, error) ||
        !cli_period(call, &query.period, error))
        return false;
    if (cli_flag(call, "rates"))
        return print_rates(call, &query, error);
    Books *books = cli_books(call, error);
    g_autoptr(Months) months = books ? months_new(books, policy, error) : NULL;
    g_autoptr(Charges) charges = months ? months_charges(months, &query, error) : NULL;
    if (!charges ||
        (!charges->bill->currency && !explain_no_money(books->site, query.period, error)))
        return false;
    if (focus)
        print_focus(books, charges->bill);
    else
        print_charges(call, charges, by_line);
    return warn_of_filter(books, &query, error) &&
           say_how_far_they_hold(books, charges->bill, policy, error);
}

const Command charges_command = {
    .name = "charges",
    .summary = "Show charges in money, from list price to net",
    .traits = TAKES_FILTER | TAKES_PERIOD | TAKES_POLICY | TAKES_TABLE,
    .extra_format = "focus",
    .options =
        (const Option[]){
            {"by", "KEYS", "fund or any keys of 'usage', between commas (default: lab); or line"},
            {"rates", NULL, "show the list price of a core, GiB and GPU on the period's last day"},
            {0},
        },
    .details =
        "Needs a currency and a price under [finance] in fairbill.ini. By default nothing is "
        "charged for suspended time, node failures or a lab's own nodes, and QOS factors "
        "apply. A closed month shows what it was closed with. --format focus gives the lines as "
        "CSV in FinOps FOCUS 1.2.",
    .example = "fairbill charges --period 2026-10 --by fund\n"
               "fairbill charges --period FY2027 --lab lab_ml --by month,user\n"
               "fairbill charges --period this-month --rates",
    .run = run,
};
