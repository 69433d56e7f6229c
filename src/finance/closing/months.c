/* months.c - which months are closed, and the Charger of each. */
#include "finance/closing/months.h"

#include "fairbill/books/known_labs.h"
#include "fairbill/policy/deployment.h"
#include "finance/closing/frozen.h"

typedef struct {
    KeptSite *site;
    Policy *policy;
    Charger *charger; /* made on first use */
} KeptMonth;

static void kept_month_free(void *data)
{
    KeptMonth *kept = data;
    g_clear_pointer(&kept->charger, charger_free);
    g_clear_pointer(&kept->policy, policy_free);
    kept_site_free(kept->site);
    g_free(kept);
}

Months *months_new(Books *books, const char *policy, GError **error)
{
    g_autoptr(GPtrArray) closings = store_closings(books->store, error);
    if (!closings)
        return NULL;
    GPtrArray *sources = store_sources(books->store, error);
    if (!sources)
        return NULL;
    Months *months = g_new(Months, 1);
    *months = (Months){books,
                       policy,
                       g_steal_pointer(&closings),
                       sources,
                       g_hash_table_new_full(NULL, NULL, NULL, kept_month_free),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)usage_sums_free),
                       .chargers = g_ptr_array_new_with_free_func((GDestroyNotify)charger_free)};
    return months;
}

void months_free(Months *months)
{
    if (months->spending)
        months->free_spending(months->spending);
    g_hash_table_unref(months->sums);
    g_hash_table_unref(months->kept);
    g_ptr_array_unref(months->chargers);
    g_ptr_array_unref(months->closings);
    g_ptr_array_unref(months->sources);
    g_free(months);
}

const Closing *months_closing(const Months *months, Period month)
{
    for (unsigned i = 0; i < months->closings->len; i++) {
        const Closing *closing = months->closings->pdata[i];
        if (closing->in_force && period_equals(closing->month, month))
            return closing;
    }
    return NULL;
}

Day months_closed_since(const Months *months, Period month)
{
    while (months_closing(months, period_month(month.first, -1)))
        month = period_month(month.first, -1);
    return month.first;
}

/* Where the closing's policy file is now, if it has been moved together with the site. */
static char *moved_policy(const Site *site, const Closing *closing)
{
    g_auto(GStrv) folder = g_strsplit(closing->folder, "/", -1);
    g_auto(GStrv) file = g_strsplit(closing->policy, "/", -1);
    size_t shared = 0;
    while (folder[shared] && g_strcmp0(folder[shared], file[shared]) == 0)
        shared++;
    g_autoptr(GString) path = g_string_new(site->folder);
    for (size_t i = shared; folder[i]; i++)
        g_string_append(path, "/..");
    for (size_t i = shared; file[i]; i++)
        g_string_append_printf(path, "/%s", file[i]);
    return g_canonicalize_filename(path->str, NULL);
}

bool is_what_if(const Site *site, const Closing *closing, const char *policy)
{
    g_autofree char *own =
        closing ? g_strdup(closing->policy) : policy_reference(site, site->policy);
    if (!policy || g_str_equal(policy, own))
        return false;
    g_autofree char *path = path_absolute(policy);
    g_autofree char *moved =
        closing && g_path_is_absolute(own) ? moved_policy(site, closing) : NULL;
    return !g_str_equal(path, own) && g_strcmp0(path, moved) != 0;
}

static KeptMonth *open_kept(Months *months, const Closing *closing, GError **error)
{
    KeptMonth *kept = g_hash_table_lookup(months->kept, closing);
    KeptSite *site = kept ? NULL : kept_site_open(months->books, closing, error);
    if (site) {
        kept = g_new0(KeptMonth, 1);
        kept->site = site;
        g_hash_table_insert(months->kept, (Closing *)closing, kept);
    }
    return kept;
}

const Site *months_site(Months *months, Period month, GError **error)
{
    const Closing *closing = months_closing(months, month);
    const KeptMonth *kept = closing ? open_kept(months, closing, error) : NULL;
    return kept ? kept->site->site : closing ? NULL : months->books->site;
}

/* Early releases did not record them. */
static bool bounds_of_closing(Months *months, const Closing *closing, MonthBounds *bounds,
                              GError **error)
{
    *bounds = (MonthBounds){closing->from, closing->to};
    if (!closing->early_rules)
        return true;
    const KeptMonth *kept = open_kept(months, closing, error);
    if (kept)
        *bounds = month_bounds(kept->site->site->zone, closing->month);
    return kept != NULL;
}

static Charger *kept_charger(Months *months, const Closing *closing, GError **error)
{
    KeptMonth *kept = open_kept(months, closing, error);
    MonthBounds bounds;
    if (!kept || !bounds_of_closing(months, closing, &bounds, error))
        return NULL;
    if (!kept->policy)
        kept->policy = site_open_policy(kept->site->site, kept->site->policy, error);
    if (kept->policy && !kept->charger)
        kept->charger = charger_new(&kept->site->books, months->books, kept->policy, closing->month,
                                    bounds, error);
    return kept->charger;
}

