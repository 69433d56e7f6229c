/* ordered_work.h - slow parts of a dump, worked on by threads and taken back in their order. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A queue that starts as G_QUEUE_INIT. */
typedef GQueue OrderedWork;

/* Starts `work` on the item, which it must return. */
void ordered_work_push(OrderedWork *queue, GThreadFunc work, void *item);
/* Whether every processor has an item, and one more is waiting. */
bool ordered_work_is_full(const OrderedWork *queue);
/* Waits for the oldest item. NULL if there is none. */
void *ordered_work_pop(OrderedWork *queue);
void ordered_work_clear(OrderedWork *queue, GDestroyNotify free_item);
