/* steps.h - what a run used, from the steps that sacct prints after it. */
#pragma once

#include "fairbill/slurm/dump.h"

/* Text is as sacct -P prints it, or empty. A CPU time may also be a count such as "785ms". */
typedef struct {
    Text name; /* "batch" or "0" */
    Text hosts, cpu_time, usage, max_rss, tasks;
    bool is_running;
    int64_t start, end; /* needed only of a numbered step; 0 where not known */
} Step;

/* The steps of one run. "Work" is every step but .extern, which only holds the allocation. */
typedef struct {
    int64_t work_steps;
    bool any_running;
    int64_t cpu_ms, polled_cpu_ms;

    bool has_memory, has_unreadable_memory;
    int64_t largest_kib;
    int64_t lasting_kib; /* the sum of .batch, .extern and .interactive, which span the run */
    int64_t overlap_kib, overlap_end; /* of the latest numbered steps that overlap each other */
    int64_t most_overlap_kib;

    bool has_idle_gpus, has_unwatched_gpus, has_touched_gpus;

    int64_t numbered, highest_number, numbered_node_seconds;
    Text hosts; /* of the work, joined by commas */
} StepTotals;

typedef struct {
    StepTotals totals;
    GString *hosts;
    bool needs_cpu;
} StepSum;

void step_sum_init(StepSum *sum);
void step_sum_clear(StepSum *sum);
/* The steps' CPU times are read only if needed, in place of the job's own. */
void step_sum_restart(StepSum *sum, bool needs_cpu);
/* A figure that cannot be read is not measured: steps never stop billing. */
void step_sum_add(StepSum *sum, const Step *step);

/* 0 where the text is no CPU time. */
int64_t cpu_time_ms(Text text);

/* `cpu_ms` is the TotalCPU of the run's own row. */
RunUse steps_use(const StepTotals *steps, const DumpRun *run, int64_t cpu_ms);
