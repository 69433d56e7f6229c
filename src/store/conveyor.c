/* conveyor.c - rows made on one thread, and taken in sorted batches on another. */
#include "store/conveyor.h"

enum { MOST_BATCHES = 6 };

struct Conveyor {
    RowMaker make;
    void *context;
    GThread *thread;
    GAsyncQueue *waiting; /* for the maker: batches to fill again, and errands */
    GAsyncQueue *full;    /* of Batch; the conveyor itself marks the end */
    GAsyncQueue *errands_done;
    Batch *batches[MOST_BATCHES];
    int batch_count;
    Batch *filling, *lent;
    int stopping;
    GError *error;
};

static bool is_batch(const Conveyor *conveyor, const void *item)
{
    for (int i = 0; i < conveyor->batch_count; i++)
        if (conveyor->batches[i] == item)
            return true;
    return false;
}

static Batch *empty_batch(Conveyor *conveyor)
{
    if (conveyor->batch_count < MOST_BATCHES && g_async_queue_length(conveyor->waiting) <= 0)
        return conveyor->batches[conveyor->batch_count++] = batch_new();
    for (;;) {
        void *item = g_async_queue_pop(conveyor->waiting);
        if (is_batch(conveyor, item)) {
            batch_empty(item);
            return item;
        }
        Errand *errand = item;
        errand->run(errand->context);
        g_async_queue_push(conveyor->errands_done, errand);
    }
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
    conveyor->waiting = g_async_queue_new();
    conveyor->full = g_async_queue_new();
    conveyor->errands_done = g_async_queue_new();
    conveyor->thread = g_thread_try_new("rows", run_maker, conveyor, error);
    return conveyor->thread ? g_steal_pointer(&conveyor) : NULL;
}

Batch *conveyor_next(Conveyor *conveyor)
{
    if (conveyor->lent)
        g_async_queue_push(conveyor->waiting, g_steal_pointer(&conveyor->lent));
    void *next = g_async_queue_pop(conveyor->full);
    if (next == conveyor)
        g_thread_join(g_steal_pointer(&conveyor->thread));
    else
        conveyor->lent = next;
    return conveyor->lent;
}

void conveyor_offer(Conveyor *conveyor, Errand *errand)
{
    g_async_queue_push(conveyor->waiting, errand);
}

void conveyor_await(Conveyor *conveyor, Errand *errand)
{
    if (g_async_queue_remove(conveyor->waiting, errand))
        errand->run(errand->context);
    else
        while (!errand->is_done)
            ((Errand *)g_async_queue_pop(conveyor->errands_done))->is_done = true;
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
    for (int i = 0; i < conveyor->batch_count; i++)
        batch_free(conveyor->batches[i]);
    g_async_queue_unref(conveyor->waiting);
    g_async_queue_unref(conveyor->full);
    g_async_queue_unref(conveyor->errands_done);
    g_clear_error(&conveyor->error);
    g_free(conveyor);
}
