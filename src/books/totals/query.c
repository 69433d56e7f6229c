/* query.c - a period's usage, priced and filtered, into a group-by. */
#include "books/totals/labels.h"
#include "fairbill/base/slots.h"
#include "fairbill/slurm/assoc.h"

static bool value_names(const char *value, const Site *site, GroupKey key, const char *label)
{
    return key == KEY_LAB
               ? account_equal(site_lab(site, value)->account, site_lab(site, label)->account)
               : g_ascii_strcasecmp(value, label) == 0;
}

bool filter_keeps(const Filter *filter, const Site *site, GroupKey key, const char *label)
{
    if (!filter->only[key])
        return true;
    g_auto(GStrv) values = g_strsplit(filter->only[key], ",", -1);
    for (char **value = values; *value; value++)
        if (value_names(g_strstrip(*value), site, key, label))
            return true;
    return false;
}

/* One key of the filter, and what it has met. */
typedef struct {
    GroupKey key;
    Subject subject;
    GArray *met; /* slots of Met, by subject id */
} Condition;

typedef struct {
    const char *label;
    bool kept;
} Met;

struct TotalsReading {
    Books *books;
    TotalsQuery query;
    Pricer *pricer;
    GroupBy *groups;
    Condition conditions[KEY_COUNT];
    size_t condition_count;
    bool any_kept;
    GArray *midnights; /* slots of int64_t, by day; 0 until needed */
};

void totals_reading_free(TotalsReading *reading)
{
    for (size_t i = 0; i < reading->condition_count; i++)
        g_array_unref(reading->conditions[i].met);
    g_clear_pointer(&reading->midnights, g_array_unref);
    group_by_free(reading->groups);
    pricer_free(reading->pricer);
    g_free(reading);
}

/* Every condition sees everything, so that each can tell which of its values nothing had. */
static bool passes_filter(TotalsReading *reading, const PricedUse *priced)
{
    bool kept = true;
    for (size_t i = 0; i < reading->condition_count; i++) {
        const Condition *condition = &reading->conditions[i];
        Met *met = slot_at(condition->met, Met, subject_id(condition->subject, priced));
        if (G_UNLIKELY(!met->label)) {
            met->label = key_label(condition->key, reading->books, priced);
            met->kept = filter_keeps(&reading->query.filter, reading->books->site, condition->key,
                                     met->label);
        }
        kept &= met->kept;
    }
    reading->any_kept |= kept;
    return kept;
}

static void name_if_unmatched(const TotalsReading *reading, const Condition *condition,
                              const char *value, GString *text)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (unsigned id = 0; id < condition->met->len; id++) {
        const Met *met = &g_array_index(condition->met, Met, id);
        if (met->kept && value_names(value, reading->books->site, condition->key, met->label))
            return;
        if (met->label)
            g_ptr_array_add(labels, (char *)met->label);
    }
    g_ptr_array_add(labels, NULL);
    const Site *site = reading->books->site;
    /* A lab in labs.csv is idle, not misspelt. */
    if (condition->key == KEY_LAB && g_ptr_array_find(site->labs, site_lab(site, value), NULL))
        labels->pdata[0] = NULL;
    g_autofree char *hint = text_suggestion(value, (const char *const *)labels->pdata);
    g_string_append_printf(text, "%s%s '%s' has no usage in %s%s", text->len ? "\n" : "",
                           key_name(condition->key), value, period_name(reading->query.period).text,
                           hint);
}

static char *unmatched_values(const TotalsReading *reading)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < reading->condition_count; i++) {
        const Condition *condition = &reading->conditions[i];
        g_auto(GStrv) values = g_strsplit(reading->query.filter.only[condition->key], ",", -1);
        for (char **value = values; *value; value++)
            if (*g_strstrip(*value))
                name_if_unmatched(reading, condition, *value, text);
    }
    if (text->len == 0 && reading->condition_count > 1 && !reading->any_kept)
        g_string_append_printf(text, "no run in %s passes all of the filters",
                               period_name(reading->query.period).text);
    return g_string_free(text, text->len == 0);
}

static void add(const TotalsReading *reading, const PricedUse *priced)
{
    if (reading->query.add)
        reading->query.add(reading->groups, priced, reading->query.context);
    else
        group_by_add(reading->groups, priced);
}

static void read_day(const DailyUse *use, const Charge *charge, void *reading)
{
    PricedUse priced = {.use = use, .charge = charge};
    if (passes_filter(reading, &priced))
        add(reading, &priced);
}

static int64_t midnight(TotalsReading *reading, Day day)
{
    int64_t *time = slot_at(reading->midnights, int64_t, (unsigned)day);
    if (!*time)
        *time = zone_day_start(reading->books->site->zone, day);
    return *time;
}

static void add_run_by_day(TotalsReading *reading, const StoredRun *run, DailyUse use)
{
    int64_t runs = 1;
    for (; use.day <= reading->query.period.last && midnight(reading, use.day) < run->times.end;
         use.day++) {
        use.held = run_held_within(&run->times, midnight(reading, use.day),
                                   midnight(reading, use.day + 1));
        Charge charge;
        if (use.held.seconds == 0 ||
            !pricer_charge(reading->pricer, &use.holding, use.held, &charge))
            continue;
        charge.usage.runs = runs;
        runs = 0;
        add(reading, &(PricedUse){.use = &use, .charge = &charge, .run = run});
    }
}

