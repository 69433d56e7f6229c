/* judge.h - what each row of a batch is to the stored runs, from one pass beside them. */
#pragma once

#include "store/batch.h"
#include "store/handle.h"

typedef struct {
    const Row *rows[BATCH_ROWS];
    size_t count;
} RowList;

/* Each list is in the order of the batch. */
typedef struct {
    size_t known;
    RowList fresh;
    RowList outdated, revised; /* in pairs: a stored run, and what it becomes under the same key */
    RowList contested;         /* these have to be looked up and merged one at a time */
} Ruling;

typedef struct Judge Judge;
Judge *judge_new(Store *store, GError **error);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

/* The ruling lasts until the next. */
const Ruling *judge_batch(Judge *judge, const Batch *batch, GError **error);

/* How far from its own Submit a row of the batch may have a twin stored. */
int64_t judge_reach(const Judge *judge, const Row *row);
/* For a row that is stored after the ruling. */
void judge_note_doubt(Judge *judge, const Row *stored);
