/* spill.h - batches kept in a temporary file, and taken back in order of submission. */
#pragma once

#include "fairbill/store/rows/row_queue.h"

typedef struct Spill Spill;
/* The file has no name, and lies on the same disk as the store: /tmp is often memory. */
Spill *spill_new(const char *store_path, GError **error);
void spill_free(Spill *spill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spill, spill_free)

/* The batch is sorted, and its entries last until it is taken back. */
bool spill_put(Spill *spill, const Batch *batch, GError **error);

/* A RowProducer whose context is the Spill. */
bool spill_take_all(RowQueue *queue, void *context, GError **error);
