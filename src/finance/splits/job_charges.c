/* job_charges.c - the charges of one job, run by run, as its months bill them. */
#include "fairbill/finance/finance.h"
#include "finance/entries/jobs.h"
#include "finance/splits/month_split.h"

static void add_to_run(const UsagePart *part, void *context)
{
    const PricedUse *priced = part->priced;
    const Due *due = part->due;
    GArray *runs = context;
    RunCharge charge = {priced->run->job, priced->run->times.submit,
                        period_month(priced->use->day, 0).first, *due};
    RunCharge *last = runs->len ? &g_array_index(runs, RunCharge, runs->len - 1) : NULL;
    if (last && last->job.part == charge.job.part && last->submit == charge.submit &&
        last->month == charge.month)
        due_add(&last->due, due);
    else
        g_array_append_val(runs, charge);
}

static bool add_month(JobCharges *charges, Months *months, Period month, const GArray *runs,
                      GError **error)
{
    Charger *charger = months_charger_as_asked(months, month, error);
    if (!charger)
        return false;
    g_autoptr(UsageSums) sums = usage_sums_of_runs(charger, runs);
    g_autoptr(MonthSplit) split =
        month_split_begin(months, sums, &(SplitQuery){.days = month}, error);
    const Bill *usage = split ? month_split_finish(split, error) : NULL;
    if (!usage)
        return false;
    if (usage->lines->len == 0 || !usage->currency)
        return true;
    charges->bill->what_if |=
        is_what_if(months->books->site, months_closing(months, month), months->asked);
    ChargedWalk walk = month_split_walk(split, add_to_run, charges->runs);
    return bill_add_all(charges->bill, usage, error) && charger_walk_runs(&walk, runs, error);
}

JobCharges *books_job_charges(Books *books, JobId job, const char *policy, GError **error)
{
    g_autoptr(Months) months = months_new(books, policy, error);
    g_autoptr(GArray) runs = months ? job_runs(books, job, error) : NULL;
    if (!runs)
        return NULL;
    Period span = months_of_runs(books->site, runs);
    g_autoptr(JobCharges) charges = g_new(JobCharges, 1);
    *charges = (JobCharges){bill_new(span), g_array_new(false, false, sizeof(RunCharge))};
    for (Period month = first_month_of(span); !period_is_empty(month);
         month = next_month_of(span, month))
        if (!add_month(charges, months, month, runs, error))
            return NULL;
    bill_tidy(charges->bill);
    return g_steal_pointer(&charges);
}

void job_charges_free(JobCharges *charges)
{
    if (!charges)
        return;
    bill_free(charges->bill);
    g_array_unref(charges->runs);
    g_free(charges);
}
