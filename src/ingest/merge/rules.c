/* rules.c - whether two rows tell of one run, and what they say together. */
#include "ingest/merge/rules.h"

#include <math.h>

#include "fairbill/base/amount.h"

enum {
    QUARTER_HOUR = 900,
    REQUEUE_SLACK = 60, /* a requeue sets Submit to about the End of the run before */
    NEIGHBOURS = 256,   /* rows on each side that are asked whether a Start is a cut */
};

bool time_may_be_cut(int64_t time)
{
    return time % QUARTER_HOUR == 0 || time % QUARTER_HOUR == QUARTER_HOUR - 1;
}

bool rows_may_share_cluster(const RunRow *a, const RunRow *b)
{
    if (a->entries[CLUSTERS] == b->entries[CLUSTERS])
        return true;
    Text one = a->entries[MEMBERS]->parts[MEMBER_USER],
         other = b->entries[MEMBERS]->parts[MEMBER_USER];
    return (a->cluster_assumed || b->cluster_assumed) &&
           (one.length == 0 || other.length == 0 || texts_equal(one, other));
}

static int64_t earliest_submit(const RunRow *row)
{
    return row->times.submit + MIN(row->submit_dst_shift, 0);
}

static int64_t latest_submit(const RunRow *row)
{
    return row->times.submit + MAX(row->submit_dst_shift, 0);
}

static bool may_have_submit(const RunRow *row, int64_t submit)
{
    return submit == earliest_submit(row) || submit == latest_submit(row);
}

/* With the times of `a` moved later by `shift`. */
static bool coincide(const RunRow *a, int64_t shift, const RunRow *b)
{
    return a->times.start + shift == b->times.start &&
           (a->times.end + shift == b->times.end || a->times.unfinished || b->times.unfinished);
}

/* Whether `first` may have been over when `second` was submitted, and `second` is no
 * piece of it. */
static bool may_precede(const RunRow *first, const RunRow *second)
{
    int64_t end = first->times.end;
    return (row_was_interrupted(first) || !time_may_be_cut(second->times.start)) &&
           earliest_submit(first) < latest_submit(second) &&
           end <= latest_submit(second) + REQUEUE_SLACK &&
           end <= second->times.start + MAX(second->start_dst_shift, 0);
}

/* Where either run may be the first, the one that was interrupted most likely is. */
static bool likelier_first(const RunRow *a, const RunRow *b)
{
    int a_odds = row_was_interrupted(a) ? 2 : a->times.unfinished;
    int b_odds = row_was_interrupted(b) ? 2 : b->times.unfinished;
    return a_odds == b_odds ? a->times.start < b->times.start : a_odds > b_odds;
}

RowMatch rows_match(const RunRow *a, const RunRow *b)
{
    if (!rows_may_share_cluster(a, b) ||
        !(may_have_submit(b, earliest_submit(a)) || may_have_submit(b, latest_submit(a))))
        return UNRELATED;
    if ((!a->submit_dst_shift && !b->submit_dst_shift) || coincide(a, 0, b) ||
        coincide(a, a->start_dst_shift, b) || coincide(b, b->start_dst_shift, a))
        return SAME_RUN;

    bool a_may_precede = may_precede(a, b), b_may_precede = may_precede(b, a);
    if (a_may_precede && b_may_precede)
        return likelier_first(a, b) ? EARLIER_RUN : LATER_RUN;
    return a_may_precede ? EARLIER_RUN : b_may_precede ? LATER_RUN : SAME_RUN;
}

/* Two runs of a job cannot overlap, so these can only be one run read in two zones. */
bool rows_are_zones_apart(const RunRow *a, const RunRow *b)
{
    int64_t shift = a->times.submit - b->times.submit;
    return shift != 0 && shift % QUARTER_HOUR == 0 && a->times.start - b->times.start == shift &&
           MAX(a->times.start, b->times.start) < MIN(a->times.end, b->times.end) &&
           job_task(a->job) == job_task(b->job) && rows_may_share_cluster(a, b) &&
           rows_match(a, b) == UNRELATED;
}

static void settle_start(RunRow *row, bool other_reading)
{
    row->times.start += other_reading ? row->start_dst_shift : 0;
    row->times.end += other_reading ? row->start_dst_shift : 0;
    row->start_dst_shift = 0;
}

static void settle_submit(RunRow *row, int64_t submit)
{
    row->times.submit = submit;
    row->submit_dst_shift = 0;
    if (row->times.start < submit)
        settle_start(row, row->start_dst_shift > 0);
}

void row_settle(RunRow *row, RowMatch which)
{
    settle_submit(row, which == EARLIER_RUN ? earliest_submit(row) : latest_submit(row));
    if (which == EARLIER_RUN)
        settle_start(row, false);
}