bool months_bounds(Months *months, Period month, MonthBounds *bounds, GError **error)
{
    const Closing *own = months_closing(months, month);
    if (own)
        return bounds_of_closing(months, own, bounds, error);
    *bounds = month_bounds(months->books->site->zone, month);
    const Closing *before = months_closing(months, period_month(month.first, -1));
    const Closing *after = months_closing(months, period_month(month.first, 1));
    MonthBounds earlier = {.to = bounds->from}, later = {.from = bounds->to};
    if ((before && !bounds_of_closing(months, before, &earlier, error)) ||
        (after && !bounds_of_closing(months, after, &later, error)))
        return false;
    *bounds = (MonthBounds){earlier.to, later.from};
    return true;
}

static bool check_policy_was_chosen(const Months *months, Policy *policy, Period month,
                                    GError **error)
{
    const Site *site = months->books->site;
    if (months->asked || site->names_policy ||
        finance_price_on(&site->finance, month.last) == NO_PRICE ||
        policy_follows_slurm(policy, month))
        return true;
    return fail(error,
                "the site has a price but names no policy, and the default one, %s, does not weigh "
                "jobs as Slurm does. Choose what labs are charged by, under [billing] in %s:\n"
                "  policy = recorded      (what Slurm billed)\n"
                "  policy = %s  (what 'fairbill weights' shows)",
                site->policy, site_path(site, SITE_SETTINGS_FILE), site->policy);
}

static bool check_funded_labs(Books *books, GError **error)
{
    g_autoptr(GList) labs = g_hash_table_get_values(books->site->finance.funding);
    g_autoptr(GHashTable) known = labs ? known_labs_new(books->site, error) : NULL;
    for (const GList *lab = labs; known && lab; lab = lab->next) {
        const Funding *row = &g_array_index((const GArray *)lab->data, Funding, 0);
        if (!known_lab(known, books, row->lab, error))
            return fail_in(error, site_path(books->site, "funds.csv"), row->line);
    }
    return !labs || known;
}

static Charger *todays_charger(Months *months, Policy *policy, Period month, MonthBounds bounds,
                               GError **error)
{
    for (unsigned i = 0; i < months->chargers->len; i++) {
        Charger *known = months->chargers->pdata[i];
        MonthBounds own = charger_bounds(known);
        if (charger_policy(known) == policy && own.from == bounds.from && own.to == bounds.to)
            return known;
    }
    Charger *charger = charger_new(months->books, months->books, policy, month, bounds, error);
    if (charger)
        g_ptr_array_add(months->chargers, charger);
    return charger;
}

Charger *months_charger_under(Months *months, Policy *policy, Period month, GError **error)
{
    return todays_charger(months, policy, month, month_bounds(months->books->site->zone, month),
                          error);
}

static Charger *open_charger(Months *months, Period month, GError **error)
{
    Policy *policy = books_policy(months->books, months->asked, error);
    if (!policy || !check_policy_was_chosen(months, policy, month, error))
        return NULL;
    months->funds_checked = months->funds_checked || check_funded_labs(months->books, error);
    MonthBounds bounds;
    return months->funds_checked && months_bounds(months, month, &bounds, error)
               ? todays_charger(months, policy, month, bounds, error)
               : NULL;
}

Charger *months_charger(Months *months, Period month, GError **error)
{
    const Closing *closing = months_closing(months, month);
    return closing ? kept_charger(months, closing, error) : open_charger(months, month, error);
}

Charger *months_charger_as_asked(Months *months, Period month, GError **error)
{
    return is_what_if(months->books->site, months_closing(months, month), months->asked)
               ? open_charger(months, month, error)
               : months_charger(months, month, error);
}

UsageSums *months_sums(Months *months, Charger *charger, bool by_run, GArray *readers)
{
    UsageSums *sums = g_hash_table_lookup(months->sums, charger);
    if (!sums) {
        g_autoptr(GArray) pass = readers ? g_array_ref(readers) : readers_new();
        g_hash_table_insert(months->sums, charger, sums = usage_sums_begin(charger, by_run, pass));
    }
    return sums;
}

/* How far a month's bounds in one zone can be from those in another. */
enum { ZONE_SLACK = 2 * SECONDS_PER_DAY };

int64_t last_source_of_month(const GPtrArray *sources, const Zone *zone, Period month)
{
    MonthBounds bounds = month_bounds(zone, month);
    for (unsigned i = sources->len; i-- > 0;)
        if (source_changed(sources->pdata[i], bounds.from - ZONE_SLACK, bounds.to + ZONE_SLACK))
            return ((const Source *)sources->pdata[i])->id;
    return 0;
}

static Period widened(Period span, Day first, Day last)
{
    return period_union(span, (Period){period_month(first, 0).first, period_month(last, 0).last});
}

Period months_on_record(const Months *months)
{
    const Zone *zone = months->books->site->zone;
    Period span = NO_DAYS;
    for (unsigned i = 0; i < months->sources->len; i++) {
        const Source *source = months->sources->pdata[i];
        if (source->changed_to)
            span =
                widened(span, MAX(zone_day(zone, source->changed_from - ZONE_SLACK), DAY_EARLIEST),
                        MIN(zone_day(zone, source->changed_to + ZONE_SLACK), DAY_LATEST));
    }
    for (unsigned i = 0; i < months->closings->len; i++) {
        Period month = ((const Closing *)months->closings->pdata[i])->month;
        span = widened(span, month.first, month.last);
    }
    return span;
}

bool months_settled(const Months *months, const Closing *closing)
{
    return last_source_of_month(months->sources, months->books->site->zone, closing->month) <=
           closing->settled_source;
}
