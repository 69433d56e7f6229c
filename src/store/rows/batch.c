/* batch.c - some thousands of rows, with their text. */
#include "fairbill/store/rows/batch.h"

#include <stdlib.h>

enum { MOST_TEXT_BYTES = 2 << 20, TEXT_BLOCK = 32 << 10 };

Batch *batch_new(void)
{
    Batch *batch = g_new(Batch, 1);
    batch->text = g_string_chunk_new(TEXT_BLOCK);
    batch_empty(batch);
    return batch;
}

void batch_free(Batch *batch)
{
    if (batch)
        g_string_chunk_free(batch->text);
    g_free(batch);
}

void batch_empty(Batch *batch)
{
    g_string_chunk_clear(batch->text);
    batch->count = batch->text_bytes = batch->steps_back = 0;
    batch->is_sorted = true;
}

static Text keep_text(Text text, GStringChunk *chunk)
{
    if (text.length == 0)
        return (Text){"", 0};
    return (Text){g_string_chunk_insert_len(chunk, text.data, (gssize)text.length), text.length};
}

static Text keep_hosts(const RunRow *row, GStringChunk *chunk)
{
    return row->entries[NODES] ? row->entries[NODES]->parts[0] : keep_text(row->hosts, chunk);
}

void row_keep_text(RunRow *row, GStringChunk *chunk)
{
    row->hosts = keep_hosts(row, chunk);
    row->name = keep_text(row->name, chunk);
}

void batch_add(Batch *batch, const RunRow *row)
{
    RunRow *copy = &batch->rows[batch->count];
    *copy = *row;
    copy->hosts = keep_hosts(row, batch->text);
    copy->name = keep_text(row->name, batch->text);
    batch->text_bytes += row->hosts.length + row->name.length;
    if (batch->count > 0 && rows_order(row, copy - 1) < 0) {
        batch->is_sorted = false;
        batch->steps_back += row->times.submit < copy[-1].times.submit;
    }
    batch->sorted[batch->count++] = copy;
}

bool batch_is_full(const Batch *batch)
{
    return batch->count == BATCH_ROWS || batch->text_bytes >= MOST_TEXT_BYTES;
}

static int by_key(const void *a, const void *b)
{
    return rows_order(*(RunRow *const *)a, *(RunRow *const *)b);
}

void batch_sort(Batch *batch)
{
    RunRow **rows = batch->sorted;
    if (batch->is_sorted)
        return;
    if (batch->steps_back > 0) {
        qsort(rows, batch->count, sizeof *rows, by_key);
        return;
    }
    /* sacct orders by Submit alone, which leaves each second's few rows to sort. */
    for (size_t first = 0, end = 1; first < batch->count; first = end++) {
        bool in_order = true;
        for (; end < batch->count && rows[end]->times.submit == rows[first]->times.submit; end++)
            in_order = in_order && rows_order(rows[end - 1], rows[end]) <= 0;
        if (!in_order)
            qsort(rows + first, end - first, sizeof *rows, by_key);
    }
}
