/* plan.h - sorts a batch into new, known, revised and contested rows, in one scan of the store. */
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

/* The seconds by which the stored Submit of this row's run may differ from the row's, because of
 * the hour that repeats when daylight saving ends. Usually 0. */
int64_t planner_dst_shift(const MergePlanner *planner, const RunRow *row);
/* Call after storing a row outside the plan. If its Submit is in the repeated hour,
 * planner_dst_shift then allows for it. */
void planner_note_stored(MergePlanner *planner, const RunRow *stored);
