/* rollup.h - runs summed by day, and the table of days that keeps those sums. */
#pragma once

#include "store/tally.h"

/* A tally for each day that its runs touch within a period. */
typedef struct Rollup Rollup;
Rollup *rollup_new(Store *store, Period period);
void rollup_free(Rollup *rollup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rollup, rollup_free)

/* With a `sign` of -1 it takes the run away. */
void rollup_add(Rollup *rollup, const Row *row, int sign);
/* Time to call rollup_flush. */
bool rollup_is_large(const Rollup *rollup);
GBytes *rollup_pack(Rollup *rollup, Day day);
/* Adds its sums to the stored days, and starts afresh. */
bool rollup_flush(Rollup *rollup, GError **error);

/* Whether the stored days were made in this packing and the store's zone. */
bool days_are_current(Store *store, bool *current, GError **error);
/* Where they were not, marks every day as yet to be worked out. */
bool days_make_current(Store *store, GError **error);
/* As yet to be worked out. */
bool days_mark(Store *store, Period days, GError **error);
bool day_save(Store *store, Day day, GBytes *packed, GError **error);
/* False for a day that is empty, marked, or summed for nodes that have changed since. */
bool day_unpack(const Store *store, Text stored, Text *sums, Day *reach);
