/* merger.h - batches merged into the stored runs. */
#pragma once

#include "fairbill/ingest/ingest.h"
#include "fairbill/store/write/writer.h"
#include "ingest/merge/rules.h"

typedef struct Merger Merger;
/* It counts rows as added, updated or known in `counts`. */
Merger *merger_new(Store *store, RunWriter *writer, const MergeBasis *basis, const char *dump_name,
                   IngestCounts *counts);
void merger_free(Merger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merger, merger_free)

/* The batch is sorted and not empty, and its entries are the store's. */
bool merger_merge(Merger *merger, const Batch *batch, RowQueue *helper, GError **error);