static bool has_subject(const Grouping *grouping, Subject subject)
{
    for (size_t i = 0; i < grouping->count; i++)
        if (key_subject(grouping->keys[i]) == subject)
            return true;
    return false;
}

static void read_run(const StoredRun *run, const Charge *charge, void *context)
{
    TotalsReading *reading = context;
    const TotalsQuery *query = &reading->query;
    DailyUse use = {.holding = run->holding,
                    .day = MAX(run->holding.start_day, query->period.first),
                    .runs = 1,
                    .held = run_held_within(&run->times, midnight(reading, query->period.first),
                                            midnight(reading, query->period.last + 1))};
    PricedUse priced = {.use = &use, .charge = charge, .run = run};
    if (!passes_filter(reading, &priced))
        return;
    if (query->by_day || has_subject(&query->grouping, OF_DAY))
        add_run_by_day(reading, run, use);
    else
        add(reading, &priced);
}

static void meet_day(const DailyUse *use, const Charge *charge, void *reading)
{
    passes_filter(reading, &(PricedUse){.use = use, .charge = charge});
}

/* Whether the filter keeps a lab and user. It holds only once meet_day has seen the period. */
static bool wants_member(LabId lab, UserId user, void *context)
{
    const TotalsReading *reading = context;
    for (size_t i = 0; i < reading->condition_count; i++) {
        const Condition *condition = &reading->conditions[i];
        if (condition->subject <= OF_USER &&
            !slot_at(condition->met, Met, condition->subject == OF_LAB ? lab : user)->kept)
            return false;
    }
    return true;
}

static bool needs_runs(const TotalsQuery *query)
{
    return query->by_run || grouping_needs_runs(&query->grouping);
}

static bool read_runs(TotalsReading *reading, GError **error)
{
    reading->midnights = slots_new(sizeof(int64_t));
    const Filter *filter = &reading->query.filter;
    bool of_members = filter->only[KEY_LAB] || filter->only[KEY_USER];
    return pricer_each_run_of(reading->pricer, reading->query.period,
                              of_members ? wants_member : NULL, read_run, reading, error);
}

static TotalsReading *reading_new(Books *books, const TotalsQuery *query)
{
    TotalsReading *reading = g_new(TotalsReading, 1);
    *reading = (TotalsReading){.books = books,
                               .query = *query,
                               .groups = group_by_new(books, &query->grouping, query->sums)};
    for (GroupKey key = 0; key < KEY_COUNT; key++)
        if (query->filter.only[key] && key_subject(key) <= OF_DAY)
            reading->conditions[reading->condition_count++] =
                (Condition){key, key_subject(key), slots_new(sizeof(Met))};
    return reading;
}

TotalsReading *totals_begin(Books *books, const TotalsQuery *query, GArray *readers)
{
    TotalsReading *reading = reading_new(books, query);
    reading->pricer = pricer_new(books, query->policy);
    /* The days are priced even where runs are summed, since some faults, such as GPUs that Slurm
     * did not yet track, show only in the order of days. */
    add_reader(readers, (DayReader){reading->pricer, query->period,
                                    needs_runs(query) ? meet_day : read_day, reading});
    return reading;
}

Totals *totals_finish(TotalsReading *reading, GError **error)
{
    bool priced = pricer_check(reading->pricer, error) &&
                  (!needs_runs(&reading->query) || read_runs(reading, error));
    Totals *totals = priced ? group_by_finish(reading->groups, error) : NULL;
    if (totals) {
        totals->filtered = reading->condition_count > 0;
        totals->unmatched = unmatched_values(reading);
    }
    return totals;
}

Totals *books_totals(Books *books, const TotalsQuery *query, GError **error)
{
    g_autoptr(GArray) readers = readers_new();
    g_autoptr(TotalsReading) reading = totals_begin(books, query, readers);
    return books_each_day(books, readers, error) ? totals_finish(reading, error) : NULL;
}

/* A partition is told from a venue, which needs no tariff. */
static void meet_unpriced(const DailyUse *use, G_GNUC_UNUSED const Charge *none, void *context)
{
    TotalsReading *reading = context;
    VenueId venue = use->holding.venue;
    VenuePricing pricing = {store_venue(reading->books->store, venue), .hardware = "",
                            .index = venue};
    meet_day(use, &(Charge){.pricing = &pricing}, reading);
}

bool books_unmatched(Books *books, Period period, const Filter *filter, char **warning,
                     GError **error)
{
    g_autoptr(TotalsReading) reading =
        reading_new(books, &(TotalsQuery){period, .grouping = BY_LAB, .filter = *filter});
    g_autoptr(GArray) readers = readers_new();
    if (reading->condition_count > 0)
        add_reader(readers, (DayReader){NULL, period, meet_unpriced, reading});
    bool read = books_each_day(books, readers, error);
    *warning = read ? unmatched_values(reading) : NULL;
    return read;
}
