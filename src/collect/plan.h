/* plan.h - which days to ask Slurm for. */
#pragma once

#include "fairbill/store/read.h"

/* Of Period, oldest first, none longer than `window_days` or past today. With no period: the days
 * since what `sources` cover, with an overlap, and any that they miss since last month began. */
GArray *plan_windows(const GPtrArray *sources, const Period *period, Day today, int window_days);
