/* conveyor.c - rows made on one thread, and taken in sorted batches on another. */
#include "store/conveyor.h"

enum { MOST_BATCHES = 6 };

struct Conveyor {
    RowMaker make;
    void *context;
    GThread *thread;
    /* Of Batch. The conveyor itself goes into `empty` for an errand, and `full` for the end. */
    GAsyncQueue *empty, *full;
    GAsyncQueue *errands_done;
    Errand errand;
    void *errand_context;
    int batch_count;
    Batch *filling, *lent;
    int stopping;
    GError *error;
};

static Batch *empty_batch(Conveyor *conveyor)
{
    if (conveyor->batch_count < MOST_BATCHES && g_async_queue_length(conveyor->empty) <= 0) {
        conveyor->batch_count++;
        return batch_new();
    }
    void *next = g_async_queue_pop(conveyor->empty);
    for (; next == conveyor; next = g_async_queue_pop(conveyor->empty)) {
        conveyor->errand(conveyor->errand_context);
        g_async_queue_push(conveyor->errands_done, conveyor);
    }
    batch_empty(next);
    return next;
}

static void pass_on(Conveyor *conveyor)
{
    batch_sort(conveyor->filling);
    g_async_queue_push(conveyor->full, g_steal_pointer(&conveyor->filling));
}

static bool has_batch(Conveyor *conveyor)
{
    if (!conveyor->filling && !g_atomic_int_get(&conveyor->stopping))
        conveyor->filling = empty_batch(conveyor);
    return conveyor->filling != NULL;
}

bool conveyor_end_turn(Conveyor *conveyor)
{
    if (!has_batch(conveyor))
        return false;
    conveyor->filling->ends_turn = true;
    pass_on(conveyor);
    return true;
}

bool conveyor_put(Conveyor *conveyor, const Row *row)
{
    if (!has_batch(conveyor))
        return false;
    batch_add(conveyor->filling, row);
    if (batch_is_full(conveyor->filling))
        pass_on(conveyor);
    return true;
}

static void *run_maker(void *context)
{
    Conveyor *conveyor = context;
    if (conveyor->make(conveyor, conveyor->context, &conveyor->error) && conveyor->filling)
        pass_on(conveyor);
    g_async_queue_push(conveyor->full, conveyor);
    return NULL;
}

Conveyor *conveyor_start(RowMaker make, void *context, GError **error)
{
    g_autoptr(Conveyor) conveyor = g_new(Conveyor, 1);
    *conveyor = (Conveyor){.make = make, .context = context};
    conveyor->empty = g_async_queue_new_full((GDestroyNotify)batch_free);
    conveyor->full = g_async_queue_new();
    conveyor->errands_done = g_async_queue_new();
    conveyor->thread = g_thread_try_new("rows", run_maker, conveyor, error);
    return conveyor->thread ? g_steal_pointer(&conveyor) : NULL;
}

Batch *conveyor_next(Conveyor *conveyor)
{
    if (conveyor->lent)
        g_async_queue_push(conveyor->empty, g_steal_pointer(&conveyor->lent));
    void *next = g_async_queue_pop(conveyor->full);
    if (next == conveyor)
        g_thread_join(g_steal_pointer(&conveyor->thread));
    else
        conveyor->lent = next;
    return conveyor->lent;
}

void conveyor_offer(Conveyor *conveyor, Errand errand, void *context)
{
    conveyor->errand = errand;
    conveyor->errand_context = context;
    g_async_queue_push(conveyor->empty, conveyor);
}

void conveyor_withdraw(Conveyor *conveyor)
{
    if (!g_async_queue_remove(conveyor->empty, conveyor))
        g_async_queue_pop(conveyor->errands_done);
}

bool conveyor_finish(Conveyor *conveyor, GError **error)
{
    if (!conveyor->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&conveyor->error));
    return false;
}

void conveyor_free(Conveyor *conveyor)
{
    if (!conveyor)
        return;
    g_atomic_int_set(&conveyor->stopping, true);
    while (conveyor->thread)
        conveyor_next(conveyor);
    batch_free(conveyor->filling);
    g_async_queue_unref(conveyor->empty);
    g_async_queue_unref(conveyor->full);
    g_async_queue_unref(conveyor->errands_done);
    g_clear_error(&conveyor->error);
    g_free(conveyor);
}