static bool share_an_end(const RunRow *a, int64_t shift, const RunRow *b)
{
    return a->times.start + shift == b->times.start || a->times.end + shift == b->times.end;
}

static void align_with(RunRow *row, const RunRow *other)
{
    if (row->start_dst_shift && !other->start_dst_shift) {
        if (share_an_end(row, 0, other))
            settle_start(row, false);
        else if (share_an_end(row, row->start_dst_shift, other))
            settle_start(row, true);
    }
    if (row->submit_dst_shift && !other->submit_dst_shift)
        settle_submit(row, other->times.submit);
}

void rows_align(RunRow *a, RunRow *b)
{
    align_with(a, b);
    align_with(b, a);
}

static bool is_empty(const RunRow *row)
{
    return row->times.end <= row->times.start;
}

/* Whether a row starts where `sacct -T` may have cut it, and not where the run did. */
static bool starts_as_piece(const RunRow *row)
{
    return row->times.start % QUARTER_HOUR == 0 || (row->times.start + 1) % SECONDS_PER_HOUR == 0;
}

static bool may_start_at_cut(const RunRow *row)
{
    return starts_as_piece(row) && !row->start_is_real;
}

/* sacct -T cuts every run at the same second, so a run that goes on across this row's Start shows
 * that it is no cut. That fails where overlapping dumps were joined, which repeats the row. */
static bool start_is_crossed(const Batch *batch, size_t at)
{
    const RunRow *row = batch->sorted[at];
    if ((at > 0 && rows_order(batch->sorted[at - 1], row) == 0) ||
        (at + 1 < batch->count && rows_order(batch->sorted[at + 1], row) == 0))
        return false;
    for (size_t i = at - MIN(at, NEIGHBOURS); i < MIN(at + NEIGHBOURS, batch->count); i++) {
        const RunRow *other = batch->sorted[i];
        if (other->times.start < row->times.start && row->times.start + 1 < other->times.end &&
            !other->start_dst_shift && other->entries[CLUSTERS] == row->entries[CLUSTERS])
            return true;
    }
    return false;
}

void batch_mark_real_starts(Batch *batch)
{
    /* Rows that are out of sacct's order may come from several dumps, each with its own cut. */
    if (batch->steps_back > 0)
        return;
    for (size_t i = 0; i < batch->count; i++) {
        RunRow *row = batch->sorted[i];
        if (starts_as_piece(row) && !row->times.unfinished && !row->start_dst_shift &&
            !row->submit_dst_shift)
            row->start_is_real = start_is_crossed(batch, i);
    }
}

/* An empty piece adds nothing. But an empty row does end a run that was seen going: Slurm closes a
 * runaway by setting its End to its Start, and a job may end in the second that its node boots. */
static bool adds_no_time(const RunRow *row, const RunRow *other)
{
    if (!is_empty(row))
        return false;
    if (is_empty(other) && row->times.start != other->times.start)
        return row->times.start < other->times.start;
    bool ends_it = row->times.start == other->times.start ||
                   (row->times.start > other->times.start && !may_start_at_cut(row));
    return !is_empty(other) && !(other->times.unfinished && ends_it);
}

static bool is_midnight(const Zone *zone, int64_t time)
{
    return time % SECONDS_PER_DAY == 0 || time == zone_day_start(zone, zone_day(zone, time));
}

/* Whether a finished row gives the run's real end, and not the end of a piece from before `going`
 * saw it. In doubt it does, since a later piece can add time but nothing can take time away. */
static bool closes(const RunRow *finished, const RunRow *going, const Zone *zone)
{
    int64_t end = finished->times.end;
    if (end >= going->times.end || is_empty(finished) || run_is_runaway(&going->times))
        return true;
    if (finished->times.start > going->times.start)
        return !time_may_be_cut(end);
    return !is_midnight(zone, end) && !is_midnight(zone, end + 1);
}

static bool overran(const RunRow *row, int64_t limit)
{
    return row->times.end - row->times.start - row->times.suspended > limit + SECONDS_PER_DAY;
}

/* Whether `row` has the End that an admin gave a finished run which Slurm had kept going for more
 * than a day past its time limit. */
static bool corrects_end(const RunRow *row, const RunRow *other, const Zone *zone)
{
    int64_t limit = MAX(row->times.time_limit, other->times.time_limit);
    return limit > 0 && !row->times.unfinished && !other->times.unfinished &&
           row->times.start == other->times.start && overran(other, limit) &&
           !overran(row, limit) && !is_midnight(zone, row->times.end) &&
           !is_midnight(zone, row->times.end + 1);
}

