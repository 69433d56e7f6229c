/* threads.c - numbered tasks, shared among threads. */
#include "fairbill/base/threads.h"

#include <stdatomic.h>

enum { MOST_HELPERS = 16 };

typedef struct {
    size_t count;
    Task task;
    void *context;
    atomic_size_t next;
} Tasks;

typedef struct {
    Tasks *tasks;
    GThread *thread;
    size_t index; /* of its last task */
    GError *error;
} Hand;

static void *work(void *context)
{
    Hand *hand = context;
    Tasks *tasks = hand->tasks;
    while ((hand->index = tasks->next++) < tasks->count)
        if (!tasks->task(hand->index, tasks->context, &hand->error)) {
            tasks->next = tasks->count;
            break;
        }
    return NULL;
}

bool threads_run(size_t count, size_t helpers, Task task, void *context, GError **error)
{
    Tasks tasks = {count, task, context, 0};
    Hand first = {.tasks = &tasks}, hands[MOST_HELPERS];
    Hand *end = hands + MIN(helpers, MOST_HELPERS);
    for (Hand *hand = hands; hand < end; hand++) {
        *hand = first;
        hand->thread = g_thread_try_new("helper", work, hand, NULL); /* else it only takes longer */
    }
    work(&first);
    for (Hand *hand = hands; hand < end; hand++) {
        if (hand->thread)
            g_thread_join(hand->thread);
        if (hand->error && (!first.error || hand->index < first.index)) {
            g_clear_error(&first.error);
            first = *hand;
        } else {
            g_clear_error(&hand->error);
        }
    }
    if (first.error)
        g_propagate_error(error, first.error);
    return !first.error;
}
