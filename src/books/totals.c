/* totals.c - priced usage, grouped. */
#include "fairbill/books/totals.h"

#include "fairbill/base/slots.h"

/* What a key's label is a function of: each has small ids, so each label is worked out once. */
typedef enum { OF_LAB, OF_USER, OF_PRICING, OF_DAY } Subject;

static const struct {
    const char *name, *title;
    Subject subject;
} keys[KEY_COUNT] = {
    [KEY_LAB] = {"lab", "Lab", OF_LAB},
    [KEY_USER] = {"user", "User", OF_USER},
    [KEY_PARTITION] = {"partition", "Partition", OF_PRICING},
    [KEY_CLUSTER] = {"cluster", "Cluster", OF_PRICING},
    [KEY_QOS] = {"qos", "QOS", OF_PRICING},
    [KEY_HARDWARE] = {"hardware", "Hardware", OF_PRICING},
    [KEY_DEPARTMENT] = {"department", "Department", OF_LAB},
    [KEY_DAY] = {"day", "Day", OF_DAY},
    [KEY_MONTH] = {"month", "Month", OF_DAY},
};

const char *key_name(Key key)
{
    return keys[key].name;
}

const char *key_title(Key key)
{
    return keys[key].title;
}

static bool groups_by(const Grouping *grouping, Key key)
{
    for (size_t i = 0; i < grouping->count; i++)
        if (grouping->keys[i] == key)
            return true;
    return false;
}

static bool add_key(Grouping *grouping, const char *word, GError **error)
{
    const char *names[KEY_COUNT + 1] = {0};
    for (Key key = 0; key < KEY_COUNT; key++) {
        names[key] = keys[key].name;
        if (g_ascii_strcasecmp(word, names[key]) != 0)
            continue;
        if (groups_by(grouping, key))
            return fail_as(error, ERROR_USAGE, "--by names %s twice", word);
        grouping->keys[grouping->count++] = key;
        return true;
    }
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    g_autofree char *hint = text_suggestion(g_str_equal(word, "account") ? "lab" : word, names);
    return fail_as(error, ERROR_USAGE, "--by takes any of %s, not '%s'%s", list, word, hint);
}

bool grouping_parse(const char *text, Grouping *grouping, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    *grouping = (Grouping){0};
    for (char **word = words; *word; word++)
        if (!add_key(grouping, g_strstrip(*word), error))
            return false;
    return true;
}

typedef struct {
    Books *books;
    Period period;
    Totals *totals;
    Pricer *other;
    GArray *labels[KEY_COUNT]; /* by subject id; equal labels have one address */
    GArray *rows;
    uint32_t *buckets; /* open addressing: a row's index + 1, or 0 */
    size_t bucket_count;
} Tally;

static const char *spell_label(const Tally *tally, Key key, const DailyUse *use,
                               const Pricing *pricing)
{
    const Store *store = tally->books->store;
    const Lab *lab = books_lab(tally->books, use->holding.lab);
    DateText day = day_iso(use->day);
    DateText month = period_name(period_month(use->day, 0));
    const char *labels[KEY_COUNT] = {
        [KEY_LAB] = lab->account,
        [KEY_USER] = store_user(store, use->holding.user),
        [KEY_PARTITION] = pricing->venue->partition,
        [KEY_CLUSTER] = pricing->venue->cluster,
        [KEY_QOS] = pricing->venue->qos,
        [KEY_HARDWARE] = pricing->hardware,
        [KEY_DEPARTMENT] = lab->department,
        [KEY_DAY] = day.text,
        [KEY_MONTH] = month.text,
    };
    return g_string_chunk_insert_const(tally->totals->strings, labels[key]);
}

static uint32_t *find_bucket(const Tally *tally, const char *const *labels)
{
    size_t count = tally->totals->grouping.count;
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ (uintptr_t)labels[i]) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t at = hash >> 32;; at++) {
        uint32_t *bucket = &tally->buckets[at & (tally->bucket_count - 1)];
        if (!*bucket)
            return bucket;
        const TotalsRow *row = &g_array_index(tally->rows, TotalsRow, *bucket - 1);
        size_t same = 0;
        while (same < count && row->labels[same] == labels[same])
            same++;
        if (same == count)
            return bucket;
    }
}

