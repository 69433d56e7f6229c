/* group_by.c - the one group-by: finds the row of some usage, and adds to it.
 *
 * A row is one block: a TotalsRow, the caller's sums, the NULL-ended labels and, for a job, the
 * text of its id. Labels are interned, so rows are told apart by addresses alone.
 *
 * Grouped by job, only the rows of the job at hand are in memory. The rest are in a file, from
 * which a requeued job's are read back when its next run comes. */
#include "books/totals/labels.h"
#include "books/totals/row_file.h"
#include "fairbill/base/slots.h"

/* Each cluster has its own ids, and uses them again in time, so an id alone is not one job. */
typedef struct {
    JobId id;
    LabId lab;
    UserId user;
    const char *cluster;
} JobKey;

/* A job that may have further runs, and where its rows are in the file. */
typedef struct {
    JobKey key;
    unsigned count;
    size_t places[];
} RequeuedJob;

struct GroupBy {
    Books *books;
    Totals *totals;
    Subject subjects[KEY_COUNT];
    GArray *labels[KEY_COUNT]; /* slots of labels, by subject id */
    GArray *by_subject;        /* slots of rows, where all keys have one subject; else NULL */
    GHashTable *rows;          /* a set of the labels of the rows in memory */
    TotalsRow *latest;         /* like usage often comes together */
    bool by_day, by_month;

    JobKey job; /* at hand */
    bool job_may_go_on;
    GArray *places;       /* of size_t: where each of its rows goes in the file */
    GHashTable *requeued; /* a set of RequeuedJob */
};

/* Stands for the job at hand, whose rows are the only ones that are compared. */
static const char THIS_JOB[] = "";

static size_t labels_offset(const Totals *totals)
{
    return sizeof(TotalsRow) + totals->sums * sizeof(Amount);
}

static size_t job_offset(const Totals *totals)
{
    return labels_offset(totals) + (totals->grouping.count + 1) * sizeof(char *);
}

/* Rows lie end to end in a file, and each must be aligned for its sums. */
static size_t row_size(const Totals *totals)
{
    bool has_job = grouping_find(&totals->grouping, KEY_JOB) >= 0;
    size_t size = job_offset(totals) + (has_job ? sizeof(JobIdText) : 0);
    return (size + _Alignof(Amount) - 1) / _Alignof(Amount) * _Alignof(Amount);
}

/* For a block that is new, or has moved. */
static TotalsRow *row_in(const Totals *totals, void *block)
{
    TotalsRow *row = block;
    row->labels = (const char **)((char *)block + labels_offset(totals));
    return row;
}

static unsigned labels_hash(const void *labels)
{
    uint64_t hash = 0;
    for (const char *const *label = labels; *label; label++)
        hash = (hash ^ (uintptr_t)*label) * UINT64_C(0x9E3779B97F4A7C15);
    return (unsigned)(hash >> 32);
}

/* Where two rows' labels first differ, or end. */
static size_t labels_alike(const char *const *one, const char *const *other)
{
    size_t same = 0;
    while (one[same] && one[same] == other[same])
        same++;
    return same;
}

static gboolean labels_equal(const void *one, const void *other)
{
    return !((const char *const *)one)[labels_alike(one, other)];
}

static int by_labels(const void *left, const void *right)
{
    const TotalsRow *one = *(TotalsRow *const *)left, *other = *(TotalsRow *const *)right;
    size_t at = labels_alike(one->labels, other->labels);
    return g_strcmp0(one->labels[at], other->labels[at]);
}

static unsigned job_hash(const void *job)
{
    const JobId *id = &((const JobKey *)job)->id;
    return id->number * 8191 + id->part;
}

static gboolean job_equal(const void *left, const void *right)
{
    const JobKey *one = left, *other = right;
    return one->id.number == other->id.number && one->id.part == other->id.part &&
           one->id.kind == other->id.kind && one->lab == other->lab && one->user == other->user &&
           g_strcmp0(one->cluster, other->cluster) == 0;
}

