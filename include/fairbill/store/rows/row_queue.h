/* row_queue.h - rows made on one thread, and taken in sorted batches on another. */
#pragma once

#include "fairbill/store/rows/batch.h"

typedef struct RowQueue RowQueue;

/* Runs on a thread of its own. */
typedef bool (*RowProducer)(RowQueue *queue, void *context, GError **error);
/* For the producer. False once nobody wants more. */
bool row_queue_put(RowQueue *queue, const RunRow *row);

RowQueue *row_queue_start(RowProducer produce, void *context, GError **error);
/* Stops the producer first, if need be. */
void row_queue_free(RowQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowQueue, row_queue_free)

/* The caller's until the next call; NULL once the producer has returned. */
Batch *row_queue_next(RowQueue *queue);

/* Work that the producer's thread does when it has no batch to fill. It uses that thread's idle
 * time, where a third thread would compete with both for a core. */
typedef struct {
    void (*run)(void *context);
    void *context;
    bool is_done;
} SideTask;
void row_queue_offer(RowQueue *queue, SideTask *task);
/* Returns once the task is done. If the producer has not begun it, the caller does it. */
void row_queue_await(RowQueue *queue, SideTask *task);

/* What the producer returned. */
bool row_queue_finish(RowQueue *queue, GError **error);
