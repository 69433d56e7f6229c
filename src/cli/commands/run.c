/* run.c - fairbill run: the whole month, for cron. */
#include "cli/steps/collecting.h"
#include "cli/steps/ingesting.h"
#include "cli/steps/reporting.h"
#include "cli/steps/sending.h"
#include "fairbill/publish/closing.h"

static bool mails(const Invocation *call)
{
    return cli_flag(call, "send") || cli_flag(call, "dry-run");
}

static bool check_options(const Invocation *call, GError **error)
{
    const char *const need_send[] = {"sendmail", "again"};
    for (size_t i = 0; i < G_N_ELEMENTS(need_send); i++)
        if (cli_flag(call, need_send[i]) && !mails(call))
            return fail_as(error, ERROR_USAGE, "--%s goes with --send", need_send[i]);
    return true;
}

static bool gather_jobs(Invocation *call, Period period, bool quiet, GError **error)
{
    const char *const *files = cli_arguments(call);
    return *files ? cli_ingest(call, files, quiet, error)
                  : cli_collect(call, &period, quiet, error);
}

static bool write_reports(Invocation *call, const ReportRequest *request, bool quiet,
                          GError **error)
{
    Books *books = cli_books(call, error);
    g_autoptr(GPtrArray) files = books ? publish(books, request, error) : NULL;
    if (files && !quiet)
        cli_say(call, "Wrote %u files to %s.", files->len, request->folder);
    return files != NULL;
}

static bool check_period(Invocation *call, const ReportRequest *request, bool quiet, GError **error)
{
    bool collected = !*cli_arguments(call);
    return cli_check_fit_to_bill(call, request, error) &&
           (!collected || cli_check_against_slurm(call, request->period, quiet, error)) &&
           (!mails(call) || cli_check_not_empty(call, request->period, error));
}

/* So that what is mailed is what is charged. A month that someone reopened is theirs to close. */
static bool close_if_due(Invocation *call, Period month, bool quiet, GError **error)
{
    Books *books = cli_books(call, error);
    g_autoptr(GPtrArray) closings = books ? store_closings(books->store, error) : NULL;
    if (!closings)
        return false;
    const FinanceSettings *finance = &books->site->finance;
    bool due = finance->currency && !finance->close_by_hand && period_is_month(month);
    for (unsigned i = 0; i < closings->len; i++)
        due &= ((const Closing *)closings->pdata[i])->month.first != month.first;
    if (!due)
        return true;
    CloseRequest request = {.month = month, .user = g_get_user_name(), .now = cli_now()};
    if (cli_flag(call, "dry-run")) {
        cli_say(call, "With --send, %s would be closed first, and its charges would be final.",
                period_words(month).text);
        return books_check_closable(books, &request, error);
    }
    if (!close_month(books, &request, error))
        return false;
    if (!quiet)
        cli_say(call, "Closed %s.", period_words(month).text);
    return cli_warn_of_unbilled(books, month, error);
}

static bool run_month(Invocation *call, GError **error)
{
    bool quiet = !cli_on_terminal();
    ReportRequest request;
    if (!check_options(call, error) || !cli_report_request(call, NULL, &request, error))
        return false;
    if (request.what_if && mails(call))
        return fail_as(error, ERROR_USAGE,
                       "under %s this is a what-if, which is never mailed; leave out --policy, or "
                       "make it the policy under [billing] in fairbill.ini",
                       request.policy);
    /* Collecting may load the site again, which owns the request's text. */
    Period period = request.period;
    g_autoptr(Lock) lock = cli_lock_site(call, error);
    if (!lock || !gather_jobs(call, period, quiet, error) ||
        !cli_report_request(call, &period, &request, error))
        return false;

    g_autoptr(Mailing) mailing = NULL;
    bool ready = check_period(call, &request, quiet, error);
    /* A bad template or a missing sendmail is found before anything is closed. */
    if (ready && mails(call))
        ready = (mailing = cli_mailing(call, request.folder, error)) &&
                close_if_due(call, period, quiet, error);
    if (!ready) {
        /* Provisional reports show where the gaps are, if they can be drawn at all. */
        if (g_error_matches(*error, FAIRBILL_ERROR, ERROR_INCOMPLETE))
            write_reports(call, &request, quiet, NULL);
        return false;
    }
    return mailing ? cli_publish_and_send(call, mailing, request, quiet, error)
                   : write_reports(call, &request, quiet, error);
}

const Command run_command = {
    .name = "run",
    .summary = "Do the month: collect or ingest, check, close, report and mail",
    .arguments = "[FILE...]",
    .most_arguments = ANY_NUMBER,
    .traits = TAKES_PERIOD | TAKES_POLICY | WRITES_SITE | RUNS_FROM_CRON,
    .options =
        (const Option[]){
            REPORTING_OPTIONS,
            {"lab", "ACCOUNT", "draw and mail just this lab's statement"},
            {"send", NULL, "mail the reports too; with a currency, close the month first"},
            SENDING_OPTIONS,
            {"covers", "PERIOD", "the days that the dumps were taken for, as in ingest"},
            {0},
        },
    .details =
        "It ingests the dumps that it is given, or else collects from Slurm and checks the month "
        "against sreport. Off a terminal "
        "it says nothing unless something is wrong. A period that is incomplete, empty or has "
        "anything unpriced is never mailed: the exit status is then 3.",
    .example = "fairbill run --site /var/lib/fairbill --send\n"
               "fairbill run --period 2026-10 --dry-run october.txt.gz",
    .run = run_month,
};
