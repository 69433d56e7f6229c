/* survey.c - what a dump's rows show about it: its clusters, its times, and jobs that it lacks.
 *
 * Slurm numbers jobs one by one, so a whole dump has about as many jobs as numbers went by. A quiet
 * or stopped cluster uses no numbers. Refused submissions use them too, hence the wide margins. */
#include "ingest/checks/survey.h"

#include "fairbill/base/amount.h"
#include "fairbill/base/slots.h"

enum {
    LEAST_ABSENT = 50,
    LEAST_HOLE_HOURS = 48,
    LEAST_RUNS_AT_ONCE = 20,
    LAST_HOURS = 6,
    LEAST_LULL_HOURS = 14 * 24,
    FURTHEST_AHEAD = 1 << 24, /* beyond this it is the number of another cluster of a federation */
};

/* The runs that were submitted in one hour. */
typedef struct {
    int hour;
    uint32_t highest_number;
    int64_t runs;
} Hour;

typedef struct {
    Text name;
    GHashTable *hours; /* a set of Hour; NULL for a cluster that the dump does not have */
    Hour *last;
} Cluster;

struct Survey {
    GArray *clusters; /* by id */
    const DictEntry *first_member, *first_venue;
    bool users_differ, labs_differ, partitions_differ;
    int64_t first_submit, latest_end, runs_at_latest_end;
    int64_t seconds; /* of all its runs */
    bool has_unfinished;
};

/* Job numbers that went by while the dump's window was surely open. */
typedef struct {
    int64_t passed, absent;
    int64_t most_absent_in_hole;
} Numbers;

static void cluster_clear(void *cluster)
{
    g_clear_pointer(&((Cluster *)cluster)->hours, g_hash_table_unref);
}

Survey *survey_new(void)
{
    Survey *survey = g_new0(Survey, 1);
    survey->first_submit = INT64_MAX;
    survey->clusters = slots_new(sizeof(Cluster));
    g_array_set_clear_func(survey->clusters, cluster_clear);
    return survey;
}

void survey_free(Survey *survey)
{
    g_array_unref(survey->clusters);
    g_free(survey);
}

static Hour *hour_of(Survey *survey, const RunRow *row)
{
    Cluster *cluster = slot_at(survey->clusters, Cluster, row->entries[CLUSTERS]->id);
    int hour = (int)(row->times.submit / SECONDS_PER_HOUR);
    if (cluster->last && cluster->last->hour == hour)
        return cluster->last;
    if (!cluster->hours) {
        cluster->name = row->entries[CLUSTERS]->parts[0];
        cluster->hours = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
    }
    cluster->last = g_hash_table_lookup(cluster->hours, &hour);
    if (!cluster->last) {
        cluster->last = g_memdup2(&(Hour){.hour = hour}, sizeof(Hour));
        g_hash_table_add(cluster->hours, cluster->last);
    }
    return cluster->last;
}

static void note_difference(bool *differ, const DictEntry *first, const DictEntry *entry, int part)
{
    if (!*differ && entry != first)
        *differ = !texts_equal(first->parts[part], entry->parts[part]);
}

void survey_see(Survey *survey, const RunRow *row)
{
    Hour *hour = hour_of(survey, row);
    hour->runs++;
    survey->first_submit = MIN(survey->first_submit, row->times.submit);
    if (row->times.end >= survey->latest_end)
        survey->runs_at_latest_end =
            row->times.end > survey->latest_end ? 1 : survey->runs_at_latest_end + 1;
    survey->seconds += row->times.end - row->times.start;
    survey->latest_end = MAX(survey->latest_end, row->times.end);
    survey->has_unfinished |= row->times.unfinished;
    hour->highest_number = MAX(hour->highest_number, row->job.number);

    const DictEntry *member = row->entries[MEMBERS], *venue = row->entries[VENUES];
    if (!survey->first_member) {
        survey->first_member = member;
        survey->first_venue = venue;
    }
    note_difference(&survey->users_differ, survey->first_member, member, MEMBER_USER);
    note_difference(&survey->labs_differ, survey->first_member, member, MEMBER_LAB);
    note_difference(&survey->partitions_differ, survey->first_venue, venue, VENUE_PARTITION);
}

