/* send.c - fairbill send: each statement to its PI, once. */
#include "cli/steps/reporting.h"
#include "cli/steps/sending.h"
#include "fairbill/base/file.h"
#include "fairbill/store/deliveries.h"

static bool install_templates(Invocation *call, GError **error)
{
    const Site *site = cli_site(call, error);
    if (!site || !templates_install(site, error))
        return false;
    cli_say(call, "The wording is in %s, a file for each kind of message.",
            site_path(site, "mail"));
    return true;
}

/* Drawn afresh, since the files that lie in the reports folder may be stale. */
static bool send_period(Invocation *call, bool quiet, const Period *period, GError **error)
{
    ReportRequest request;
    if (!cli_report_request(call, period, &request, error) ||
        !cli_check_fit_to_bill(call, &request, error) ||
        !cli_check_not_empty(call, request.period, error))
        return false;
    g_autoptr(Mailing) mailing = cli_mailing(call, request.folder, error);
    g_autoptr(Scratch) scratch = mailing ? scratch_new(error) : NULL;
    request.folder = scratch;
    return scratch && cli_publish_and_send(call, mailing, request, quiet, error);
}

/* An address that fails for one month does not hold back the next. */
static bool send_newly_closed(Invocation *call, GError **error)
{
    Books *books = cli_books(call, error);
    g_autoptr(GArray) months = books ? store_months_closed_since_mailed(books->store, error) : NULL;
    if (!months)
        return false;
    bool quiet = !cli_on_terminal() && !cli_flag(call, "dry-run");
    if (!quiet && months->len == 0)
        cli_say(call, "No month has been closed since it was mailed.");
    unsigned failed = 0;
    for (unsigned i = 0; i < months->len; i++) {
        Period month = g_array_index(months, Period, i);
        g_autoptr(GError) cause = NULL;
        if (!quiet)
            cli_say(call, "%s", period_words(month).text);
        if (!send_period(call, quiet, &month, &cause)) {
            cli_warn("%s: %s", period_words(month).text, cause->message);
            failed++;
        }
    }
    return failed == 0 || fail(error, "closed months not fully mailed: %u", failed);
}

static bool run_send(Invocation *call, GError **error)
{
    if (cli_flag(call, "templates"))
        return install_templates(call, error);
    bool closed = cli_flag(call, "closed");
    if (closed && (cli_flag(call, "period") || cli_flag(call, "again")))
        return fail_as(
            error, ERROR_USAGE,
            "--closed finds its own months and messages; leave out --period and --again");
    g_autoptr(Lock) lock = cli_lock_site(call, error);
    return lock &&
           (closed ? send_newly_closed(call, error) : send_period(call, false, NULL, error));
}

const Command send_command = {
    .name = "send",
    .summary = "Mail each lab its statement, and finance and admins theirs",
    .traits = TAKES_PERIOD | TAKES_TABLE | WRITES_SITE | RUNS_FROM_CRON,
    .options =
        (const Option[]){
            SENDING_OPTIONS,
            {"out", "DIR",
             "a dry run writes to mail/ in here; by default reports/PERIOD in the site"},
            ONLY_OPTION,
            {"lab", "ACCOUNT", "mail just this lab"},
            {"html", NULL, "attach each lab's statement as a web page too"},
            {"closed", NULL,
             "do each month that has been closed since it was mailed; quiet off a terminal"},
            {"templates", NULL, "send nothing: copy the wording into the site, to be edited"},
            {0},
        },
    .details = "Sent mail is recorded, so a rerun sends only what is missing. Once a month is "
               "closed, that includes the journal to finance, and a correction to each lab whose "
               "charge changed. A period that is incomplete, empty or has anything unpriced is "
               "never mailed: the exit status is then 3.",
    .example = "fairbill send --period 2026-10 --dry-run\n"
               "fairbill send --period 2026-10\n"
               "fairbill send --period 2026-10 --lab lab_ml --again",
    .run = run_send,
};
