/* row.h - the one reader from a row's fields to a run, whatever form the dump has. */
#pragma once

#include "slurm/dump/use/steps.h"

/* The columns that fairbill reads. */
typedef enum {
    FIELD_JOB,
    FIELD_CLUSTER,
    FIELD_LAB,
    FIELD_USER,
    FIELD_PARTITION,
    FIELD_QOS,
    FIELD_STATE,
    FIELD_SUBMIT,
    FIELD_START,
    FIELD_END,
    FIELD_ELAPSED,
    FIELD_SUSPENDED,
    FIELD_TIME_LIMIT,
    FIELD_HOSTS,
    FIELD_TRES,
    FIELD_NAME, /* this and those after it are not billed */
    FIELD_COMMENT,
    FIELD_RAW_ID,
    FIELD_CPU_TIME,
    FIELD_USAGE,
    FIELD_MAX_RSS,
    FIELD_TASKS,
    FIELD_COUNT,
    FIELD_UNUSED = FIELD_COUNT
} Field;

typedef enum { ROW_RUN, ROW_STEP, ROW_NEVER_STARTED } RowKind;

typedef struct {
    Text fields[FIELD_COUNT]; /* empty where the dump lacks them */
    RowKind kind;
    /* Of a job that never started, only times.submit and times.end. Of a step, only its job. */
    DumpRun run;
    Text step_name;
} DumpRow;

typedef struct RowReader RowReader;

RowReader *row_reader_new(const Zone *zone);
void row_reader_free(RowReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowReader, row_reader_free)

/* Reads the row's fields into the rest of it, which borrows from them, and from the reader until
 * its next row. */
bool row_read(RowReader *reader, DumpRow *row, GError **error);
Step row_step(RowReader *reader, const DumpRow *row);

bool row_reader_has_used_zone(const RowReader *reader);

/* Of a job, a step, or array tasks that have not started ("41_[3-20%2]"). */
bool is_row_id(Text text);
