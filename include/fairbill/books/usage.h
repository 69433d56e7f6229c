/* usage.h - priced usage, as every figure counts it. */
#pragma once

#include "fairbill/policy/policy.h"

typedef struct {
    int64_t runs;
    Amount cpu, gpu, billing;
} Usage;

static inline void usage_add(Usage *sum, const Usage *more)
{
    sum->runs += more->runs;
    sum->cpu += more->cpu;
    sum->gpu += more->gpu;
    sum->billing += more->billing;
}

typedef struct {
    const char *name;
    Usage usage;
} NamedUsage;

/* Whether a job may have another run after one that ended so. */
static inline bool run_may_go_on(RunState state)
{
    return state == STATE_PREEMPTED || state == STATE_REQUEUED || state == STATE_NODE_FAIL ||
           state == STATE_BOOT_FAIL || state == STATE_RESIZING;
}

/* Runs without a GPU, and with one. */
typedef enum { WORK_CPU, WORK_GPU, WORK_KINDS } WorkKind;

/* What is known of a venue in one era. It lasts as long as its Pricer. */
typedef struct {
    const Venue *venue;
    const Tariff *tariff;
    const char *hardware; /* interned */
    int64_t gpus;
    uint32_t index; /* small and dense, for callers' own arrays */
} VenuePricing;

typedef struct {
    const VenuePricing *pricing;
    Rate rate;
    int64_t billed_seconds;  /* those held, less any that the site waives */
    int64_t running_seconds; /* those held and not suspended */
    Usage usage;
} Charge;
