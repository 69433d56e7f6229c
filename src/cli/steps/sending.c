/* sending.c - what the commands that send mail share. */
#include "cli/steps/sending.h"

#include "fairbill/base/file.h"
#include "fairbill/books/completeness.h"
#include "fairbill/finance/closing.h"
#include "fairbill/store/read.h"

Lock *cli_lock_site(Invocation *call, GError **error)
{
    const Site *site = cli_site(call, error);
    return site ? lock_take(site_path(site, "fairbill.lock"), error) : NULL;
}

bool cli_check_fit_to_bill(Invocation *call, const ReportRequest *request, GError **error)
{
    Books *books = cli_books(call, error);
    g_autoptr(Closing) closing = NULL;
    if (!books || !books_closing(books, request->period, &closing, error))
        return false;
    /* A closed month was checked when it was closed, and nothing since can change it. */
    if (closing && !request->what_if)
        return true;
    Policy *policy = cli_policy(call, request->policy, error);
    return policy && cli_warn_of_hosts(books, request->period, error) &&
           books_check_complete(books, request->period, policy, error);
}

static bool count_uses(G_GNUC_UNUSED const DailyUse *uses, size_t count, void *total,
                       G_GNUC_UNUSED GError **error)
{
    *(size_t *)total += count;
    return true;
}

bool cli_check_not_empty(Invocation *call, Period period, GError **error)
{
    Books *books = cli_books(call, error);
    g_autoptr(Closing) closing = NULL;
    size_t uses = 0;
    if (!books || !books_closing(books, period, &closing, error) ||
        (!closing && !store_each_day(books->store, period, count_uses, &uses, error)))
        return false;
    return closing || uses > 0 ||
           fail_as(error, ERROR_INCOMPLETE,
                   "%s has no run at all, so nothing was mailed; check that sacct shows every "
                   "user's jobs, or close the month if the cluster really was idle",
                   period_words(period).text);
}

Mailing *cli_mailing(Invocation *call, const char *out, GError **error)
{
    Books *books = cli_books(call, error);
    if (!books)
        return NULL;
    g_autofree char *drafts =
        cli_flag(call, "dry-run") ? g_build_filename(out, "mail", NULL) : NULL;
    const char *sendmail = cli_value(call, "sendmail");
    MailOptions options = {sendmail ? sendmail : books->site->mail.sendmail, drafts,
                           cli_flag(call, "again"), cli_now()};
    return mailing_new(books->site, books->store, options, error);
}

static bool keep_list(const Mailing *mailing, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "recipients.csv", NULL);
    g_autoptr(GBytes) csv = render_csv(mailing->list);
    return file_write(path, text_of_bytes(csv), error);
}

static void print_mailing(const Invocation *call, const Mailing *mailing, const char *drafts)
{
    cli_print_table(call, mailing->list);
    if (drafts)
        cli_say(call, "\nNothing was sent. Messages to send: %d, written to %s.", mailing->drafted,
                drafts);
    else
        cli_say(call, "\nSent: %d.", mailing->sent);
    if (mailing->sent_before > 0)
        cli_say(call, "Sent before: %d. --again sends those too.", mailing->sent_before);
    if (mailing->unaddressed > 0)
        cli_say(call, "Labs with no email in labs.csv: %d.", mailing->unaddressed);
}

bool cli_finish_mailing(const Invocation *call, const Mailing *mailing, bool quiet, GError **error)
{
    const char *drafts = mailing->options.drafts;
    if (drafts && !keep_list(mailing, drafts, error))
        return false;
    if (!quiet || drafts)
        print_mailing(call, mailing, drafts);
    for (unsigned i = 0; i < mailing->failures->len; i++)
        cli_warn("%s", (const char *)mailing->failures->pdata[i]);
    return mailing->failures->len == 0 ||
           fail(error, "messages not sent: %u; run this again%s to send just those",
                mailing->failures->len, mailing->options.again ? ", without --again," : "");
}

bool cli_publish_and_send(Invocation *call, Mailing *mailing, ReportRequest request, bool quiet,
                          GError **error)
{
    Books *books = cli_books(call, error);
    g_autoptr(Closing) closing = NULL;
    if (!books || !books_closing(books, request.period, &closing, error))
        return false;
    if (request.parts & PART_LABS)
        request.parts |= PART_SUMMARIES;
    g_autoptr(GPtrArray) paths = publish(books, &request, error);
    return paths && mail_reports(mailing, &request, paths, closing ? closing->id : 0, error) &&
           cli_finish_mailing(call, mailing, quiet, error);
}