int64_t survey_first_submit(const Survey *survey)
{
    return survey->first_submit;
}

int64_t survey_taken(const Survey *survey)
{
    return survey->has_unfinished ? survey->latest_end + 1 : 0; /* a window may end at 23:59:59 */
}

bool survey_stops_short(const Survey *survey, const DumpSummary *summary, int64_t midnight)
{
    if (survey->has_unfinished || survey->latest_end > midnight ||
        survey->latest_end < midnight - LAST_HOURS * SECONDS_PER_HOUR)
        return false;
    int64_t at_once = survey->seconds / MAX(midnight - summary->earliest_end, SECONDS_PER_DAY);
    bool is_cut = survey->latest_end >= midnight - 1 &&
                  survey->runs_at_latest_end > at_once / 20; /* by sacct -T */
    return at_once >= LEAST_RUNS_AT_ONCE && !is_cut;
}

char *survey_clusters(const Survey *survey)
{
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < survey->clusters->len; i++) {
        const Cluster *cluster = &g_array_index(survey->clusters, Cluster, i);
        if (cluster->name.length > 0)
            g_string_append_printf(names, "%s%s", names->len ? "," : "", cluster->name.data);
    }
    return g_string_free(g_string_ascii_down(names), false);
}

static int by_hour(const void *left, const void *right)
{
    return ((const Hour *)left)->hour - ((const Hour *)right)->hour;
}

/* An array's tasks take their numbers later, as they start, so spare runs are carried forward. */
static Numbers count_numbers(const Cluster *cluster, int64_t opened)
{
    g_autoptr(GList) hours = g_list_sort(g_hash_table_get_keys(cluster->hours), by_hour);
    Numbers numbers = {0};
    Hour front = {0};
    int64_t spare = 0;
    for (const GList *item = hours; item; item = item->next) {
        const Hour *hour = item->data;
        int64_t passed = (int64_t)hour->highest_number - front.highest_number;
        spare += hour->runs;
        if (passed <= 0)
            continue;
        if (front.hour >= opened / SECONDS_PER_HOUR && passed < FURTHEST_AHEAD) {
            int64_t absent = MAX(passed - spare, 0);
            spare = MAX(spare - passed, 0);
            numbers.passed += passed;
            numbers.absent += absent;
            if (hour->hour - front.hour > LEAST_HOLE_HOURS)
                numbers.most_absent_in_hole = MAX(numbers.most_absent_in_hole, absent);
        } else {
            spare = MAX(spare - 1, 0);
            /* Numbers that went by before the window opened still count as absent if weeks
             * then passed with no job, as in a dump from sacct -j. */
            if (front.hour && passed < FURTHEST_AHEAD &&
                hour->hour - opened / SECONDS_PER_HOUR > LEAST_LULL_HOURS)
                numbers.absent = numbers.most_absent_in_hole = MAX(passed - hour->runs, 0);
        }
        front = *hour;
    }
    return numbers;
}

/* Says what the dump lacks if all its runs share a user, account or partition; else NULL. */
static const char *narrowness(const Survey *survey)
{
    if (!survey->users_differ && survey->first_member->parts[MEMBER_USER].length > 0)
        return "the jobs of all users but one";
    if (!survey->labs_differ)
        return "the jobs of all accounts but one";
    return survey->partitions_differ ? NULL : "the jobs of all partitions but one";
}

const char *survey_lack(const Survey *survey, const DumpSummary *summary)
{
    for (unsigned i = 0; summary->earliest_end && i < survey->clusters->len; i++) {
        const Cluster *cluster = &g_array_index(survey->clusters, Cluster, i);
        if (!cluster->hours)
            continue;
        Numbers numbers = count_numbers(cluster, summary->earliest_end);
        int64_t absent = numbers.absent - summary->never_started;
        if (absent < LEAST_ABSENT)
            continue;
        if (absent > numbers.passed / 3 && narrowness(survey))
            return narrowness(survey);
        if (absent > numbers.passed / 10 * 9)
            return "most jobs";
        if (numbers.most_absent_in_hole - summary->never_started >= LEAST_ABSENT)
            return "the jobs of some days in its middle";
    }
    return NULL;
}
