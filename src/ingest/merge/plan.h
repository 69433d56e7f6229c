/* plan.h - what each row of a batch is to the stored runs, from one pass beside them. */
#pragma once

#include "fairbill/store/write/writer.h"
#include "ingest/merge/rules.h"

typedef struct {
    RunRow *rows[BATCH_ROWS];
    size_t count;
} RowList;

/* Each list is in the order of the batch. */
typedef struct {
    size_t known;
    RowList fresh;
    RowList outdated, revised; /* in pairs: a stored run, and what it becomes under the same key */
    RowList contested;         /* these have to be looked up and merged one at a time */
} MergePlan;

typedef struct MergePlanner MergePlanner;
MergePlanner *planner_new(RunWriter *writer, const MergeBasis *basis);
void planner_free(MergePlanner *planner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MergePlanner, planner_free)

/* The plan lasts until the next. */
const MergePlan *planner_batch(MergePlanner *planner, const Batch *batch, GError **error);

/* How far from its own Submit a row of the batch may have its run stored. */
int64_t planner_dst_shift(const MergePlanner *planner, const RunRow *row);
/* For a row that is stored after the plan. */
void planner_note_stored(MergePlanner *planner, const RunRow *stored);
