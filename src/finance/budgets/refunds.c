/* refunds.c - refunded jobs, which count against no award.
 *
 * A refund credits what the job would cost with nothing prepaid. So the job's use is left out when
 * awards are drawn on, and whatever it drew before goes back to them. */
#include "finance/budgets/refunds.h"

#include "finance/charging/usage_lines.h"
#include "finance/entries/entries.h"
#include "finance/entries/jobs.h"

typedef struct {
    const Lab *lab;
    Day date;
    JobId job;
    Money amount; /* 0 for the whole job */
    GArray *runs; /* read on first use */
} Refund;

struct Refunds {
    Months *months;
    GHashTable *all; /* lab, date and job -> Refund */
};

static void refund_free(void *refund)
{
    g_clear_pointer(&((Refund *)refund)->runs, g_array_unref);
    g_free(refund);
}

static void add_refund(Refunds *refunds, const char *account, Day date, const EntryKey *key)
{
    Refund refund = {site_lab(refunds->months->books->site, account), date, .amount = -key->amount};
    if (entry_is_refund(key) && job_id_parse(key->job, &refund.job, NULL))
        g_hash_table_insert(refunds->all,
                            g_strdup_printf("%s %d %s", refund.lab->account, date, key->job),
                            g_memdup2(&refund, sizeof refund));
}

static void add_billed(const BillLine *line, void *refunds)
{
    add_refund(refunds, line->origin, line->days.first, &line->entry);
}

Refunds *refunds_read(Months *months, GError **error)
{
    g_autoptr(HandEntries) entries = hand_entries_read(months->books, error);
    if (!entries)
        return NULL;
    Refunds *refunds = g_new(Refunds, 1);
    *refunds =
        (Refunds){months, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, refund_free)};
    for (unsigned i = 0; i < entries->rows->len; i++) {
        const HandEntry *row = &g_array_index(entries->rows, HandEntry, i);
        add_refund(refunds, row->lab->account, row->date, &row->key);
    }
    for (unsigned i = 0; refunds && i < months->closings->len; i++) {
        const Closing *closing = months->closings->pdata[i];
        if (closing->in_force && closing->currency &&
            !store_each_closed_entry(months->books->store, closing, add_billed, refunds, error))
            g_clear_pointer(&refunds, refunds_free);
    }
    return refunds;
}

void refunds_free(Refunds *refunds)
{
    g_hash_table_unref(refunds->all);
    g_free(refunds);
}

/* Of Refund: those whose jobs may have run in the month. */
static GPtrArray *refunds_of_month(Refunds *refunds, Period month, GError **error)
{
    Books *books = refunds->months->books;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    GHashTableIter all;
    void *value;
    for (g_hash_table_iter_init(&all, refunds->all); g_hash_table_iter_next(&all, NULL, &value);) {
        Refund *refund = value;
        if (ABS(refund->date - month.first) > 2 * REFUND_REACH_DAYS)
            continue;
        if (!refund->runs)
            refund->runs = lab_job_runs(books, refund->lab, refund->job, refund->date, NULL, error);
        if (!refund->runs)
            return NULL;
        if (periods_meet(months_of_runs(books->site, refund->runs), month))
            g_ptr_array_add(found, refund);
    }
    return g_steal_pointer(&found);
}

bool refunds_stamp(Refunds *refunds, Period month, int64_t *stamp, GError **error)
{
    g_autoptr(GPtrArray) found = refunds_of_month(refunds, month, error);
    *stamp = 0;
    for (unsigned i = 0; found && i < found->len; i++) {
        const Refund *refund = found->pdata[i];
        /* The worth of a part refund follows all of the job's runs. */
        int64_t source = 0;
        for (unsigned run = 0; run < refund->runs->len; run++)
            source = MAX(source, g_array_index(refund->runs, StoredRun, run).source);
        g_autofree char *text =
            g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                            job_id_text(refund->job).text, refund->amount, source);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
        digest[10] = '\0';
        *stamp += g_ascii_strtoll(digest, NULL, 16);
    }
    return found != NULL;
}

static bool draw_refund(Months *months, const Refund *refund, MonthUse *use, GError **error)
{
    g_autoptr(Bill) job = bill_new(ALL_DAYS);
    g_autoptr(MonthUse) own = month_use_new(use->site, use->month);
    Charger *charger = months_charger(months, use->month, error);
    g_autoptr(UsageSums) sums = charger ? usage_sums_of_runs(charger, refund->runs) : NULL;
    if (!sums || !month_use_add_usage(own, sums, error) ||
        (refund->amount && !bill_add_runs(job, months, refund->runs, error)))
        return false;
    Money charged = bill_of_all(job).sum.net;
    bool whole = refund->amount == 0 || refund->amount >= charged;
    const LabMonth *of_job = month_use_lab(own, refund->lab->account);
    for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++) {
        Amount so_far = 0, drawn = 0;
        for (int at = 0; at < period_days(use->month); at++) {
            so_far += of_job->used[at][unit];
            Amount part =
                whole ? so_far
                      : number_round((double)so_far * fraction_of(refund->amount, charged), 0);
            Draw draw = {DRAW_REFUND, unit, use->month.first + at, .amount = part - drawn};
            drawn = part;
            if (draw.amount != 0)
                g_array_append_val(month_use_lab(use, refund->lab->account)->draws, draw);
        }
    }
    return true;
}

bool refunds_draw(Refunds *refunds, MonthUse *use, GError **error)
{
    g_autoptr(GPtrArray) found = refunds_of_month(refunds, use->month, error);
    for (unsigned i = 0; found && i < found->len; i++)
        if (!draw_refund(refunds->months, found->pdata[i], use, error))
            return false;
    return found != NULL;
}