static void grow_buckets(Tally *tally)
{
    g_free(tally->buckets);
    tally->bucket_count = MAX(256, tally->bucket_count * 4);
    tally->buckets = g_new0(uint32_t, tally->bucket_count);
    for (unsigned i = 0; i < tally->rows->len; i++)
        *find_bucket(tally, g_array_index(tally->rows, TotalsRow, i).labels) = i + 1;
}

static TotalsRow *row_for(Tally *tally, const DailyUse *use, const Pricing *pricing)
{
    const Grouping *grouping = &tally->totals->grouping;
    const unsigned ids[] = {
        [OF_LAB] = use->holding.lab,
        [OF_USER] = use->holding.user,
        [OF_PRICING] = pricing->index,
        [OF_DAY] = use->day - tally->period.first,
    };
    const char *labels[KEY_COUNT] = {0};
    for (size_t i = 0; i < grouping->count; i++) {
        Key key = grouping->keys[i];
        const char **label = slot_at(tally->labels[i], const char *, ids[keys[key].subject]);
        if (G_UNLIKELY(!*label))
            *label = spell_label(tally, key, use, pricing);
        labels[i] = *label;
    }
    if (tally->rows->len * 2 >= tally->bucket_count)
        grow_buckets(tally);
    uint32_t *bucket = find_bucket(tally, labels);
    if (!*bucket) {
        unsigned added = tally->rows->len;
        memcpy(slot_at(tally->rows, TotalsRow, added)->labels, labels, sizeof labels);
        *bucket = tally->rows->len;
    }
    return &g_array_index(tally->rows, TotalsRow, *bucket - 1);
}

static void tally_use(const DailyUse *use, const Charge *charge, void *context)
{
    Tally *tally = context;
    TotalsRow *row = row_for(tally, use, charge->pricing);
    usage_add(&tally->totals->sum, &charge->usage);
    usage_add(&row->usage, &charge->usage);

    /* A run that began earlier is also new to the row of each later day or month. */
    const Grouping *grouping = &tally->totals->grouping;
    if (charge->usage.runs == 0 &&
        (groups_by(grouping, KEY_DAY) ||
         (groups_by(grouping, KEY_MONTH) && day_to_date(use->day).day == 1)))
        row->usage.runs += use->runs;

    Charge other;
    if (tally->other && pricer_charge_day(tally->other, use, tally->period.first, &other)) {
        row->other_billing += other.usage.billing;
        tally->totals->other_billing += other.usage.billing;
    }
}

static int by_labels(const void *left, const void *right)
{
    const char *const *one = ((const TotalsRow *)left)->labels;
    const char *const *other = ((const TotalsRow *)right)->labels;
    for (size_t i = 0; i < KEY_COUNT; i++)
        if (one[i] != other[i])
            return strcmp(one[i], other[i]);
    return 0;
}

Totals *books_totals_pair(Books *books, Period period, Policy *policy, Policy *other,
                          const Grouping *grouping, GError **error)
{
    g_autoptr(Totals) totals = g_rc_box_new(Totals);
    *totals = (Totals){.grouping = *grouping, .strings = g_string_chunk_new(4096)};
    g_autoptr(Pricer) pricer = pricer_new(books, policy);
    g_autoptr(Pricer) other_pricer = other ? pricer_new(books, other) : NULL;
    Tally tally = {.books = books,
                   .period = period,
                   .totals = totals,
                   .other = other_pricer,
                   .rows = slots_new(sizeof(TotalsRow))};
    for (size_t i = 0; i < grouping->count; i++)
        tally.labels[i] = slots_new(sizeof(char *));

    bool priced = pricer_each_day(pricer, period, tally_use, &tally, error) &&
                  (!other || pricer_check(other_pricer, error));
    g_free(tally.buckets);
    g_array_sort(tally.rows, by_labels);
    totals->count = tally.rows->len;
    totals->rows = (void *)g_array_free(tally.rows, false);
    for (size_t i = 0; i < grouping->count; i++)
        g_array_unref(tally.labels[i]);
    return priced ? g_steal_pointer(&totals) : NULL;
}

Totals *books_totals(Books *books, Period period, Policy *policy, const Grouping *grouping,
                     GError **error)
{
    return books_totals_pair(books, period, policy, NULL, grouping, error);
}

Totals *totals_hold(Totals *totals)
{
    return g_rc_box_acquire(totals);
}

static void totals_clear(void *data)
{
    Totals *totals = data;
    g_free(totals->rows);
    g_string_chunk_free(totals->strings);
}

void totals_free(Totals *totals)
{
    if (totals)
        g_rc_box_release_full(totals, totals_clear);
}
