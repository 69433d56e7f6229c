/* split.h - where a row's fields lie when its text holds more delimiters than columns. */
#pragma once

#include "slurm/dump/forms/columns.h"

typedef enum {
    SPLIT_ONE,
    SPLIT_NONE, /* more lines may yet complete the row */
    SPLIT_REFUSED,
} SplitResult;

typedef struct Splitter Splitter;

Splitter *splitter_new(void);
void splitter_free(Splitter *splitter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Splitter, splitter_free)

/* The work spent on one row is limited; this starts the count again. */
void splitter_begin_row(Splitter *splitter);

/* Readings that agree on every field that is billed count as one; another field on which
 * they differ is left empty. Any result but SPLIT_ONE sets the error. */
SplitResult split_row(Splitter *splitter, const DumpLayout *layout, Text text,
                      Text fields[FIELD_COUNT], GError **error);

/* Whether a line is more like a row, or the start of one, than like the rest of a job's name. */
bool resembles_row(const DumpLayout *layout, Text line);
