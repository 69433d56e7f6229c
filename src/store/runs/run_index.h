/* run_index.h - finding runs by time or job number, through the hours of their submission. */
#pragma once

#include "store/runs/table.h"

/* Keeps the index up to date as rows are stored. It is quickest with rows in order. */
typedef struct RunIndex RunIndex;
RunIndex *run_index_new(Store *store, GError **error);
void run_index_free(RunIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunIndex, run_index_free)
bool run_index_add(RunIndex *index, RunRow *const *rows, size_t count, GError **error);

/* Of int64_t, in order: the start of each hour whose runs may touch [from, to). With
 * `measured`, only hours that have a run with measured use. */
GArray *hours_overlapping(Store *store, int64_t from, int64_t to, bool measured, GError **error);
#define WITHIN_HOUR "WHERE submit >= ?1 AND submit < ?1 + 3600"

/* In order of submission. Where a visit ends the scan, these return true. */
bool rows_of_job(Store *store, uint32_t number, RowVisit visit, void *context, GError **error);

/* Days that surely hold all usage; first > last where there are no runs. */
bool rows_bounds(Store *store, Period *bounds, GError **error);
