/* coverage.h - how far the stored dumps can be trusted for a period. */
#pragma once

#include "fairbill/site/site.h"

typedef struct {
    Period period;
    bool *covered; /* for each day of the period */
    bool *history; /* private: the same for every day up to the end of the period's last month */
    int missing_days;
    int days_lacking_requeues; /* covered only by dumps that seem taken without --duplicates */
    int64_t runaways;          /* held out of the period */
    bool any_closed;           /* some of its days are in a closed month */
    char *cause;               /* of missing days that a dump seemed to cover; else NULL */
} Coverage;

/* False too for a day outside its period. */
static inline bool coverage_has(const Coverage *coverage, Day day)
{
    return period_holds(coverage->period, day) && coverage->covered[day - coverage->period.first];
}

/* Which of some other days are covered, and nothing more. They may lie anywhere before the end of
 * the last month of `known`, which came from the books. */
Coverage *coverage_of_days(const Coverage *known, Period days);
/* Of the same days, how many are not covered. */
int coverage_missing_in(const Coverage *known, Period days);
void coverage_free(Coverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

/* Of Period: each stretch of missing days. */
GArray *coverage_gaps(const Coverage *coverage);

/* "2026-10-01..2026-10-04, 2026-10-31", with any cause; "" where none is missing. */
char *coverage_missing_text(const Coverage *coverage);
