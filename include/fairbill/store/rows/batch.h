/* batch.h - some thousands of rows, with their text. */
#pragma once

#include "fairbill/store/rows/row.h"

enum { BATCH_ROWS = 8192 };

typedef struct {
    RunRow rows[BATCH_ROWS];
    RunRow *sorted[BATCH_ROWS]; /* after batch_sort */
    size_t count;
    GStringChunk *text;
    size_t text_bytes;
    size_t steps_back; /* how often a row was submitted before the one added ahead of it */
    bool is_sorted;
} Batch;

Batch *batch_new(void);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)
void batch_empty(Batch *batch);

/* Copies the row and its text. */
void batch_add(Batch *batch, const RunRow *row);
bool batch_is_full(const Batch *batch);
void batch_sort(Batch *batch);

/* Makes a row's text last as long as `chunk`. */
void row_keep_text(RunRow *row, GStringChunk *chunk);
