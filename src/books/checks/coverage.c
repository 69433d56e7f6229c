/* coverage.c - how far the stored dumps can be trusted for a period. */
#include "fairbill/books/books.h"
#include "fairbill/store/closings.h"

enum { MOST_GAPS_NAMED = 6 };

static void mark_days(bool *marks, Period period, Period days)
{
    for (Day day = MAX(days.first, period.first); day <= MIN(days.last, period.last); day++)
        marks[day - period.first] = true;
}

static Period history_of(const Coverage *coverage)
{
    return (Period){DAY_EARLIEST, period_month(coverage->period.last, 0).last};
}

static void withdraw_day(Coverage *coverage, Day day, const char *cause)
{
    if (!period_holds(history_of(coverage), day) || !coverage->history[day])
        return;
    coverage->history[day] = false;
    if (!coverage->cause && period_holds(coverage->period, day))
        coverage->cause = g_strdup(cause);
}

/* Cluster -> array of Period, one for each dump. Dumps that name no cluster are under "". */
static GHashTable *windows_by_cluster(const GPtrArray *sources)
{
    GHashTable *clusters =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (period_is_empty(source->covers))
            continue;
        for (const char *rest = source->clusters; rest;) {
            const char *comma = strchr(rest, ',');
            g_autofree char *name = g_strndup(rest, strcspn(rest, ","));
            if (!g_hash_table_contains(clusters, name))
                g_hash_table_insert(clusters, g_strdup(name),
                                    g_array_new(false, false, sizeof(Period)));
            g_array_append_val(g_hash_table_lookup(clusters, name), source->covers);
            rest = comma ? comma + 1 : NULL;
        }
    }
    return clusters;
}

/* A cluster is taken to be in service from its first dump to the end of the month
 * after its last. */
static void require_cluster(Coverage *coverage, const char *cluster, const GArray *own,
                            const GArray *unnamed)
{
    Period served = NO_DAYS;
    for (unsigned i = 0; i < own->len; i++)
        served = period_union(served, g_array_index(own, Period, i));
    served.last = period_month(served.last, 1).last;
    served = period_overlap(served, history_of(coverage));
    if (period_is_empty(served))
        return;

    g_autofree bool *covered = g_new0(bool, period_days(served));
    for (unsigned i = 0; i < own->len; i++)
        mark_days(covered, served, g_array_index(own, Period, i));
    for (unsigned i = 0; unnamed && i < unnamed->len; i++)
        mark_days(covered, served, g_array_index(unnamed, Period, i));
    g_autofree char *cause = g_strdup_printf("on cluster %s", cluster);
    for (Day day = served.first; day <= served.last; day++)
        if (!covered[day - served.first])
            withdraw_day(coverage, day, cause);
}

static void require_clusters(Coverage *coverage, const GPtrArray *sources)
{
    g_autoptr(GHashTable) clusters = windows_by_cluster(sources);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(clusters), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        if (*(const char *)name->data)
            require_cluster(coverage, name->data, g_hash_table_lookup(clusters, name->data),
                            g_hash_table_lookup(clusters, ""));
}

typedef struct {
    Coverage *coverage;
    const Zone *zone;
    int64_t from, to, history_to;
} UnfinishedWalk;

/* A whole dump of the day on which a run was last seen going would have seen it later. */
static bool see_unfinished(const StoredRun *run, void *context, G_GNUC_UNUSED GError **error)
{
    const UnfinishedWalk *walk = context;
    int64_t unseen = run->times.end + 1; /* a window may end at 23:59:59 */
    if (run_is_runaway(&run->times)) {
        walk->coverage->runaways += run_held_within(&run->times, walk->from, walk->to).seconds > 0;
    } else if (unseen < walk->history_to) {
        g_autofree char *cause =
            g_strdup_printf("job %s was last seen still running", job_id_text(run->job).text);
        withdraw_day(walk->coverage, zone_day(walk->zone, unseen), cause);
    }
    return true;
}

static bool any_closed(const GPtrArray *closings, Period period)
{
    for (unsigned i = 0; i < closings->len; i++) {
        const Closing *closing = closings->pdata[i];
        if (closing->in_force && periods_meet(closing->month, period))
            return true;
    }
    return false;
}

/* Fills in the days of the coverage's period. */
static void copy_days(Coverage *coverage, const bool *history)
{
    Period period = coverage->period;
    coverage->covered = g_new(bool, period_days(period));
    for (Day day = period.first; day <= period.last; day++) {
        coverage->covered[day - period.first] = day >= DAY_EARLIEST && history[day];
        coverage->missing_days += !coverage->covered[day - period.first];
    }
}

Coverage *books_coverage(Books *books, Period period, GError **error)
{
    g_autoptr(GPtrArray) sources = store_sources(books->store, error);
    g_autoptr(GPtrArray) closings = sources ? store_closings(books->store, error) : NULL;
    if (!closings)
        return NULL;
    g_autoptr(Coverage) coverage = g_new(Coverage, 1);
    *coverage = (Coverage){.period = period, .any_closed = any_closed(closings, period)};
    Period history = history_of(coverage);
    coverage->history = g_new0(bool, period_days(history));
    g_autofree bool *has_requeues = g_new0(bool, period_days(period));
    for (unsigned i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        mark_days(coverage->history, history, source->covers);
        if (!source->lacks_requeues)
            mark_days(has_requeues, period, source->covers);
    }
    require_clusters(coverage, sources);

    const Zone *zone = books->site->zone;
    UnfinishedWalk walk = {coverage, zone, zone_day_start(zone, period.first),
                           zone_day_start(zone, period.last + 1),
                           zone_day_start(zone, history.last + 1)};
    if (!store_each_unfinished(books->store, see_unfinished, &walk, error))
        return NULL;
    copy_days(coverage, coverage->history);
    for (int day = 0; day < period_days(period); day++)
        coverage->days_lacking_requeues += coverage->covered[day] && !has_requeues[day];
    return g_steal_pointer(&coverage);
}

Coverage *coverage_of_days(const Coverage *known, Period days)
{
    g_assert(known->history && days.last <= history_of(known).last);
    Coverage *coverage = g_new(Coverage, 1);
    *coverage = (Coverage){.period = days};
    copy_days(coverage, known->history);
    return coverage;
}

int coverage_missing_in(const Coverage *known, Period days)
{
    g_autoptr(Coverage) coverage = coverage_of_days(known, days);
    return coverage->missing_days;
}

void coverage_free(Coverage *coverage)
{
    if (!coverage)
        return;
    g_free(coverage->covered);
    g_free(coverage->history);
    g_free(coverage->cause);
    g_free(coverage);
}

GArray *coverage_gaps(const Coverage *coverage)
{
    GArray *gaps = g_array_new(false, false, sizeof(Period));
    Period period = coverage->period;
    for (Day day = period.first; day <= period.last; day++) {
        if (coverage_has(coverage, day))
            continue;
        Period gap = {day, day};
        while (day < period.last && !coverage_has(coverage, day + 1))
            gap.last = ++day;
        g_array_append_val(gaps, gap);
    }
    return gaps;
}

char *coverage_missing_text(const Coverage *coverage)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GArray) gaps = coverage_gaps(coverage);
    for (unsigned i = 0; i < MIN(gaps->len, MOST_GAPS_NAMED); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "",
                               period_name(g_array_index(gaps, Period, i)).text);
    if (gaps->len > MOST_GAPS_NAMED)
        g_string_append(text, " and more");
    if (coverage->cause)
        g_string_append_printf(text, " (%s)", coverage->cause);
    return g_string_free(text, false);
}
