/* budget.c - fairbill budget: what is left of each lab's awards, and warnings by mail. */
#include "fairbill/report/budget.h"
#include "cli/steps/sending.h"
#include "fairbill/books/group_by.h"
#include "fairbill/books/known_labs.h"
#include "fairbill/finance/budgeting.h"
#include "fairbill/mail/budget_mail.h"

/* Of LabBudget. */
static GPtrArray *chosen_labs(const Invocation *call, const Site *site, const Budgets *budgets)
{
    Filter filter = {.only[KEY_LAB] = cli_value(call, "lab")};
    GPtrArray *labs = g_ptr_array_new();
    for (unsigned i = 0; i < budgets->labs->len; i++) {
        LabBudget *lab = budgets->labs->pdata[i];
        if (filter_keeps(&filter, site, KEY_LAB, lab->lab->account))
            g_ptr_array_add(labs, lab);
    }
    return labs;
}

/* From the first day of any of their awards to the last. `as_of` is the last that is counted. */
static Period span_of(const GPtrArray *labs, Day *as_of)
{
    Period span = NO_DAYS;
    for (unsigned i = 0; i < labs->len; i++)
        for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++) {
            const AwardBalance *balance = ((const LabBudget *)labs->pdata[i])->balances[unit];
            if (!balance)
                continue;
            span =
                (Period){MIN(span.first, balance->span.first), MAX(span.last, balance->span.last)};
            *as_of = MAX(*as_of, balance->as_of);
        }
    return span;
}

static void say_why_none(const Invocation *call, const Site *site, Period period)
{
    const char *path = site_path(site, "budgets.csv"), *lab = cli_value(call, "lab");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        cli_warn("no award%s%s in %s covers %s", lab ? " to " : "", lab ? lab : "", path,
                 period_words(period).text);
    else
        cli_warn("the site has no budgets; list them in %s, with the columns lab, from, until, and "
                 "hours or amount",
                 path);
}

static bool print_budgets(Invocation *call, Books *books, const Budgets *budgets, BudgetRows rows,
                          GError **error)
{
    Day as_of = 0, today = zone_day(books->site->zone, cli_now());
    Period span =
        period_overlap(span_of(rows.labs, &as_of), (Period){DAY_EARLIEST, budgets->period.last});
    if (as_of)
        cli_say(call, "Budgets, with use up to %s", day_words(as_of).text);
    if (cli_format(call) != FORMAT_TABLE) {
        g_autoptr(Table) table = budget_table(budgets, rows);
        cli_print_table(call, table);
    }
    for (AwardUnit unit = 0; cli_format(call) == FORMAT_TABLE && unit < AWARD_UNITS; unit++) {
        g_autoptr(Table) table = budget_table_of_unit(budgets, rows, unit);
        if (table) {
            cli_say(call, "%s", "");
            cli_print_table(call, table);
        }
    }
    if (rows.labs->len == 0)
        say_why_none(call, books->site, budgets->period);
    /* Nobody expects records of a day that is not over. */
    span.last = MIN(span.last, MAX(today - 1, as_of - 1));
    return period_is_empty(span) || cli_warn_of_gaps(books, span, error);
}

static bool any_addressed(const GPtrArray *letters)
{
    for (unsigned i = 0; i < letters->len; i++)
        if (*((const Letter *)letters->pdata[i])->addresses)
            return true;
    return false;
}

/* Cron calls this every day on every site, so it needs a sendmail only where one has been set up.
 */
static bool send_warnings(Invocation *call, Books *books, const Budgets *budgets,
                          const GPtrArray *labs, GError **error)
{
    const Site *site = books->site;
    bool dry_run = cli_flag(call, "dry-run"),
         quiet = !dry_run && !cli_on_terminal() && !cli_flag(call, "format");
    g_autoptr(GPtrArray) letters = budget_warnings(site, books->store, budgets, labs, error);
    if (!letters)
        return false;
    g_autofree char *sendmail = g_find_program_in_path(site->mail.sendmail);
    bool has_mail = sendmail || site->mail.from || cli_flag(call, "sendmail");
    if (!dry_run && !(has_mail && any_addressed(letters))) {
        if (!quiet)
            cli_say(call, "%s",
                    letters->len == 0 ? "No lab has reached a new mark."
                    : has_mail ? "The labs that have reached a mark have no email in labs.csv."
                               : "Nothing was sent: the site has no sendmail.");
        return true;
    }
    g_autoptr(Mailing) mailing = cli_mailing(call, site_path(site, "reports/budgets"), error);
    return mailing && mailing_send(mailing, letters, error) &&
           cli_finish_mailing(call, mailing, quiet, error);
}

static bool run(Invocation *call, GError **error)
{
    static const char *const keys[] = {"lab", "award", NULL};
    bool send = cli_flag(call, "send");
    if (!send && (cli_flag(call, "dry-run") || cli_flag(call, "sendmail")))
        return fail_as(error, ERROR_USAGE, "--dry-run and --sendmail go with --send");
    unsigned by;
    const Site *site = cli_choice(call, "by", keys, &by, error) ? cli_site(call, error) : NULL;
    if (!site)
        return false;
    Day today = zone_day(site->zone, cli_now());
    Period period = {today, today};
    if (cli_flag(call, "period") && !cli_period(call, &period, error))
        return false;
    Books *books = cli_books(call, error);
    g_autoptr(Coverage) coverage = books ? books_coverage(books, period, error) : NULL;
    g_autoptr(Months) months = coverage ? months_new(books, NULL, error) : NULL;
    g_autoptr(Budgets) budgets = months ? months_budgets(months, coverage, false, error) : NULL;
    if (!budgets)
        return false;
    g_autoptr(GPtrArray) labs = chosen_labs(call, site, budgets);
    if (!send)
        return print_budgets(call, books, budgets, (BudgetRows){labs, by == 1}, error);
    store_release(books->store);
    g_autoptr(Lock) lock = labs->len > 0 ? cli_lock_site(call, error) : NULL;
    return (lock || labs->len == 0) && send_warnings(call, books, budgets, labs, error);
}

const Command budget_command = {
    .name = "budget",
    .summary = "Show what is left of each lab's awards, and warn those that run low",
    .traits = TAKES_TABLE,
    .options =
        (const Option[]){
            {"period", "PERIOD", "answer as of its last day, such as 2026-10; by default today"},
            {"lab", "LABS", "only these labs, joined by commas"},
            {"by", "KEY", "lab (the default) or award"},
            {"send", NULL, "mail each lab that has reached 75, 90 or 100%; quiet off a terminal"},
            MAILING_OPTIONS,
            {0},
        },
    .details = "Awards are listed in budgets.csv, in hours or money. They count what would be "
               "charged, with jobs that are still running. The day on which one runs out is "
               "reckoned at the pace of the last 30 recorded days. A lab hears of each mark once, "
               "and again only after a top-up.",
    .example = "fairbill budget\n"
               "fairbill budget --period 2026-12 --lab lab_ml --by award\n"
               "fairbill budget --send --dry-run",
    .run = run,
};
