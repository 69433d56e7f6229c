/* scoring.h - scores in the making, so that they can share a pass over the rollup. */
#pragma once

#include "fairbill/books/pricer.h"

typedef struct Scoring Scoring;

/* For the period of the coverage, which outlives it. Adds its DayReader, if there is anything to
 * score. */
Scoring *scoring_begin(Books *books, const Coverage *coverage, GArray *readers, GError **error);
void scoring_free(Scoring *scoring);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scoring, scoring_free)

/* After the pass. The standings, and their policy, only say which labs to list and whether Slurm
 * counts as they do. */
Scores *scoring_finish(Scoring *scoring, const Standings *standings, Policy *policy,
                       GError **error);
