/* rollup.h - runs summed by day, and the tables that keep those sums.
 *
 * A stored day is one or more packed parts. Like runs may be summed in several parts of a day. */
#pragma once

#include "store/rollup/day_sums.h"

/* Sums in memory, for each day of a period that its runs touch. */
typedef struct Rollup Rollup;
Rollup *rollup_new(Store *store, Period period);
void rollup_free(Rollup *rollup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rollup, rollup_free)

/* With a `sign` of -1 it takes the run away. */
void rollup_add(Rollup *rollup, const RunRow *row, int sign);
/* Whether it is time to empty it, by rollup_flush or rollup_take. */
bool rollup_is_large(const Rollup *rollup);
/* Adds its sums to the stored days. */
bool rollup_flush(Rollup *rollup, GError **error);

/* Packed sums of one day. Only a change to the nodes that is dated up to `last_conf_day` can
 * outdate them, so that a new rack does not have years of runs summed again. Its column is
 * `day.reach`. */
typedef struct {
    Day day, last_conf_day;
    GBytes *packed;
} DayPart;

/* An array of DayPart that frees them. */
GArray *day_parts_new(void);
/* Moves its sums to the end of such an array. */
void rollup_take(Rollup *rollup, GArray *parts);
/* Stores the parts as all that there is on these days. */
bool days_save(Store *store, Period days, const GArray *parts, GError **error);

/* Whether the stored daily sums were made with this packing version and the site's time zone. */
bool days_are_current(Store *store, bool *current, GError **error);
/* If they were not, deletes them and marks every day to be summed again. */
bool days_make_current(Store *store, GError **error);
/* Marks days as having to be summed from their runs when they are next read. */
bool days_mark(Store *store, Period days, GError **error);

/* Selects stored days in order; the first column is the day, and the second its last_conf_day. */
Query *days_select(Store *store, Period days, GError **error);
/* For a row of days_select. False if the day is marked, or its nodes have changed since it was
 * summed. */
bool day_is_valid(const Store *store, Query *day);
/* Selects the packed parts of a day. */
Query *day_select_parts(Store *store, Day day, GError **error);
