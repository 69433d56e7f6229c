/* rules.h - whether two rows tell of one run, and what they say together. Only an amended
 * allocation depends on which row came first. */
#pragma once

#include "fairbill/store/rows/batch.h"

typedef enum {
    UNRELATED,
    SAME_RUN,
    /* Two runs of a job whose Submits read alike, in the two passes of the repeated hour. */
    EARLIER_RUN,
    LATER_RUN,
} RowMatch;

/* Both name one cluster, or one names none and their users agree. */
bool rows_may_share_cluster(const RunRow *a, const RunRow *b);

/* What `a` is to `b`. They have the same JobId. */
RowMatch rows_match(const RunRow *a, const RunRow *b);

/* For two rows with the same job number. */
bool rows_are_zones_apart(const RunRow *a, const RunRow *b);

/* Puts a row in the first or the second pass of the repeated hour. */
void row_settle(RunRow *row, RowMatch which);

/* For two rows of one run: each takes the reading of the repeated hour that the other confirms. */
void rows_align(RunRow *a, RunRow *b);

/* `sacct -T` cuts a run at the edge of its window. People put that on the hour or a second before,
 * in zones that are whole quarter hours from UTC. */
bool time_may_be_cut(int64_t time);

/* Sets the rows' start_is_real. The batch must be as it came from its dump, not from a Spill. */
void batch_mark_real_starts(Batch *batch);

/* Whether the two rows' suspended times may have to be added up. */
bool rows_are_pieces(const RunRow *a, const RunRow *b);

/* Whether both are finished, and `given` says that the run was allocated something else. */
bool row_amends(const RunRow *given, const RunRow *stored);

typedef struct {
    const Zone *zone;
    Dictionary *dictionaries; /* of the rows' entries; merging may add to them */
    bool is_uncut;            /* the dump is known to be taken without -T */
    bool measures_only;       /* as in IngestRequest */
} MergeBasis;

/* The rows are aligned. The result borrows their text, and has the source of `given`. It has the
 * greater of their suspended times, which is too little if they saw different suspensions. */
RunRow rows_merge(const RunRow *stored, const RunRow *given, const MergeBasis *basis);
