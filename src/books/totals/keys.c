/* keys.c - the one table of keys that usage is grouped by. */
#include "books/totals/labels.h"

static const char *lab_label(const Books *books, const PricedUse *priced)
{
    return books_lab(books, priced->use->holding.lab)->account;
}

static const char *department_label(const Books *books, const PricedUse *priced)
{
    return books_lab(books, priced->use->holding.lab)->department;
}

static const char *user_label(const Books *books, const PricedUse *priced)
{
    return store_user(books->store, priced->use->holding.user);
}

static const char *partition_label(G_GNUC_UNUSED const Books *books, const PricedUse *priced)
{
    return priced->charge->pricing->venue->partition;
}

static const char *cluster_label(G_GNUC_UNUSED const Books *books, const PricedUse *priced)
{
    return priced->charge->pricing->venue->cluster;
}

static const char *qos_label(G_GNUC_UNUSED const Books *books, const PricedUse *priced)
{
    return priced->charge->pricing->venue->qos;
}

static const char *hardware_label(G_GNUC_UNUSED const Books *books, const PricedUse *priced)
{
    return priced->charge->pricing->hardware;
}

static const char *day_label(G_GNUC_UNUSED const Books *books, const PricedUse *priced)
{
    return g_intern_string(day_iso(priced->use->day).text);
}

static const char *month_label(G_GNUC_UNUSED const Books *books, const PricedUse *priced)
{
    return g_intern_string(period_name(period_month(priced->use->day, 0)).text);
}

static const char *state_label(G_GNUC_UNUSED const Books *books, const PricedUse *priced)
{
    return run_state_name(priced->run->state);
}

static const struct {
    const char *name, *title;
    Subject subject;
    const char *(*label)(const Books *books, const PricedUse *priced);
} keys[KEY_COUNT] = {
    [KEY_LAB] = {"lab", "Lab", OF_LAB, lab_label},
    [KEY_USER] = {"user", "User", OF_USER, user_label},
    [KEY_PARTITION] = {"partition", "Partition", OF_PRICING, partition_label},
    [KEY_CLUSTER] = {"cluster", "Cluster", OF_PRICING, cluster_label},
    [KEY_QOS] = {"qos", "QOS", OF_PRICING, qos_label},
    [KEY_HARDWARE] = {"hardware", "Hardware", OF_PRICING, hardware_label},
    [KEY_DEPARTMENT] = {"department", "Department", OF_LAB, department_label},
    [KEY_DAY] = {"day", "Day", OF_DAY, day_label},
    [KEY_MONTH] = {"month", "Month", OF_DAY, month_label},
    [KEY_STATE] = {"state", "State", OF_STATE, state_label},
    [KEY_JOB] = {"job", "Job", OF_JOB, NULL},
    [KEY_FUND] = {"fund", "Fund", OF_CALLER, NULL},
    [KEY_RATE] = {"rate", "Rate", OF_CALLER, NULL},
};

const char *key_name(GroupKey key)
{
    return keys[key].name;
}

const char *key_title(GroupKey key)
{
    return keys[key].title;
}

Subject key_subject(GroupKey key)
{
    return keys[key].subject;
}

const char *key_label(GroupKey key, const Books *books, const PricedUse *priced)
{
    return g_intern_string(keys[key].label(books, priced));
}

const char *key_names(unsigned set)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (GroupKey key = 0; key < KEY_COUNT; key++)
        if (set & 1U << key)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", keys[key].name);
    return g_intern_string(names->str);
}

int grouping_find(const Grouping *grouping, GroupKey key)
{
    for (size_t i = 0; i < grouping->count; i++)
        if (grouping->keys[i] == key)
            return (int)i;
    return -1;
}

bool grouping_needs_runs(const Grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        if (key_subject(grouping->keys[i]) > OF_DAY && key_subject(grouping->keys[i]) <= OF_JOB)
            return true;
    return false;
}

void grouping_add(Grouping *grouping, GroupKey key)
{
    if (grouping_find(grouping, key) < 0)
        grouping->keys[grouping->count++] = key;
}

static bool add_key(Grouping *grouping, const char *word, unsigned allowed, GError **error)
{
    for (GroupKey key = 0; key < KEY_COUNT; key++) {
        if (!(allowed & 1U << key) || g_ascii_strcasecmp(word, keys[key].name) != 0)
            continue;
        if (grouping_find(grouping, key) >= 0)
            return fail_as(error, ERROR_USAGE, "--by names %s twice", word);
        grouping->keys[grouping->count++] = key;
        return true;
    }
    g_auto(GStrv) names = g_strsplit(key_names(allowed), ", ", -1);
    g_autofree char *hint =
        text_suggestion(g_str_equal(word, "account") ? "lab" : word, (const char *const *)names);
    return fail_as(error, ERROR_USAGE, "--by takes any of %s, not '%s'%s", key_names(allowed), word,
                   hint);
}

bool grouping_parse(const char *text, unsigned allowed, Grouping *grouping, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text ? text : "lab", ",", -1);
    *grouping = (Grouping){0};
    for (char **word = words; *word; word++)
        if (!add_key(grouping, g_strstrip(*word), allowed, error))
            return false;
    return true;
}
