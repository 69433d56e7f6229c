/* dump_rows.h - a dump as rows on a queue. */
#pragma once

#include "fairbill/ingest/ingest.h"
#include "fairbill/store/rows/row_queue.h"

typedef struct DumpRows DumpRows;
DumpRows *dump_rows_new(const IngestRequest *request);
void dump_rows_free(DumpRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DumpRows, dump_rows_free)

/* A RowProducer whose context is a DumpRows. The rows' entries are its own, so that the two threads
 * share no dictionary. The thread that takes the rows may use the entries' notes. */
bool dump_rows_produce(RowQueue *queue, void *context, GError **error);
/* Valid once dump_rows_produce has returned. */
DumpSummary dump_rows_summary(const DumpRows *rows);