GroupBy *group_by_new(Books *books, const Grouping *grouping, size_t sums)
{
    Totals *totals = g_rc_box_new0(Totals);
    totals->grouping = *grouping;
    totals->sums = sums;
    totals->total = g_malloc0(labels_offset(totals));
    totals->rows = g_ptr_array_new_with_free_func(g_free);
    if (grouping_find(grouping, KEY_JOB) >= 0)
        totals->jobs = row_file_new(row_size(totals));

    GroupBy *groups = g_new(GroupBy, 1);
    *groups = (GroupBy){.books = books,
                        .totals = totals,
                        .rows = g_hash_table_new(labels_hash, labels_equal),
                        .by_day = grouping_find(grouping, KEY_DAY) >= 0,
                        .by_month = grouping_find(grouping, KEY_MONTH) >= 0,
                        .places = g_array_new(false, false, sizeof(size_t)),
                        .requeued = g_hash_table_new_full(job_hash, job_equal, g_free, NULL)};
    bool one_subject = true;
    for (size_t i = 0; i < grouping->count; i++) {
        groups->subjects[i] = key_subject(grouping->keys[i]);
        groups->labels[i] = slots_new(sizeof(char *));
        one_subject &= groups->subjects[i] == groups->subjects[0] && groups->subjects[i] < OF_JOB;
    }
    groups->by_subject = one_subject ? slots_new(sizeof(TotalsRow *)) : NULL;
    return groups;
}

void group_by_free(GroupBy *groups)
{
    for (size_t i = 0; i < groups->totals->grouping.count; i++)
        g_array_unref(groups->labels[i]);
    g_clear_pointer(&groups->by_subject, g_array_unref);
    g_hash_table_unref(groups->rows);
    g_array_unref(groups->places);
    g_hash_table_unref(groups->requeued);
    totals_free(groups->totals);
    g_free(groups);
}

static void add_sums_to_total(Totals *totals, const TotalsRow *row, int sign)
{
    for (size_t i = 0; i < totals->sums; i++)
        totals->total->sums[i] += sign * row->sums[i];
}

static void put_job_away(GroupBy *groups)
{
    Totals *totals = groups->totals;
    const GArray *places = groups->places;
    for (unsigned i = 0; i < places->len; i++) {
        char *block = totals->rows->pdata[i];
        *(JobIdText *)(block + job_offset(totals)) = job_id_text(groups->job.id);
        add_sums_to_total(totals, totals->rows->pdata[i], 1);
        row_file_write(totals->jobs, g_array_index(places, size_t, i), block);
        g_hash_table_remove(groups->rows, block + labels_offset(totals));
    }
    if (groups->job_may_go_on) {
        RequeuedJob *job = g_malloc(sizeof *job + places->len * sizeof(size_t));
        *job = (RequeuedJob){groups->job, places->len};
        memcpy(job->places, places->data, places->len * sizeof(size_t));
        g_hash_table_add(groups->requeued, job);
    }
    groups->latest = NULL;
    g_ptr_array_set_size(totals->rows, 0);
    g_array_set_size(groups->places, 0);
}

static void keep_row(GroupBy *groups, TotalsRow *row)
{
    g_ptr_array_add(groups->totals->rows, row);
    g_hash_table_add(groups->rows, (void *)row->labels);
}

static void take_up_job(GroupBy *groups, const StoredRun *run)
{
    Totals *totals = groups->totals;
    const Holding *holding = &run->holding;
    JobKey key = {run->job, holding->lab, holding->user,
                  store_venue(groups->books->store, holding->venue)->cluster};
    if (!job_equal(&groups->job, &key)) {
        put_job_away(groups);
        groups->job = key;
        const RequeuedJob *job = g_hash_table_lookup(groups->requeued, &key);
        for (unsigned i = 0; job && i < job->count; i++) {
            TotalsRow *row = row_in(
                totals, g_memdup2(row_file_read(totals->jobs, job->places[i]), row_size(totals)));
            add_sums_to_total(totals, row, -1);
            keep_row(groups, row);
            g_array_append_val(groups->places, job->places[i]);
        }
        g_hash_table_remove(groups->requeued, &key);
    }
    groups->job_may_go_on = run_may_go_on(run->state);
}

static const char *label_of(GroupBy *groups, size_t at, const PricedUse *priced)
{
    Subject subject = groups->subjects[at];
    if (subject >= OF_JOB)
        return subject == OF_JOB ? THIS_JOB : priced->label;
    const char **label = slot_at(groups->labels[at], const char *, subject_id(subject, priced));
    if (G_UNLIKELY(!*label))
        *label = key_label(groups->totals->grouping.keys[at], groups->books, priced);
    return *label;
}

