/* row_queue.c - rows made on one thread, and taken in sorted batches on another. */
#include "fairbill/store/rows/row_queue.h"

enum { MOST_BATCHES = 6 };

struct RowQueue {
    RowProducer produce;
    void *context;
    GThread *thread;
    GAsyncQueue *waiting; /* for the producer: batches to fill again, and side tasks */
    GAsyncQueue *full;    /* of Batch; the queue itself marks the end */
    GAsyncQueue *tasks_done;
    Batch *batches[MOST_BATCHES];
    int batch_count;
    Batch *filling, *lent;
    int stopping;
    GError *error;
};

static bool is_batch(const RowQueue *queue, const void *item)
{
    for (int i = 0; i < queue->batch_count; i++)
        if (queue->batches[i] == item)
            return true;
    return false;
}

static Batch *empty_batch(RowQueue *queue)
{
    if (queue->batch_count < MOST_BATCHES && g_async_queue_length(queue->waiting) <= 0)
        return queue->batches[queue->batch_count++] = batch_new();
    for (;;) {
        void *item = g_async_queue_pop(queue->waiting);
        if (is_batch(queue, item)) {
            batch_empty(item);
            return item;
        }
        SideTask *task = item;
        task->run(task->context);
        g_async_queue_push(queue->tasks_done, task);
    }
}

static void pass_on(RowQueue *queue)
{
    batch_sort(queue->filling);
    g_async_queue_push(queue->full, g_steal_pointer(&queue->filling));
}

bool row_queue_put(RowQueue *queue, const RunRow *row)
{
    if (!queue->filling && !g_atomic_int_get(&queue->stopping))
        queue->filling = empty_batch(queue);
    if (!queue->filling)
        return false;
    batch_add(queue->filling, row);
    if (batch_is_full(queue->filling))
        pass_on(queue);
    return true;
}

static void *run_producer(void *context)
{
    RowQueue *queue = context;
    if (queue->produce(queue, queue->context, &queue->error) && queue->filling)
        pass_on(queue);
    g_async_queue_push(queue->full, queue);
    return NULL;
}

RowQueue *row_queue_start(RowProducer produce, void *context, GError **error)
{
    g_autoptr(RowQueue) queue = g_new(RowQueue, 1);
    *queue = (RowQueue){.produce = produce, .context = context};
    queue->waiting = g_async_queue_new();
    queue->full = g_async_queue_new();
    queue->tasks_done = g_async_queue_new();
    queue->thread = g_thread_try_new("rows", run_producer, queue, error);
    return queue->thread ? g_steal_pointer(&queue) : NULL;
}

Batch *row_queue_next(RowQueue *queue)
{
    if (queue->lent)
        g_async_queue_push(queue->waiting, g_steal_pointer(&queue->lent));
    void *next = g_async_queue_pop(queue->full);
    if (next == queue)
        g_thread_join(g_steal_pointer(&queue->thread));
    else
        queue->lent = next;
    return queue->lent;
}

void row_queue_offer(RowQueue *queue, SideTask *task)
{
    g_async_queue_push(queue->waiting, task);
}

void row_queue_await(RowQueue *queue, SideTask *task)
{
    if (g_async_queue_remove(queue->waiting, task))
        task->run(task->context);
    else
        while (!task->is_done)
            ((SideTask *)g_async_queue_pop(queue->tasks_done))->is_done = true;
}

bool row_queue_finish(RowQueue *queue, GError **error)
{
    if (!queue->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&queue->error));
    return false;
}

void row_queue_free(RowQueue *queue)
{
    if (!queue)
        return;
    g_atomic_int_set(&queue->stopping, true);
    while (queue->thread)
        row_queue_next(queue);
    for (int i = 0; i < queue->batch_count; i++)
        batch_free(queue->batches[i]);
    g_async_queue_unref(queue->waiting);
    g_async_queue_unref(queue->full);
    g_async_queue_unref(queue->tasks_done);
    g_clear_error(&queue->error);
    g_free(queue);
}
