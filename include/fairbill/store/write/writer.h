/* writer.h - how `ingest` writes runs to the store. Outside `store`, only `ingest` may include it.
 *
 * `ingest` decides what the runs are. The store keeps them, with their indexes, their daily sums
 * and what is needed to undo a dump. Everything here happens inside a transaction. */
#pragma once

#include "fairbill/store/read.h"
#include "fairbill/store/rows/row_queue.h"

/* Writes the runs of one dump. */
typedef struct RunWriter RunWriter;
RunWriter *writer_new(Store *store, GError **error);
void writer_free(RunWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunWriter, writer_free)

/* The id that the dump will have. */
uint32_t writer_source(const RunWriter *writer);
/* The store's, by DictionaryKind. The entries of every row given to the writer come from these. */
Dictionary *writer_dictionaries(RunWriter *writer);
/* Of the runs that were stored before; 0 where there were none. */
int64_t writer_latest_submit(const RunWriter *writer);

/* Scans of the stored runs, in order of Submit, job and task. A visit changes nothing. */
typedef enum {
    SCAN_ONWARD,   /* from the row's Submit, job and task to the end */
    SCAN_SAME_JOB, /* those with its Submit, job and task, on any cluster */
} RowScan;
bool writer_scan(RunWriter *writer, RowScan scan, const RunRow *row, RowVisit visit, void *context,
                 GError **error);
/* Runs submitted in [from, to] that are unfinished, or that have a submit_dst_shift. */
bool writer_scan_unsettled(RunWriter *writer, int64_t from, int64_t to, RowVisit visit,
                           void *context, GError **error);
/* Runs of the row's job and task that were submitted whole quarter hours from it. */
bool store_scan_other_zones(Store *store, const RunRow *row, RowVisit visit, void *context,
                            GError **error);

/* Adds rows whose keys are not stored yet; quickest in order. If `helper` is given, its thread may
 * do a part of the work. */
bool writer_add(RunWriter *writer, RunRow *const *rows, size_t count, RowQueue *helper,
                GError **error);
/* Puts each row in the place of a stored one. Its key may differ, if no stored row has the new key.
 * If a new row keeps the stored row's `source`, the change is not logged, and --undo will not
 * revert it. */
bool writer_replace(RunWriter *writer, RunRow *const *stored, RunRow *const *rows, size_t count,
                    GError **error);
bool writer_remove(RunWriter *writer, RunRow *stored, GError **error);

/* For a suspended run that sacct -T cut into pieces. Records the pieces `a` and `b`, and gives
 * `merged` the suspended time of all the pieces on record. */
bool store_join_pieces(Store *store, const RunRow *a, const RunRow *b, RunRow *merged,
                       GError **error);
/* Moves a run's pieces to its new key. */
bool store_move_pieces(Store *store, const RunRow *from, const RunRow *to, GError **error);

/* Writes what is still in memory. If `source` is given, this fills in its id and the time that it
 * changed, and records it. */
bool writer_finish(RunWriter *writer, Source *source, GError **error);

/* Leaves the runs as they were before the source with id `first`, and removes it and all later
 * dumps. `undoing` is recorded in their place; it says which time they changed. */
bool store_remove_sources(Store *store, int64_t first, Source *undoing, GError **error);
