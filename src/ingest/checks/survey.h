/* survey.h - what a dump's rows show about it: its clusters, its times, and jobs that it lacks. */
#pragma once

#include "fairbill/slurm/dump.h"
#include "fairbill/store/rows/row.h"

typedef struct Survey Survey;

Survey *survey_new(void);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* The dump's rows, in any order. Their entries must outlive the Survey. */
void survey_see(Survey *survey, const RunRow *row);

/* When the dump was taken, or its sacct -T window ended, going by the end of its unfinished runs; 0
 * if it has none. */
int64_t survey_taken(const Survey *survey);
/* Whether the dump seems to lack the jobs that ran past `midnight`: the cluster is busy, yet no run
 * goes on after then, as with sacct --state. */
bool survey_stops_short(const Survey *survey, const DumpSummary *summary, int64_t midnight);
/* The earliest Submit of its runs; INT64_MAX where it has none. */
int64_t survey_first_submit(const Survey *survey);
/* The names of its clusters, in lower case between commas. */
char *survey_clusters(const Survey *survey);
/* What the gaps in its job numbers show the dump to lack, such as "most jobs"; NULL if nothing. */
const char *survey_lack(const Survey *survey, const DumpSummary *summary);
