/* row.h - a run as it is written to the store and read back. */
#pragma once

#include "fairbill/slurm/use.h"
#include "fairbill/store/rows/dictionary.h"

/* The dictionaries, each a table of the same name, and the parts of their entries. */
typedef enum { CLUSTERS, MEMBERS, VENUES, NODES, DICTIONARY_COUNT } DictionaryKind;
enum { MEMBER_LAB, MEMBER_USER, MEMBER_PARTS };
enum { VENUE_PARTITION, VENUE_QOS, VENUE_DEVICES, VENUE_PARTS };

/* Sets up an array of DICTIONARY_COUNT empty dictionaries, and frees their entries. */
void dictionaries_init(Dictionary *dictionaries);
void dictionaries_clear(Dictionary *dictionaries);

/* Empty text stands for "the dump did not say". */
typedef struct {
    JobId job;
    RunState state;
    RunTimes times;
    RunSize size;
    /* entries[NODES] is NULL unless `hosts` is one plain name. */
    DictEntry *entries[DICTIONARY_COUNT];
    Text hosts, name;
    uint32_t source; /* the id of the dump that wrote it */
    /* A local time in the hour that repeats when daylight saving ends has two readings. These are
     * the seconds from this reading to the other, or 0 where there is only one. The other Start
     * moves End with it. */
    int16_t submit_dst_shift, start_dst_shift;
    bool lacks_billing;   /* its dump had no billing= on any row */
    bool cluster_assumed; /* its dump named none */
    /* On a plain job: it was seen only in dumps that have JobIDRaw and no JobID, so it may really
     * be an array task. On a task or component: its JobIDRaw row has been merged into it. */
    bool by_raw_id;
    /* Start falls where sacct -T could have cut the run, but another run in its dump goes on across
     * that time, so it is the real Start. */
    bool start_is_real;
    RunUse use;
} RunRow;

/* Called for each row of a scan; false ends the scan. The row's text lasts until it returns. */
typedef bool (*RowVisit)(const RunRow *row, void *context);

/* Whether the rows are equal in everything but `source` and `start_is_real`. */
bool rows_equal(const RunRow *a, const RunRow *b);

static inline bool row_has_use(const RunRow *row)
{
    return row->use.measured || row->use.flags;
}

/* A JobId's kind and part as one number: 0 for a plain job, 8 for task 7, -2 for component 1. */
static inline int64_t job_task(JobId job)
{
    int64_t ordinal = (int64_t)job.part + 1;
    return job.kind == JOB_PLAIN ? 0 : job.kind == JOB_ARRAY_TASK ? ordinal : -ordinal;
}

/* The order of the table of runs, leaving clusters aside. */
static inline int rows_order(const RunRow *a, const RunRow *b)
{
    if (a->times.submit != b->times.submit)
        return a->times.submit < b->times.submit ? -1 : 1;
    if (a->job.number != b->job.number)
        return a->job.number < b->job.number ? -1 : 1;
    int64_t first = job_task(a->job), second = job_task(b->job);
    return (first > second) - (first < second);
}

static inline bool rows_share_key(const RunRow *a, const RunRow *b)
{
    return rows_order(a, b) == 0 && a->entries[CLUSTERS] == b->entries[CLUSTERS];
}

/* It ended in a way that another run of its job may follow. */
static inline bool row_was_interrupted(const RunRow *row)
{
    return row->state == STATE_REQUEUED || row->state == STATE_PREEMPTED ||
           row->state == STATE_NODE_FAIL || row->state == STATE_RESIZING;
}
