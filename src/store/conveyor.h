/* conveyor.h - rows made on one thread, and taken in sorted batches on another. */
#pragma once

#include "store/batch.h"

typedef struct Conveyor Conveyor;

/* Runs on a thread of its own. */
typedef bool (*RowMaker)(Conveyor *conveyor, void *context, GError **error);
/* For the maker. False once nobody wants more. */
bool conveyor_put(Conveyor *conveyor, const Row *row);
/* For a maker that takes turns with others: passes on what it has, if only an empty batch. */
bool conveyor_end_turn(Conveyor *conveyor);

Conveyor *conveyor_start(RowMaker make, void *context, GError **error);
/* Stops the maker first, if need be. */
void conveyor_free(Conveyor *conveyor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conveyor, conveyor_free)

/* The caller's until the next call; NULL once the maker has returned. */
Batch *conveyor_next(Conveyor *conveyor);

/* Work for the maker's thread, should it run out of batches to fill. A third thread would keep
 * taking a core from the two that matter. */
typedef struct {
    void (*run)(void *context);
    void *context;
    bool is_done;
} Errand;
void conveyor_offer(Conveyor *conveyor, Errand *errand);
/* Returns once the errand is done: by the maker if it has begun, or else here. */
void conveyor_await(Conveyor *conveyor, Errand *errand);

/* What the maker returned. */
bool conveyor_finish(Conveyor *conveyor, GError **error);
