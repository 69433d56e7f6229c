/* undo.h - taking dumps out of the store again. */
#pragma once

#include "fairbill/store/read.h"

/* Of Source, oldest first: the dumps that the store holds, without the records of undoing. */
GPtrArray *ingested_dumps(Store *store, GError **error);

/* Leaves the runs as they were before the dump with id `first` came, in one transaction. Later
 * dumps were merged with it, so it fails unless `last` includes the latest. Returns the dumps taken
 * out, as an array of Source. */
GPtrArray *ingest_undo(Store *store, int64_t first, int64_t last, int64_t now, GError **error);

/* "fairbill ingest --undo 3..7", for a message that blames the dump with that id. */
char *ingest_undo_command(Store *store, int64_t id);
