/* csv.c - a dump that a spreadsheet has saved, with quotes around some fields. */
#include "slurm/dump/forms/forms.h"

#include <csv.h>

typedef struct {
    struct csv_parser parser;
    GString *text; /* room for the row's fields, end to end */
    size_t length;
    size_t ends[DUMP_MOST_COLUMNS];
    size_t count;  /* of fields */
    size_t filled; /* the same, without empty ones at the end */
    int rows;      /* completed by the lines fed so far */
} Csv;

static void on_field(void *data, size_t length, void *context)
{
    Csv *csv = context;
    if (length > 0) {
        memcpy(csv->text->str + csv->length, data, length);
        csv->length += length;
        csv->filled = csv->count + 1;
    }
    if (csv->count < DUMP_MOST_COLUMNS)
        csv->ends[csv->count] = csv->length;
    csv->count++;
}

static void on_row_end(G_GNUC_UNUSED int terminator, void *context)
{
    ((Csv *)context)->rows++;
}

static bool feed(Csv *csv, Text text, GError **error)
{
    return csv_parse(&csv->parser, text.data, text.length, on_field, on_row_end, csv) ==
               text.length ||
           fail(error, "a quotation mark stands in the middle of a field, so this is not CSV");
}

/* Feeds lines, from `*line` on, until they complete a row. */
static bool gather_row(DumpReading *reading, Csv *csv, Line *line, int64_t *lines, GError **error)
{
    csv->length = csv->count = csv->filled = 0;
    csv->rows = 0;
    for (;; ++*lines) {
        g_string_set_size(csv->text, line->next); /* no field is longer than its lines */
        if (!feed(csv, input_text(reading->input, line), error) || !feed(csv, text_of("\n"), error))
            return false;
        if (csv->rows > 0)
            return csv->rows == 1 ||
                   fail(error, "a carriage return stands in the middle of the row");
        if (!input_line(reading->input, line->next, line, error))
            return false;
        if (!line_exists(line))
            return fail(error, "the file ends inside a quoted field, so it was cut short");
    }
}

static bool read_fields(DumpReading *reading, const Csv *csv, DumpRow *row, GError **error)
{
    const DumpLayout *layout = &reading->layout;
    size_t named = (size_t)(layout_last(layout) - layout->columns) + 1;
    if (csv->count < named || csv->filled > named)
        return fail(error, "the row has %zu fields for %zu columns", csv->count, named);

    for (int field = 0; field < FIELD_COUNT; field++) {
        int column = layout->column_of[field];
        size_t start = column > 0 ? csv->ends[column - 1] : 0;
        row->fields[field] =
            (Text){csv->text->str + start, column < 0 ? 0 : csv->ends[column] - start};
    }
    return row_read(reading->rows, row, error);
}

static bool read_row(DumpReading *reading, Csv *csv, Line *line, int64_t *lines, GError **error)
{
    DumpLayout *layout = &reading->layout;
    Text text = input_text(reading->input, line);
    if (!check_not_sacct_error(reading, text, error))
        return false;
    if (is_later_header(reading, text))
        return reading_take_header(reading, line, error);
    if (is_blank_row(text, &layout->delimiter))
        return true;

    DumpRow row;
    csv_set_delim(&csv->parser, (unsigned char)delimiter_core(&layout->delimiter).text[0]);
    return gather_row(reading, csv, line, lines, error) && read_fields(reading, csv, &row, error) &&
           (line->ended || check_last_row_is_whole(layout, &row, error)) &&
           reading_keep(reading, &row, error);
}

static bool read_rows(DumpReading *reading, Csv *csv, GError **error)
{
    Line line;
    while (input_line(reading->input, 0, &line, error)) {
        if (!line_exists(&line))
            return true;
        int64_t lines = 1;
        if (!read_row(reading, csv, &line, &lines, error))
            break;
        input_skip(reading->input, line.next);
        reading->line += lines;
    }
    return false;
}

bool read_csv(DumpReading *reading, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Csv csv = {.text = text};
    csv_init(&csv.parser, CSV_STRICT);
    csv_set_blk_size(&csv.parser, 4096);
    bool ok = read_rows(reading, &csv, error);
    csv_free(&csv.parser);
    return ok;
}
