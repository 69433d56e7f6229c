/* usage_sums.c - one month's billing, summed by lab and day, before any money is made of it. */
#include "finance/charging/usage_sums.h"

typedef struct {
    StretchVisit visit;
    void *context;
} Watcher;

struct UsageSums {
    ChargedWalk walk;
    const Site *site;
    GArray *readers; /* of the pass that it is in, or NULL where it has `runs` */
    const GArray *runs;
    Grouping grouping;
    GroupBy *kinds;      /* of use; a row's data is its Stretch on each day of the month */
    GHashTable *by_name; /* of Stretch: by lab, days and terms */
    GArray *watchers;
    GPtrArray *stretches; /* NULL until it is finished */
    GError *failure;
};

static void stretch_free(void *data)
{
    Stretch *stretch = data;
    terms_clear(&stretch->terms);
    for (int part = 0; part < BILLING_PARTS; part++)
        g_free(stretch->daily[part]);
    g_free(stretch);
}

void usage_sums_free(UsageSums *sums)
{
    const GPtrArray *rows = group_by_rows(sums->kinds);
    for (unsigned i = 0; i < rows->len; i++)
        g_free(((TotalsRow *)rows->pdata[i])->data);
    group_by_free(sums->kinds);
    g_clear_pointer(&sums->readers, g_array_unref);
    g_clear_pointer(&sums->stretches, g_ptr_array_unref);
    g_hash_table_unref(sums->by_name);
    g_array_unref(sums->watchers);
    g_clear_error(&sums->failure);
    g_free(sums);
}

/* Takes the terms. */
static Stretch *stretch_for(UsageSums *sums, const Lab *lab, Period days, Terms terms)
{
    g_autofree char *name =
        g_strdup_printf("%s\n%d %d\n%s", lab->account, days.first, days.last, terms.text);
    Stretch *stretch = g_hash_table_lookup(sums->by_name, name);
    if (stretch) {
        terms_clear(&terms);
        return stretch;
    }
    stretch = g_new(Stretch, 1);
    *stretch = (Stretch){lab, days, terms, .index = g_hash_table_size(sums->by_name)};
    g_hash_table_insert(sums->by_name, g_steal_pointer(&name), stretch);
    return stretch;
}

static const char *label_of(const UsageSums *sums, const TotalsRow *row, GroupKey key)
{
    int at = grouping_find(&sums->grouping, key);
    return at < 0 ? "" : row->labels[at];
}

static Stretch **daily_stretches(UsageSums *sums, const TotalsRow *kind)
{
    UseKind use = {site_lab(sums->site, kind->labels[0]), label_of(sums, kind, KEY_PARTITION),
                   label_of(sums, kind, KEY_QOS)};
    Period month = sums->walk.days;
    Stretch **daily = g_new(Stretch *, MOST_MONTH_DAYS);
    Day first = month.first;
    Terms terms = terms_on(sums->site, &use, first);
    for (Day day = first + 1; first <= month.last; day++) {
        Terms next = day <= month.last ? terms_on(sums->site, &use, day) : (Terms){0};
        if (g_strcmp0(next.text, terms.text) == 0) {
            terms_clear(&next);
            continue;
        }
        Stretch *stretch = stretch_for(sums, use.lab, (Period){first, day - 1}, terms);
        for (; first < day; first++)
            daily[first - month.first] = stretch;
        terms = next;
    }
    return daily;
}

static Stretch *stretch_of(UsageSums *sums, const PricedUse *priced)
{
    TotalsRow *kind = group_by_row(sums->kinds, priced);
    if (G_UNLIKELY(!kind->data))
        kind->data = (void *)daily_stretches(sums, kind);
    return ((Stretch **)kind->data)[priced->use->day - sums->walk.days.first];
}

const Stretch *usage_sums_stretch(UsageSums *sums, const PricedUse *priced)
{
    return stretch_of(sums, priced);
}

static void add_parts(const PricedUse *priced, const Amount parts[BILLING_PARTS], void *context)
{
    UsageSums *sums = context;
    Stretch *stretch = stretch_of(sums, priced);
    for (int part = 0; part < BILLING_PARTS; part++) {
        if (parts[part] == 0)
            continue;
        if (G_UNLIKELY(!stretch->daily[part]))
            stretch->daily[part] = g_new0(Amount, MOST_MONTH_DAYS);
        stretch->daily[part][priced->use->day - sums->walk.days.first] += parts[part];
    }
    for (unsigned i = 0; i < sums->watchers->len; i++) {
        const Watcher *watcher = &g_array_index(sums->watchers, Watcher, i);
        watcher->visit(stretch, priced, parts, watcher->context);
    }
}

static UsageSums *sums_new(Charger *charger)
{
    Books *books = charger_books(charger);
    UsageSums *sums = g_new(UsageSums, 1);
    *sums = (UsageSums){
        .walk = {charger, charger_month(charger), add_parts, .context = sums},
        .site = books->site,
        .grouping = terms_keys(&books->site->finance),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, stretch_free),
        .watchers = g_array_new(false, false, sizeof(Watcher)),
    };
    sums->kinds = group_by_new(books, &sums->grouping, 0);
    return sums;
}

UsageSums *usage_sums_begin(Charger *charger, bool by_run, GArray *readers)
{
    UsageSums *sums = sums_new(charger);
    sums->walk.by_run = by_run;
    sums->readers = g_array_ref(readers);
    charger_walk_begin(&sums->walk, readers);
    return sums;
}

UsageSums *usage_sums_of_runs(Charger *charger, const GArray *runs)
{
    UsageSums *sums = sums_new(charger);
    sums->runs = runs;
    return sums;
}

void usage_sums_watch(UsageSums *sums, StretchVisit visit, void *context)
{
    g_assert(!sums->stretches && g_hash_table_size(sums->by_name) == 0);
    g_array_append_vals(sums->watchers, &(Watcher){visit, context}, 1);
}

static bool read_usage(const UsageSums *sums, GError **error)
{
    if (!sums->readers)
        return charger_walk_runs(&sums->walk, sums->runs, error);
    return books_each_day(charger_books(sums->walk.charger), sums->readers, error) &&
           charger_walk_finish(&sums->walk, error);
}

bool usage_sums_finish(UsageSums *sums, GError **error)
{
    if (!sums->stretches && !sums->failure && read_usage(sums, &sums->failure)) {
        g_autoptr(GList) names =
            g_list_sort(g_hash_table_get_keys(sums->by_name), (GCompareFunc)strcmp);
        sums->stretches = g_ptr_array_new();
        for (const GList *name = names; name; name = name->next)
            g_ptr_array_add(sums->stretches, g_hash_table_lookup(sums->by_name, name->data));
    }
    if (sums->failure)
        g_propagate_error(error, g_error_copy(sums->failure));
    return !sums->failure;
}

Charger *usage_sums_charger(const UsageSums *sums)
{
    return sums->walk.charger;
}

const GPtrArray *usage_sums_stretches(const UsageSums *sums)
{
    return sums->stretches;
}
