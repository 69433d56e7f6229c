/* ordered_work.c - slow parts of a dump, worked on by threads and taken back in their order. */
#include "slurm/dump/stream/ordered_work.h"

enum { MOST_THREADS = 8 };

typedef struct {
    GThread *thread;
    void *item;
} Started;

void ordered_work_push(OrderedWork *queue, GThreadFunc work, void *item)
{
    Started *started = g_new(Started, 1);
    *started = (Started){g_thread_try_new("dump", work, item, NULL), item};
    if (!started->thread) /* login nodes limit a user's threads */
        work(item);
    g_queue_push_tail(queue, started);
}

bool ordered_work_is_full(const OrderedWork *queue)
{
    return queue->length > MIN(g_get_num_processors(), MOST_THREADS);
}

void *ordered_work_pop(OrderedWork *queue)
{
    g_autofree Started *started = g_queue_pop_head(queue);
    return !started ? NULL : started->thread ? g_thread_join(started->thread) : started->item;
}

void ordered_work_clear(OrderedWork *queue, GDestroyNotify free_item)
{
    for (void *item; (item = ordered_work_pop(queue));)
        free_item(item);
}
