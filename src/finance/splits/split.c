/* split.c - a bill shared out among users, jobs, days or any other key of usage. */
#include "fairbill/finance/finance.h"
#include "finance/splits/charge_rows.h"
#include "finance/splits/month_split.h"

/* A user's cents are settled first, so that a member's jobs add up to that member. */
static Grouping keys_for_cents(const ChargesQuery *query)
{
    Grouping keys = {{KEY_USER}, 1};
    if (query->filter.only[KEY_PARTITION] && grouping_find(&query->grouping, KEY_PARTITION) < 0)
        keys.keys[keys.count++] = KEY_PARTITION;
    for (size_t i = 0; i < query->grouping.count; i++) {
        GroupKey key = query->grouping.keys[i];
        if (!(LINE_KEYS & 1U << key) && key != KEY_JOB && key != KEY_USER)
            keys.keys[keys.count++] = key;
    }
    bool of_users = query->filter.only[KEY_USER] ||
                    grouping_find(&query->grouping, KEY_USER) >= 0 ||
                    grouping_find(&query->grouping, KEY_JOB) >= 0;
    if (!of_users)
        memmove(keys.keys, keys.keys + 1, --keys.count * sizeof *keys.keys);
    return keys;
}

static void add_part(const UsagePart *part, void *groups)
{
    const StoredRun *run = part->priced ? part->priced->run : NULL;
    charge_sums_add(group_by_labelled_row(groups, part->labels, run), part->due);
}

static bool share_out_run(const StoredRun *run, void *context, G_GNUC_UNUSED GError **error)
{
    const GArray *walks = context;
    for (unsigned i = 0; i < walks->len; i++)
        charger_visit_run(&g_array_index(walks, ChargedWalk, i), run);
    return true;
}

/* A job's row is written once its runs have passed, so jobs are read across all months at once. */
static bool share_out_jobs(Books *books, const GPtrArray *splits, GroupBy *groups, GError **error)
{
    g_autoptr(GArray) walks = g_array_new(false, false, sizeof(ChargedWalk));
    MonthBounds all = {INT64_MAX, 0};
    for (unsigned i = 0; i < splits->len; i++) {
        ChargedWalk walk = month_split_walk(splits->pdata[i], add_part, groups);
        g_array_append_val(walks, walk);
        all = (MonthBounds){MIN(all.from, charger_bounds(walk.charger).from),
                            charger_bounds(walk.charger).to};
    }
    return store_each_run(books->store, all.from, all.to, share_out_run, walks, error);
}

/* Takes the lines that it shares out off `rest`. */
static Totals *share_out_usage(Books *books, const GPtrArray *splits, const Grouping *grouping,
                               Bill *rest, GError **error)
{
    g_autoptr(GroupBy) groups = group_by_new(books, grouping, CHARGE_SUMS);
    bool by_job = grouping_find(grouping, KEY_JOB) >= 0;
    for (unsigned i = 0; i < splits->len; i++) {
        const Bill *usage = month_split_finish(splits->pdata[i], error);
        if (!usage)
            return NULL;
        for (size_t at = 0; at < usage->lines->len; at++) {
            BillLine line = *bill_line(usage, at);
            line.due = due_negated(&line.due);
            bill_add_for_lab(rest, books->site, line);
        }
        if (!by_job)
            month_split_each_part(splits->pdata[i], add_part, groups);
    }
    return !by_job || share_out_jobs(books, splits, groups, error) ? group_by_finish(groups, error)
                                                                   : NULL;
}

static void keep_lines(Bill *bill, const Site *site, const Filter *filter, bool any)
{
    unsigned kept = 0;
    for (unsigned i = 0; any && i < bill->lines->len; i++)
        if (filter_keeps(filter, site, KEY_LAB,
                         site_lab(site, bill_line(bill, i)->account)->account))
            g_array_index(bill->lines, BillLine, kept++) = *bill_line(bill, i);
    g_array_set_size(bill->lines, kept);
}

static bool needs_usage(const ChargesQuery *query)
{
    for (size_t i = 0; i < query->grouping.count; i++)
        if (!(LINE_KEYS & 1U << query->grouping.keys[i]))
            return true;
    return query->filter.only[KEY_USER] || query->filter.only[KEY_PARTITION];
}

Charges *months_charges(Months *months, const ChargesQuery *query, GError **error)
{
    const Filter *filter = &query->filter;
    Books *books = months->books;
    g_autoptr(GArray) readers = readers_new();
    g_autoptr(GPtrArray) splits = month_splits_new();
    SplitQuery split = {query->period, keys_for_cents(query), .filter = *filter};
    if (needs_usage(query) && !month_splits_begin(splits, months, split, readers, error))
        return NULL;
    g_autoptr(Bill) bill =
        books_each_day(books, readers, error) ? months_bill(months, query->period, error) : NULL;
    if (!bill)
        return NULL;
    /* What the rows of usage leave over: entries, adjustments, and late jobs of closed months. */
    g_autoptr(Bill) rest = NULL;
    Totals *usage = NULL;
    if (splits->len > 0) {
        rest = bill_new(query->period);
        usage = share_out_usage(books, splits, &query->grouping, rest, error);
        if (!usage)
            return NULL;
        for (size_t i = 0; i < bill->lines->len; i++)
            bill_add_for_lab(rest, books->site, *bill_line(bill, i));
        bill_tidy(rest);
        keep_lines(rest, books->site, filter,
                   !filter->only[KEY_USER] && !filter->only[KEY_PARTITION]);
    }
    keep_lines(bill, books->site, filter, true);
    Charges *charges = bill_charges(rest ? rest : bill, &query->grouping, query->in_hours);
    if (usage)
        charges_take_usage(charges, usage);
    charges->bill = charges->own_bill = g_steal_pointer(&bill);
    charges->own_lines = g_steal_pointer(&rest);
    return charges;
}
