/* columns.h - which columns a dump has, from its header or from --columns. */
#pragma once

#include "slurm/dump/rows/row.h"

/* What a column can hold, which is all that tells where it ends when a row has surplus fields. */
typedef enum {
    SHAPE_FREE, /* anything, even delimiters and newlines */
    SHAPE_BLANK,
    SHAPE_WORD,
    SHAPE_FIGURE,
    SHAPE_TIME,
    SHAPE_DURATION,
    SHAPE_LIMIT, /* a duration that steps leave empty */
    SHAPE_STATE,
    /* These hold commas. */
    SHAPE_JOB,
    SHAPE_WORDS,
    SHAPE_PAIRS,
    SHAPE_TRES,
} Shape;

typedef struct {
    char name[24];
    Shape shape;
    Field field;
} DumpColumn;

typedef struct {
    char text[16];
    size_t length;
} Delimiter;

typedef struct {
    Delimiter delimiter;
    DumpColumn columns[DUMP_MOST_COLUMNS];
    size_t count;
    int column_of[FIELD_COUNT]; /* -1 where the dump lacks the field */
    bool has_raw_ids_only;      /* JobIDRaw fills FIELD_JOB */
    bool measures_steps;
} DumpLayout;

#define FIXED_WIDTH_FAULT                                                                          \
    "the columns have fixed widths, which cut values short; take the dump with -P (--parsable2)"

bool is_header(Text line);
bool layout_from_header(DumpLayout *layout, Text line, GError **error);
/* For a dump with no header: the delimiter is found in its first row. */
bool layout_from_list(DumpLayout *layout, const char *names, Text first_row, GError **error);

/* The last column that can hold anything: a trailing delimiter adds an empty one after it. */
const DumpColumn *layout_last(const DumpLayout *layout);

static inline bool delimiter_is(const Delimiter *delimiter, char byte)
{
    return delimiter->length == 1 && delimiter->text[0] == byte;
}

/* Without spaces at either end. */
Delimiter delimiter_core(const Delimiter *delimiter);

/* Takes the text before the next delimiter, and that delimiter. False after the last piece. */
bool take_piece(Text *rest, const Delimiter *delimiter, Text *piece);
size_t count_pieces(Text line, const Delimiter *delimiter);
