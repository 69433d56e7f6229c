/* use.h - what a run was measured to use of what it held.
 *
 * A new quantity is a name in Quantity, a row in `quantities`, and a use_set in the reader that
 * finds it. The store's format stays: each store gains the column at its next change, and until
 * then reads as not measured. */
#pragma once

#include "fairbill/slurm/run.h"

typedef enum { RESOURCE_CPU, RESOURCE_MEMORY, RESOURCE_GPU, RESOURCE_COUNT } Resource;

typedef enum {
    USED_CPU_MS,          /* CPU time, over all its cores */
    USED_MEMORY_KIB,      /* the nodes' peaks added up or, from steps, the largest step's total */
    USED_NODE_MEMORY_KIB, /* the most that one node can have held: what --mem has to cover */
    USED_GPU_PERMYRIAD,   /* the mean utilisation of its GPUs, from 0 to USE_FULL_GPU */
    USED_GPUS,            /* how many of its GPUs did any work */
    USED_GPU_MEMORY_MIB,  /* the highest peak on one GPU */
    QUANTITY_COUNT
} Quantity;

enum { USE_FULL_GPU = 10000 };
#define USE_MOST INT64_C(1000000000000000) /* of any quantity */

typedef struct {
    const char *column;
    Resource resource;
} QuantityKind;

extern const QuantityKind quantities[QUANTITY_COUNT];

/* Stored as these numbers. Each is evidence that a later dump can add to, but never take back. */
typedef enum {
    /* That resource's quantities come from jobstats, and not from steps: 1 << its Resource. */
    USE_CPU_BY_JOBSTATS = 1,
    USE_MEMORY_BY_JOBSTATS = 2,
    USE_GPU_BY_JOBSTATS = 4,
    USE_GPU_TOUCHED = 8,  /* a step used a GPU, so a zero from other steps means nothing */
    USE_EVERY_NODE = 16,  /* steps ran on all its nodes */
    USE_NO_STEP_GAP = 32, /* its steps had all ended, and their numbers left none out */
    USE_EVERY_STEP = 64,  /* and no window of sacct can have cut off any more */
    /* It had one GPU a node. Before Slurm 24.05.1, steps showed only a task's last GPU. */
    USE_EVERY_GPU = 128,
} UseFlag;

/* All zero where nothing was measured, as for a run that has not ended. */
typedef struct {
    int64_t values[QUANTITY_COUNT]; /* never negative; 0 where not measured */
    uint16_t measured;              /* 1 << Quantity */
    uint16_t flags;                 /* of UseFlag */
} RunUse;
G_STATIC_ASSERT(QUANTITY_COUNT <= 16); /* the bits of `measured` */

static inline bool use_has(const RunUse *use, Quantity quantity)
{
    return use->measured & (1U << quantity);
}

static inline void use_set(RunUse *use, Quantity quantity, int64_t value)
{
    use->values[quantity] = value;
    use->measured |= (uint16_t)(1U << quantity);
}

static inline bool use_is_by_jobstats(const RunUse *use, Resource resource)
{
    return use->flags & (1U << resource);
}

/* Adds what another dump knows of the same run, and returns whether `use` changed. jobstats beats
 * steps, and otherwise the larger figure stands, so the order of dumps does not matter. */
bool use_merge(RunUse *use, const RunUse *other);

/* The part of a resource that the run used, which can be over 1. False where it is not measured. */
bool use_part(const RunUse *use, Resource resource, const RunSize *size, const RunTimes *times,
              double *part);

/* Whether the figures for a resource missed nothing, as far as dumps can show. `in_window` says
 * that the run lay wholly inside the window of some dump that had steps. */
bool use_is_whole(const RunUse *use, Resource resource, bool in_window);
