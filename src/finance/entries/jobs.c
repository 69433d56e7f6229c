/* jobs.c - one job's runs, and what they cost with nothing prepaid. */
#include "finance/entries/jobs.h"

#include "fairbill/finance/finance.h"
#include "finance/charging/usage_lines.h"

static void stored_run_clear(void *run)
{
    g_free((char *)((StoredRun *)run)->hosts.data);
}

static bool keep_run(const StoredRun *run, void *runs, G_GNUC_UNUSED GError **error)
{
    StoredRun copy = *run;
    copy.hosts.data = g_memdup2(run->hosts.data, run->hosts.length);
    copy.name = (Text){0};
    g_array_append_val(runs, copy);
    return true;
}

GArray *job_runs(Books *books, JobId job, GError **error)
{
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(StoredRun));
    g_array_set_clear_func(runs, stored_run_clear);
    return store_each_run_of_job(books->store, job, keep_run, runs, error) ? g_steal_pointer(&runs)
                                                                           : NULL;
}

GArray *lab_job_runs(Books *books, const Lab *lab, JobId job, Day date, const Lab **other,
                     GError **error)
{
    GArray *runs = job_runs(books, job, error);
    for (unsigned i = runs ? runs->len : 0; i-- > 0;) {
        const Holding *holding = &g_array_index(runs, StoredRun, i).holding;
        const Lab *own = books_lab(books, holding->lab);
        bool near = ABS(holding->start_day - date) <= REFUND_REACH_DAYS;
        if (other && near && own != lab)
            *other = own;
        if (own != lab || !near)
            g_array_remove_index(runs, i);
    }
    return runs;
}

Period months_of_runs(const Site *site, const GArray *runs)
{
    Period days = NO_DAYS;
    for (unsigned i = 0; i < runs->len; i++) {
        const RunTimes *times = &g_array_index(runs, StoredRun, i).times;
        Day first = zone_day(site->zone, run_billed_start(times) - SECONDS_PER_DAY);
        Day last = zone_day(site->zone, times->end + SECONDS_PER_DAY);
        days.first = MIN(days.first, period_month(MAX(first, DAY_EARLIEST), 0).first);
        days.last = MAX(days.last, period_month(last, 0).last);
    }
    return days;
}

bool bill_add_runs(Bill *bill, Months *months, const GArray *runs, GError **error)
{
    Period span = months_of_runs(months->books->site, runs);
    for (Period month = first_month_of(span); !period_is_empty(month);
         month = next_month_of(span, month)) {
        g_autoptr(Bill) usage = bill_new(month);
        Charger *charger = months_charger(months, month, error);
        g_autoptr(UsageSums) sums = charger ? usage_sums_of_runs(charger, runs) : NULL;
        if (!sums || !bill_add_usage(usage, sums, month, NULL, error) ||
            (usage->lines->len > 0 && !bill_add_all(bill, usage, error)))
            return false;
    }
    return true;
}
