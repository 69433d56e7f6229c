/* stretch.h - the runs of a stretch of time, read on several threads. */
#pragma once

#include "store/runs.h"

/* Each that touches [from, to), in order of submission. SQLite is busy on other threads meanwhile,
 * so a visit runs no statement. Where a visit ends the scan, this returns true. */
bool rows_within(Store *store, int64_t from, int64_t to, RowVisit visit, void *context,
                 GError **error);
