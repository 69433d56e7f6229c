/* completeness.c - whether a period is fit to bill. */
#include "fairbill/books/completeness.h"

void faults_add_gaps(GPtrArray *faults, const Coverage *coverage)
{
    if (coverage->missing_days > 0) {
        g_autofree char *missing = coverage_missing_text(coverage);
        g_ptr_array_add(faults, g_strdup_printf("no dump covers %s; collect those days, or ingest "
                                                "a dump that does (--covers states its days)",
                                                missing));
    }
    if (coverage->days_lacking_requeues > 0)
        g_ptr_array_add(faults, g_strdup("a dump seems to have been taken without --duplicates, so "
                                         "earlier runs of requeued jobs are missing; take it again "
                                         "with sacct -D and ingest that"));
}

bool faults_add_unpriced(GPtrArray *faults, Pricer *pricer, Period period, PricedDayVisit visit,
                         void *context, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (pricer_each_day(pricer, period, visit, context, &cause))
        return true;
    if (!ignore_if_unpriced(cause, error))
        return false;
    g_ptr_array_add(faults, g_strdup(cause->message));
    return true;
}

bool faults_check(const GPtrArray *faults, const char *verdict, GError **error)
{
    if (faults->len == 0)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < faults->len; i++)
        g_string_append_printf(text, faults->len == 1 ? " %s" : "\n- %s", (char *)faults->pdata[i]);
    return fail_as(error, ERROR_INCOMPLETE, "%s:%s", verdict, text->str);
}

bool books_check_complete(Books *books, Period period, Policy *policy, GError **error)
{
    g_autoptr(Coverage) coverage = books_coverage(books, period, error);
    if (!coverage)
        return false;
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    faults_add_gaps(faults, coverage);
    g_autoptr(Pricer) pricer = pricer_new(books, policy);
    g_autofree char *verdict = g_strdup_printf("%s is not fit to bill", period_words(period).text);
    return faults_add_unpriced(faults, pricer, period, NULL, NULL, error) &&
           faults_check(faults, verdict, error);
}
