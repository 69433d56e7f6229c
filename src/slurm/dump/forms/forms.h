/* forms.h - what the readers of each form of dump share. */
#pragma once

#include "slurm/dump/forms/columns.h"
#include "slurm/dump/rows/runs.h"
#include "slurm/dump/stream/input.h"

typedef struct {
    DumpInput *input;
    RowReader *rows;
    RunFeed *runs;
    const DumpOptions *options;
    DumpSummary *summary;
    DumpLayout layout; /* of the forms that have columns */
    int64_t line;      /* where the row being read starts */
    uint32_t last_job;
    size_t first_row_fields; /* where --columns names them; else 0 */
    bool no_step_follows;    /* the next line is known to be another job */
} DumpReading;

/* The first line of the window, where is_header has found one. */
bool reading_take_header(DumpReading *reading, const Line *header, GError **error);

/* Passes on a row of a form that has columns. */
bool reading_keep(DumpReading *reading, DumpRow *row, GError **error);

/* Whether a line after the first header is another, as in dumps that were joined. */
bool is_later_header(const DumpReading *reading, Text line);
/* Fails on a line that sacct wrote to standard error. */
bool check_not_sacct_error(const DumpReading *reading, Text line, GError **error);
/* Nothing but spaces and delimiters, as a spreadsheet saves an empty row. */
bool is_blank_row(Text line, const Delimiter *delimiter);
/* For a last line with no newline: fails if its final field shows that it was cut. */
bool check_last_row_is_whole(const DumpLayout *layout, const DumpRow *row, GError **error);

/* Each reads the rest of the input. The caller adds the place to an error. */
bool read_plain(DumpReading *reading, GError **error);
bool read_csv(DumpReading *reading, GError **error);
bool read_json(DumpReading *reading, GError **error);
