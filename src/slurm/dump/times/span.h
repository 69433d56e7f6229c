/* span.h - when a run ran, from the times and lengths that its row prints. */
#pragma once

#include "fairbill/slurm/dump.h"
#include "slurm/dump/times/clock.h"

typedef struct {
    Stamp submit, start, end;
    int64_t elapsed, suspended; /* or DURATION_UNKNOWN */
} PrintedTimes;

/* Fills in the run's submit, start, end and suspended, and its two shifts for daylight saving. */
bool span_settle(const PrintedTimes *printed, DumpRun *run, GError **error);