/* Positive where `a` saw the run later than `b` did, negative where earlier, else 0. */
static int compare_sightings(const RunRow *a, const RunRow *b, const Zone *zone)
{
    if (corrects_end(a, b, zone) || corrects_end(b, a, zone))
        return a->times.end < b->times.end ? 1 : -1;
    if (adds_no_time(a, b) || adds_no_time(b, a))
        return adds_no_time(a, b) ? -1 : 1;
    if (a->times.unfinished != b->times.unfinished)
        return (a->times.unfinished ? !closes(b, a, zone) : closes(a, b, zone)) ? 1 : -1;
    return compare_numbers(a->times.end, b->times.end);
}

/* Two rows of a run. What the later one says stands, and the other fills its gaps. Where neither is
 * later, the greater value stands: that is arbitrary, but the same in any order. */
typedef struct {
    const RunRow *later, *other;
    bool tied;
    bool is_uncut; /* `later` is known to have the Start that Slurm has */
} Pair;

static int64_t choose_number(const Pair *pair, int64_t later, int64_t other)
{
    return later == 0 || pair->tied ? MAX(later, other) : later;
}

static bool prefers_other(const Pair *pair, Text later, Text other)
{
    if (later.length == 0 || !pair->tied)
        return later.length == 0;
    return later.length == other.length ? memcmp(other.data, later.data, later.length) > 0
                                        : other.length > later.length;
}

static DictEntry *choose_entry(const Pair *pair, DictionaryKind kind, Dictionary *dictionaries)
{
    DictEntry *later = pair->later->entries[kind], *other = pair->other->entries[kind];
    if (later == other)
        return later;
    Text parts[VENUE_PARTS];
    for (size_t i = 0; i < dictionaries[kind].part_count; i++)
        parts[i] = prefers_other(pair, later->parts[i], other->parts[i]) ? other->parts[i]
                                                                         : later->parts[i];
    /* Every dump has AllocTRES, so no devices means none. */
    if (kind == VENUES && !pair->tied)
        parts[VENUE_DEVICES] = later->parts[VENUE_DEVICES];
    return dictionary_intern(&dictionaries[kind], parts);
}

/* `sacct --units` prints hundredths of a GiB or TiB. If one figure may be the other rounded so,
 * this gives the exact one, which lies further from what can be printed. Else 0. */
static int64_t unrounded_memory(int64_t a, int64_t b)
{
    const double steps[] = {1024 / 100.0, 1024 * 1024 / 100.0};
    for (size_t i = 0; a != b && i < G_N_ELEMENTS(steps); i++) {
        double a_off = fabs(remainder((double)a, steps[i]));
        double b_off = fabs(remainder((double)b, steps[i]));
        if (fabs((double)(a - b)) <= steps[i] / 2 + 1 && MIN(a_off, b_off) < 1 && a_off != b_off)
            return a_off > b_off ? a : b;
    }
    return 0;
}

static int64_t choose_memory(const Pair *pair)
{
    int64_t later = pair->later->size.memory_mib, other = pair->other->size.memory_mib;
    int64_t exact = unrounded_memory(later, other);
    return exact ? exact : choose_number(pair, later, other);
}

/* Slurm moves Start forward once a powered-down node has booted, so the Start of a run that was
 * seen going gives way to a later row's. Pieces of a run join, from the earliest Start. */
static int64_t choose_start(const Pair *pair)
{
    const RunRow *later = pair->later, *other = pair->other;
    bool has_moved = other->times.unfinished && later->times.start > other->times.start &&
                     !pair->tied && (pair->is_uncut || !may_start_at_cut(later));
    return has_moved ? later->times.start : MIN(later->times.start, other->times.start);
}

static void merge_times(RunRow *merged, const Pair *pair)
{
    const RunRow *other = pair->other;
    RunTimes *times = &merged->times;
    times->time_limit = choose_number(pair, times->time_limit, other->times.time_limit);
    if (adds_no_time(other, pair->later))
        return;

    times->start = choose_start(pair);
    if (other->times.end <= times->end)
        times->suspended = MAX(times->suspended, other->times.suspended);
    if (!other->start_dst_shift)
        merged->start_dst_shift = 0;
    /* Both still in doubt: the latest Submit that is not after the Start. */
    if (merged->submit_dst_shift && other->times.submit < times->submit) {
        times->submit = other->times.submit;
        merged->submit_dst_shift = other->submit_dst_shift;
    }
}

static void merge_size(RunRow *merged, const Pair *pair)
{
    const RunSize *later = &pair->later->size, *other = &pair->other->size;
    merged->size.cpus = (uint32_t)choose_number(pair, later->cpus, other->cpus);
    merged->size.nodes = (uint32_t)choose_number(pair, later->nodes, other->nodes);
    merged->size.billing = choose_number(pair, later->billing, other->billing);
    merged->size.memory_mib = choose_memory(pair);
    merged->lacks_billing = pair->later->lacks_billing && pair->other->lacks_billing;
}

