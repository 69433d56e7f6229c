/* jobstats.h - what a run used, from the summary that jobstats leaves in its AdminComment. */
#pragma once

#include "fairbill/slurm/dump.h"

typedef enum {
    SUMMARY_READ,
    SUMMARY_BAD,   /* damaged, or larger than the limit */
    SUMMARY_STRAY, /* it describes another run of the same job */
} SummaryOutcome;

/* False if the comment is empty or another tool's, or says that jobstats has no figures. */
bool is_jobstats_summary(Text comment);

typedef struct JobstatsReader JobstatsReader;

JobstatsReader *jobstats_reader_new(void);
void jobstats_reader_free(JobstatsReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobstatsReader, jobstats_reader_free)

/* Adds to the run's use only if the summary is read. A resource is measured only if each of the
 * run's nodes, or GPUs, has a figure for it. */
SummaryOutcome jobstats_read(JobstatsReader *reader, Text comment, DumpRun *run);
