/* requeues.c - signs that a dump was taken without --duplicates.
 *
 * Job numbers rise with Submit, but a requeue keeps the number and sets Submit anew. So a run whose
 * number lies behind those around it is a job's second or later. If the run before it ended inside
 * the dump's window, --duplicates would have shown that one too. Where such runs are there and the
 * runs before them are not, the dump lacks its requeues. */
#include "ingest/checks/requeues.h"

#include "fairbill/base/slots.h"

enum {
    LEAST_ORPHANS = 3,
    ORPHANS_PER_PAIR = 4, /* a dump with --duplicates has few orphans, from runs that never began */
    RUNS_PER_ORPHAN = 4,  /* with more orphans than this, the numbers just have no order */
    FURTHEST_BEHIND = 1 << 22, /* beyond this it is another cluster's number */
    WRAP_AFTER = 24,           /* seconds with only numbers behind, which show that they wrapped */
    INTERRUPTED_BITS = 1 << 24,
};

/* What is known of one cluster's numbers. */
typedef struct {
    int64_t submit;        /* of the last run */
    uint32_t front;        /* the highest number before that second */
    uint32_t coming_front; /* and up to the last run */
    int seconds_behind;
    int64_t suspects; /* orphans, once the numbers are seen to go on from the front */
} Sequence;

struct RequeueWatch {
    GArray *sequences;    /* by cluster id */
    uint8_t *interrupted; /* a bit for the hash of each job with a run that another may follow */
    int64_t earliest_end;
    int64_t runs, orphans, pairs;
};

RequeueWatch *requeue_watch_new(void)
{
    RequeueWatch *watch = g_new0(RequeueWatch, 1);
    watch->sequences = slots_new(sizeof(Sequence));
    watch->interrupted = g_malloc0(INTERRUPTED_BITS / 8);
    watch->earliest_end = INT64_MAX;
    return watch;
}

void requeue_watch_free(RequeueWatch *watch)
{
    if (!watch)
        return;
    g_array_unref(watch->sequences);
    g_free(watch->interrupted);
    g_free(watch);
}

static uint32_t bit_of(const RunRow *row)
{
    return (row->job.number + row->job.part * 2654435761U) % INTERRUPTED_BITS;
}

static Sequence *sequence_at(RequeueWatch *watch, const RunRow *row)
{
    Sequence *sequence = slot_at(watch->sequences, Sequence, row->entries[CLUSTERS]->id);
    if (row->times.submit == sequence->submit)
        return sequence;

    if (row->times.submit < sequence->submit || ++sequence->seconds_behind > WRAP_AFTER)
        *sequence = (Sequence){0};
    sequence->submit = row->times.submit;
    sequence->front = sequence->coming_front;
    return sequence;
}

static void expect_another(RequeueWatch *watch, const RunRow *row)
{
    uint32_t bit = bit_of(row);
    watch->interrupted[bit / 8] |= (uint8_t)(1 << bit % 8);
}

static void see_behind(RequeueWatch *watch, Sequence *sequence, const RunRow *row)
{
    uint32_t bit = bit_of(row);
    if (watch->interrupted[bit / 8] & 1 << bit % 8)
        watch->pairs++;
    else if (row->times.submit > watch->earliest_end &&
             sequence->front - row->job.number < FURTHEST_BEHIND)
        sequence->suspects++;
    /* Any state counts, since a scrontab job runs many times under one number. */
    expect_another(watch, row);
}

static void see_number(RequeueWatch *watch, const RunRow *row)
{
    Sequence *sequence = sequence_at(watch, row);
    if (row->job.number < sequence->front) {
        see_behind(watch, sequence, row);
    } else if (row->job.number > sequence->coming_front) {
        sequence->coming_front = row->job.number;
        sequence->seconds_behind = 0;
        watch->orphans += sequence->suspects;
        sequence->suspects = 0;
    }
}

void requeue_watch_see(RequeueWatch *watch, const RunRow *row)
{
    watch->runs++;
    if (!row->submit_dst_shift)
        see_number(watch, row);
    if (!row->times.unfinished)
        watch->earliest_end = MIN(watch->earliest_end, row->times.end);
    if (row_was_interrupted(row))
        expect_another(watch, row);
}

bool requeue_watch_finds_lack(const RequeueWatch *watch)
{
    return watch->orphans >= LEAST_ORPHANS && watch->orphans > ORPHANS_PER_PAIR * watch->pairs &&
           watch->orphans * RUNS_PER_ORPHAN < watch->runs;
}