static void merge_texts(RunRow *merged, const Pair *pair, Dictionary *dictionaries)
{
    const RunRow *later = pair->later, *other = pair->other;
    if (later->cluster_assumed == other->cluster_assumed)
        merged->entries[CLUSTERS] = choose_entry(pair, CLUSTERS, dictionaries);
    else if (later->cluster_assumed)
        merged->entries[CLUSTERS] = other->entries[CLUSTERS];
    merged->cluster_assumed = later->cluster_assumed && other->cluster_assumed;
    merged->entries[MEMBERS] = choose_entry(pair, MEMBERS, dictionaries);
    merged->entries[VENUES] = choose_entry(pair, VENUES, dictionaries);
    if (prefers_other(pair, later->hosts, other->hosts)) {
        merged->hosts = other->hosts;
        merged->entries[NODES] = other->entries[NODES];
    }
    if (prefers_other(pair, later->name, other->name))
        merged->name = other->name;
}

bool rows_are_pieces(const RunRow *a, const RunRow *b)
{
    return (a->times.suspended > 0 || b->times.suspended > 0) &&
           (a->times.start != b->times.start || a->times.end != b->times.end);
}

/* 0 stands for a figure that the dump left out. */
static bool figures_differ(int64_t a, int64_t b)
{
    return a && b && a != b;
}

bool row_amends(const RunRow *given, const RunRow *stored)
{
    /* A job that is resized in the second of its Submit has two rows with one key. */
    if (given->times.unfinished || stored->times.unfinished || adds_no_time(given, stored) ||
        (given->state == STATE_RESIZING) != (stored->state == STATE_RESIZING))
        return false;
    const RunSize *now = &given->size, *was = &stored->size;
    return figures_differ(now->cpus, was->cpus) || figures_differ(now->nodes, was->nodes) ||
           (figures_differ(now->memory_mib, was->memory_mib) &&
            !unrounded_memory(now->memory_mib, was->memory_mib)) ||
           (now->billing != was->billing && !given->lacks_billing && !stored->lacks_billing) ||
           !texts_equal(given->entries[VENUES]->parts[VENUE_DEVICES],
                        stored->entries[VENUES]->parts[VENUE_DEVICES]);
}

static void amend(RunRow *merged, const RunRow *stored, const RunRow *given, Dictionary *venues)
{
    merge_size(merged, &(Pair){.later = given, .other = stored});
    merged->size.billing = given->size.billing;
    Text parts[VENUE_PARTS];
    memcpy(parts, merged->entries[VENUES]->parts, sizeof parts);
    parts[VENUE_DEVICES] = given->entries[VENUES]->parts[VENUE_DEVICES];
    merged->entries[VENUES] = dictionary_intern(venues, parts);
}

static bool has_real_start(const RunRow *row, const RunRow *merged)
{
    return row->start_is_real && row->times.start == merged->times.start;
}

/* The run keeps its source, since such a dump is not recorded. */
static RunRow with_use_of(const RunRow *stored, const RunRow *given)
{
    RunRow merged = *stored;
    if (!stored->times.unfinished)
        use_merge(&merged.use, &given->use);
    return merged;
}

RunRow rows_merge(const RunRow *stored, const RunRow *given, const MergeBasis *basis)
{
    if (basis->measures_only)
        return with_use_of(stored, given);
    int order = compare_sightings(stored, given, basis->zone);
    Pair pair = {order >= 0 ? stored : given, order >= 0 ? given : stored, order == 0,
                 order < 0 && basis->is_uncut};
    RunRow merged = *pair.later;
    if (stored->times.unfinished == given->times.unfinished)
        merged.state = (RunState)choose_number(&pair, pair.later->state, pair.other->state);
    merge_times(&merged, &pair);
    merge_size(&merged, &pair);
    merge_texts(&merged, &pair, basis->dictionaries);
    /* This also puts right a run that an older fairbill billed from before its node had booted. */
    if ((basis->is_uncut || given->start_is_real) && pair.tied && !given->times.unfinished)
        merged.times.start = given->times.start;
    merged.start_is_real = has_real_start(stored, &merged) || has_real_start(given, &merged);
    if (row_amends(given, stored))
        amend(&merged, stored, given, &basis->dictionaries[VENUES]);
    use_merge(&merged.use, &pair.other->use);
    merged.by_raw_id = merged.job.kind == JOB_PLAIN ? stored->by_raw_id && given->by_raw_id
                                                    : stored->by_raw_id || given->by_raw_id;
    merged.source = given->source;
    return merged;
}
