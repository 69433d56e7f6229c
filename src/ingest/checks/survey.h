/* survey.h - what a dump's rows show about it: its clusters, its times, and jobs that it lacks. */
#pragma once

#include "fairbill/slurm/dump.h"
#include "fairbill/store/write/row.h"

typedef struct Survey Survey;

Survey *survey_new(void);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* The dump's rows, in any order. Their entries must outlive the Survey. */
void survey_see(Survey *survey, const RunRow *row);

/* A run still going shows when the dump was taken, or where sacct -T cut it. Else 0. */
int64_t survey_taken(const Survey *survey);
/* Whether a busy cluster's runs all end in the hours before `midnight`, as sacct
 * --state has them. */
bool survey_stops_short(const Survey *survey, const DumpSummary *summary, int64_t midnight);
/* The earliest Submit of its runs; INT64_MAX where it has none. */
int64_t survey_first_submit(const Survey *survey);
/* As in Source. */
char *survey_clusters(const Survey *survey);
/* As in IngestCounts. */
const char *survey_lack(const Survey *survey, const DumpSummary *summary);
