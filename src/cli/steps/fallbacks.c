/* fallbacks.c - tells of the usage that the site's fallback priced. */
#include "cli/steps/fallbacks.h"

#include "cli/invocation.h"
#include "fairbill/base/words.h"
#include "fairbill/books/fallbacks.h"

/* `told` holds the causes that another policy has already given. */
static void list_causes(const Totals *totals, GHashTable *told)
{
    for (size_t i = 0; totals && i < totals->count; i++) {
        const TotalsRow *row = totals_row(totals, i);
        double hours = amount_hours(row->usage.billing);
        if (g_hash_table_add(told, (char *)row->labels[0]))
            cli_warn("the fallback priced %s, at %s billing hours: %s",
                     words_count(row->usage.runs, "run", "runs").text,
                     number_grouped(hours, hours < 1 ? 3 : 1).text, row->labels[0]);
    }
}

static void list_for_policy(Books *books, Period period, Policy *policy, GHashTable *told)
{
    TotalsQuery query = {
        .period = period, .policy = policy, .grouping = BY_FALLBACK_CAUSE, .add = fallbacks_add};
    g_autoptr(Totals) totals = books_totals(books, &query, NULL);
    list_causes(totals, told);
}

Totals **cli_known_fallbacks(Invocation *call)
{
    return &call->fallbacks;
}

void cli_list_fallbacks(Invocation *call)
{
    Period period;
    if (!call->books || !call->site->pricing.fallback || !(call->command->traits & TAKES_PERIOD) ||
        (call->command->traits & RUNS_FROM_CRON) || !cli_period(call, &period, NULL))
        return;
    if (call->policies->len == 0 && !call->fallbacks)
        cli_policy(call, NULL, NULL);
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    list_causes(call->fallbacks, told);
    for (unsigned i = 0; i < call->policies->len; i++)
        list_for_policy(call->books, period, call->policies->pdata[i], told);
    if (g_hash_table_size(told) > 0 && !cli_flag(call, "fallback"))
        cli_warn("'fairbill usage --period %s --fallback --by job,lab,partition' lists those jobs",
                 period_name(period).text);
}
