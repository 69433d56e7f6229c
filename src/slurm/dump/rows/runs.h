/* runs.h - rows, in the order of their dump, as measured runs for the caller. */
#pragma once

#include "slurm/dump/rows/row.h"
#include "slurm/dump/use/steps.h"

typedef struct RunFeed RunFeed;

/* It counts all that it is given in `summary`. */
RunFeed *run_feed_new(const DumpOptions *options, DumpSummary *summary);
void run_feed_free(RunFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunFeed, run_feed_free)

/* These fail only where the caller's on_run does. */

/* The row of a job with all its steps, or with NULL where they may follow. */
bool run_feed_job(RunFeed *feed, DumpRow *row, const StepTotals *steps, GError **error);
void run_feed_step(RunFeed *feed, JobId job, const Step *step);
/* Hands over every run that is still held. */
bool run_feed_finish(RunFeed *feed, GError **error);

bool run_feed_has_failed(const RunFeed *feed);
