/* cautions.c - what an answer must be read with: gaps, unknown hosts and closed months. */
#include "cli/command.h"
#include "fairbill/base/words.h"
#include "fairbill/books/coverage.h"
#include "fairbill/books/unknown_hosts.h"
#include "fairbill/finance/closing.h"

/* For a period with nothing in it, which is most often the wrong period. */
static bool say_what_is_stored(Books *books, Period period, GError **error)
{
    Period span;
    bool has_runs = false;
    if (!store_span(books->store, &span, error) || !store_has_runs(books->store, &has_runs, error))
        return false;
    if (!has_runs)
        cli_warn("the store is empty; fill it with 'fairbill collect' or 'fairbill ingest FILE'");
    else if (period_is_empty(span))
        cli_warn("the store has no usage on any day, since all its jobs are runaways or ran for no "
                 "time");
    else if (!periods_meet(span, period))
        cli_warn("the store has usage for %s; choose other days with --period",
                 period_name(span).text);
    return true;
}

static void warn_of(const Coverage *coverage)
{
    g_autofree char *missing = coverage_missing_text(coverage);
    if (coverage->missing_days > 0)
        cli_warn("no dump covers %s, so usage may be missing", missing);
    if (coverage->days_lacking_requeues > 0)
        cli_warn("a dump seems to have been taken without sacct --duplicates, so earlier runs of "
                 "requeued jobs are missing");
    if (coverage->runaways > 0)
        cli_warn("%s, still running far past the time limit, %s left out",
                 words_count(coverage->runaways, "runaway job", "runaway jobs").text,
                 coverage->runaways == 1 ? "is" : "are");
}

bool cli_warn_of_hosts(Books *books, Period period, GError **error)
{
    g_autofree char *hosts = books_unknown_hosts(books, period, error);
    if (hosts && *hosts)
        cli_warn("[nodes] in " SITE_SETTINGS_FILE
                 " names %s, which no slurm.conf lists and no run of %s held; "
                 "correct the name, or date the section with 'from' or 'until'",
                 words_of("%s", hosts).text, period_words(period).text);
    return hosts != NULL;
}

bool cli_warn_of_coverage(Books *books, const Coverage *coverage, GError **error)
{
    Period period = coverage->period;
    if (!cli_warn_of_hosts(books, period, error))
        return false;
    warn_of(coverage);
    return coverage->missing_days < period_days(period) || say_what_is_stored(books, period, error);
}

bool cli_warn_of_gaps(Books *books, Period period, GError **error)
{
    g_autoptr(Coverage) coverage = books_coverage(books, period, error);
    return coverage && cli_warn_of_coverage(books, coverage, error);
}

bool cli_warn_if_closed(Books *books, Period period, const char *policy, GError **error)
{
    g_autofree char *notice = books_closed_notice(books, period, policy, error);
    if (notice && *notice)
        cli_warn("%s", notice);
    return notice != NULL;
}

bool cli_qualify_answer(const Invocation *call, const Question *question, GError **error)
{
    return cli_warn_if_closed(question->books, question->period, cli_value(call, "policy"),
                              error) &&
           cli_warn_of_gaps(question->books, question->period, error);
}

bool cli_warn_of_unbilled(Books *books, Period month, GError **error)
{
    g_autofree char *passed = books_passed_over(books, month, error);
    if (passed && *passed)
        cli_warn(
            "not billed yet: %s. Charges and entries are billed when their own month is closed",
            passed);
    return passed != NULL;
}