/* `labels` has room for a NULL after them. */
static TotalsRow *row_with(GroupBy *groups, const char **labels)
{
    Totals *totals = groups->totals;
    size_t count = totals->grouping.count;
    labels[count] = NULL;
    if (groups->latest && labels_equal(labels, (char *)groups->latest + labels_offset(totals)))
        return groups->latest;
    char *found = g_hash_table_lookup(groups->rows, labels);
    if (found)
        return groups->latest = (void *)(found - labels_offset(totals));

    TotalsRow *row = groups->latest = row_in(totals, g_malloc0(row_size(totals)));
    memcpy(row->labels, labels, count * sizeof *labels);
    keep_row(groups, row);
    if (totals->jobs)
        g_array_append_val(groups->places, totals->count);
    totals->count++;
    return row;
}

static TotalsRow *find_row(GroupBy *groups, const PricedUse *priced)
{
    const char *labels[KEY_COUNT + 1];
    for (size_t i = 0; i < groups->totals->grouping.count; i++)
        labels[i] = label_of(groups, i, priced);
    return row_with(groups, labels);
}

TotalsRow *group_by_labelled_row(GroupBy *groups, const char *const by_key[KEY_COUNT],
                                 const StoredRun *run)
{
    const Grouping *grouping = &groups->totals->grouping;
    if (groups->totals->jobs)
        take_up_job(groups, run);
    const char *labels[KEY_COUNT + 1];
    for (size_t i = 0; i < grouping->count; i++)
        labels[i] = grouping->keys[i] == KEY_JOB ? THIS_JOB : by_key[grouping->keys[i]];
    return row_with(groups, labels);
}

TotalsRow *group_by_row(GroupBy *groups, const PricedUse *priced)
{
    if (groups->totals->jobs)
        take_up_job(groups, priced->run);
    if (!groups->by_subject)
        return find_row(groups, priced);
    TotalsRow **row =
        slot_at(groups->by_subject, TotalsRow *, subject_id(groups->subjects[0], priced));
    if (G_UNLIKELY(!*row))
        *row = find_row(groups, priced);
    return *row;
}

TotalsRow *group_by_add(GroupBy *groups, const PricedUse *priced)
{
    TotalsRow *row = group_by_row(groups, priced);
    const Usage *usage = &priced->charge->usage;
    usage_add(&groups->totals->total->usage, usage);
    usage_add(&row->usage, usage);

    /* A run that began earlier is also new to the row of each later day or month. */
    if (usage->runs == 0 &&
        (groups->by_day || (groups->by_month && day_to_date(priced->use->day).day == 1)))
        row->usage.runs += priced->use->runs;
    return row;
}

const GPtrArray *group_by_rows(const GroupBy *groups)
{
    return groups->totals->rows;
}

Totals *group_by_finish(GroupBy *groups, GError **error)
{
    Totals *totals = groups->totals;
    if (totals->jobs) {
        put_job_away(groups);
        return row_file_check(totals->jobs, error) ? totals_ref(totals) : NULL;
    }
    g_ptr_array_sort(totals->rows, by_labels);
    for (size_t i = 0; i < totals->count; i++)
        add_sums_to_total(totals, totals->rows->pdata[i], 1);
    return totals_ref(totals);
}

const TotalsRow *totals_row(const Totals *totals, size_t row)
{
    if (row == totals->count)
        return totals->total;
    if (!totals->jobs)
        return totals->rows->pdata[row];
    char *block = row_file_read(totals->jobs, row);
    g_autoptr(GError) error = NULL;
    if (!row_file_check(totals->jobs, &error))
        g_error("%s", error->message);
    TotalsRow *read = row_in(totals, block);
    read->labels[grouping_find(&totals->grouping, KEY_JOB)] = block + job_offset(totals);
    return read;
}

GArray *totals_named(const Totals *totals, const char *second)
{
    GArray *named = g_array_new(false, false, sizeof(NamedUsage));
    for (size_t i = 0; i < totals->count; i++) {
        const TotalsRow *row = totals_row(totals, i);
        if (!second || g_str_equal(row->labels[1], second))
            g_array_append_vals(named, &(NamedUsage){row->labels[0], row->usage}, 1);
    }
    return named;
}

Totals *totals_ref(Totals *totals)
{
    return g_rc_box_acquire(totals);
}

static void totals_clear(void *data)
{
    Totals *totals = data;
    g_free(totals->total);
    g_free(totals->unmatched);
    g_ptr_array_unref(totals->rows);
    g_clear_pointer(&totals->jobs, row_file_free);
}

void totals_free(Totals *totals)
{
    if (totals)
        g_rc_box_release_full(totals, totals_clear);
}
