/* plain.c - sacct -P: fields between delimiters, with nothing quoted or escaped.
 *
 * Nearly every line has one field for each column and is followed by another like it. Such a line
 * is read at once; any other is worked out with care, and may begin a row of several lines. */
#include "slurm/dump/forms/forms.h"
#include "slurm/dump/forms/split.h"
#include "slurm/scan.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCK = INPUT_SLACK };

typedef struct {
    Line line;
    size_t count; /* of fields; counting stops once there are too many */
    uint32_t starts[DUMP_MOST_COLUMNS + BLOCK + 2];
} CutLine;

/* A bit for each of a block's bytes that equals `byte`. */
static inline uint64_t find_in_block(const char *block, char byte)
{
    uint64_t found = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (int at = 0; at < BLOCK; at += 16) {
        __m128i same =
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(block + at)), _mm_set1_epi8(byte));
        found |= (uint64_t)(unsigned)_mm_movemask_epi8(same) << at;
    }
#else
    for (int at = 0; at < BLOCK; at++)
        found |= (uint64_t)(block[at] == byte) << at;
#endif
    return found;
}

/* Keeps those of `starts` that lie after a whole delimiter, and not just after its first byte. */
static size_t keep_whole(Text text, const Delimiter *delimiter, uint32_t *starts, size_t from,
                         size_t to)
{
    size_t count = from;
    for (size_t i = from; i < to; i++) {
        Text rest = text_after(text, starts[i] - 1);
        if (starts[i] > starts[count - 1] && take_prefix(&rest, delimiter->text))
            starts[count++] = (uint32_t)(rest.data - text.data);
    }
    return count;
}

static size_t find_starts(Text text, const Delimiter *delimiter, size_t most, uint32_t *starts)
{
    char first = delimiter->text[0];
    size_t count = 1;
    for (uint32_t at = 0; at < text.length && count <= most; at += BLOCK) {
        uint64_t found = find_in_block(text.data + at, first);
        if (text.length - at < BLOCK)
            found &= (UINT64_C(1) << (text.length - at)) - 1;
        size_t before = count;
        for (; found; found &= found - 1)
            starts[count++] = at + 1 + (uint32_t)__builtin_ctzll(found);
        if (delimiter->length > 1)
            count = keep_whole(text, delimiter, starts, before, count);
    }
    return count;
}

static bool cut_line(DumpReading *reading, size_t offset, CutLine *cut, GError **error)
{
    if (!input_line(reading->input, offset, &cut->line, error))
        return false;
    const Delimiter *delimiter = &reading->layout.delimiter;
    Text text = input_text(reading->input, &cut->line);
    size_t most = reading->layout.count;
    cut->starts[0] = 0;
    cut->count = find_starts(text, delimiter, most, cut->starts);
    cut->starts[cut->count] = (uint32_t)(text.length + delimiter->length);
    return true;
}

static inline Text field_of(const DumpLayout *layout, const char *line, const CutLine *cut,
                            Field field)
{
    int column = layout->column_of[field];
    if (column < 0)
        return (Text){"", 0};
    uint32_t start = cut->starts[column];
    return (Text){line + start, cut->starts[column + 1] - start - layout->delimiter.length};
}

static void fill_fields(const DumpLayout *layout, const char *line, const CutLine *cut,
                        Text *restrict fields)
{
#pragma GCC unroll FIELD_COUNT
    for (int field = 0; field < FIELD_COUNT; field++)
        fields[field] = field_of(layout, line, cut, (Field)field);
}

/* With commas for delimiters the count proves nothing: AllocTRES alone adds three or more. */
static bool is_regular(const DumpLayout *layout, const CutLine *cut)
{
    return cut->count == layout->count && !delimiter_is(&layout->delimiter, ',');
}

static bool read_regular(DumpReading *reading, const CutLine *cut, DumpRow *row, GError **error)
{
    const DumpLayout *layout = &reading->layout;
    const char *line = input_text(reading->input, &cut->line).data;
    /* Where a delimiter ends every line, text after it means that the name holds one too. */
    if (layout->columns[layout->count - 1].shape == SHAPE_BLANK &&
        cut->starts[cut->count - 1] < cut->line.length)
        return fail(error, "the row has more fields than the header has names");
    fill_fields(layout, line, cut, row->fields);
    return row_read(reading->rows, row, error);
}

/* The lines of one row, from the start of the window. */
typedef struct {
    DumpReading *reading;
    Splitter *splitter;
    Line last;
    int64_t lines;
    Line own_last; /* the last that the columns need: any after it continue the final column */
} Extent;

static Text text_up_to(const Extent *extent, const Line *last)
{
    return (Text){input_window(extent->reading->input).data, last->offset + last->length};
}

static SplitResult try_split(const Extent *extent, Text text, Text *fields, GError **error)
{
    return split_row(extent->splitter, &extent->reading->layout, text, fields, error);
}

/* The line after the extent. A message from sacct there is reported at its own line. */
static bool peek(const Extent *extent, const Line *after, int64_t lines, Line *next, GError **error)
{
    DumpReading *reading = extent->reading;
    if (input_line(reading->input, after->next, next, error) &&
        check_not_sacct_error(reading, input_text(reading->input, next), error))
        return true;
    reading->line += lines;
    return false;
}

static bool stands_alone(const Extent *extent, Text line)
{
    Text fields[FIELD_COUNT];
    return is_later_header(extent->reading, line) ||
           try_split(extent, line, fields, NULL) != SPLIT_NONE;
}

/* Adds lines until the columns fit. `misfit` is what was wrong with the first line alone. */
static bool complete_row(Extent *extent, const GError *misfit, Text *fields, GError **error)
{
    const DumpLayout *layout = &extent->reading->layout;
    size_t own = count_pieces(text_up_to(extent, &extent->last), &layout->delimiter);
    for (;;) {
        Line next;
        if (!extent->last.ended)
            return fail(error, "the file ends inside this row, so it was cut short: %s",
                        misfit->message);
        if (!peek(extent, &extent->last, extent->lines, &next, error))
            return false;
        Text line = input_text(extent->reading->input, &next);
        bool is_alike = own >= layout->count && count_pieces(line, &layout->delimiter) == own;
        if (!line_exists(&next) || is_alike || stands_alone(extent, line))
            return fail(error, "%s", misfit->message);
        extent->last = next;
        extent->lines++;
        if (!text_holds(line, layout->delimiter.text))
            continue;

        g_autoptr(GError) why = NULL;
        SplitResult result = try_split(extent, text_up_to(extent, &next), fields, &why);
        if (result != SPLIT_NONE)
            return result == SPLIT_ONE || fail(error, "%s; and with the lines after it, %s",
                                               misfit->message, why->message);
    }
}

/* Where the final column is free text, lines that are not like a row are more of that text. */
static bool add_continuations(Extent *extent, GError **error)
{
    const DumpLayout *layout = &extent->reading->layout;
    extent->own_last = extent->last;
    if (layout_last(layout)->shape != SHAPE_FREE)
        return true;
    Line next = extent->last;
    for (int64_t lines = extent->lines;; lines++) {
        Line previous = next;
        if (!peek(extent, &previous, lines, &next, error))
            return false;
        Text line = input_text(extent->reading->input, &next);
        if (!next.ended || resembles_row(layout, line) || is_later_header(extent->reading, line))
            return true;
        if (!is_blank_row(line, &layout->delimiter)) {
            extent->last = next;
            extent->lines = lines + 1;
        }
    }
}

static bool read_split(const Extent *extent, DumpRow *row, GError **error)
{
    return try_split(extent, text_up_to(extent, &extent->own_last), row->fields, error) ==
               SPLIT_ONE &&
           row_read(extent->reading->rows, row, error);
}

static void continue_name(const Extent *extent, DumpRow *row)
{
    const DumpLayout *layout = &extent->reading->layout;
    Text whole = text_up_to(extent, &extent->last);
    Text *name = &row->run.name;
    if (row->kind == ROW_RUN && layout->columns[layout->count - 1].field == FIELD_NAME &&
        name->length > 0)
        name->length = (size_t)(whole.data + whole.length - name->data);
}

/* Finds the row's own lines. A regular line that reads well is taken as it stands. */
static bool find_row(Extent *extent, const CutLine *first, bool *regular, DumpRow *row,
                     GError **error)
{
    g_autoptr(GError) misfit = NULL;
    *regular = is_regular(&extent->reading->layout, first) &&
               read_regular(extent->reading, first, row, &misfit);
    if (*regular)
        return true;

    Text *fields = row->fields;
    g_autoptr(GError) why = NULL;
    SplitResult result = try_split(extent, text_up_to(extent, &extent->last), fields, &why);
    if (result == SPLIT_REFUSED)
        return fail(error, "%s", why->message);
    if (result == SPLIT_NONE && !complete_row(extent, misfit ? misfit : why, fields, error))
        return false;
    return row_read(extent->reading->rows, row, error);
}

static bool read_row_with_care(Extent *extent, const CutLine *first, GError **error)
{
    DumpReading *reading = extent->reading;
    DumpRow row;
    bool regular = false;
    splitter_begin_row(extent->splitter);
    if (!find_row(extent, first, &regular, &row, error))
        return false;

    /* Looking ahead can move the window, and with it the text that the row borrows. */
    const char *window = input_window(reading->input).data;
    if (!add_continuations(extent, error))
        return false;
    if (input_window(reading->input).data != window &&
        !(regular ? read_regular(reading, first, &row, error) : read_split(extent, &row, error)))
        return false;
    continue_name(extent, &row);
    return (extent->last.ended || check_last_row_is_whole(&reading->layout, &row, error)) &&
           reading_keep(reading, &row, error);
}

static bool read_with_care(DumpReading *reading, Splitter *splitter, const CutLine *first,
                           GError **error)
{
    Extent extent = {reading, splitter, first->line, 1, first->line};
    Text line = input_text(reading->input, &first->line);
    if (!check_not_sacct_error(reading, line, error))
        return false;
    if (is_later_header(reading, line)) {
        if (!reading_take_header(reading, &first->line, error))
            return false;
    } else if (!is_blank_row(line, &reading->layout.delimiter) &&
               !read_row_with_care(&extent, first, error)) {
        return false;
    }
    input_skip(reading->input, extent.last.next);
    reading->line += extent.lines;
    return true;
}

/* A step's id has a dot, unless a spreadsheet has made it its job's. */
static bool is_another_job(const DumpReading *reading, const CutLine *next, const DumpRow *row)
{
    Text id =
        field_of(&reading->layout, input_text(reading->input, &next->line).data, next, FIELD_JOB);
    return !memchr(id.data, '.', id.length) && !texts_equal(id, row->fields[FIELD_JOB]);
}

/* Stops with `*line` cut at the first line that needs care, or at the end. */
static bool read_regular_lines(DumpReading *reading, CutLine **line, CutLine **next, GError **error)
{
    if (!cut_line(reading, 0, *line, error))
        return false;
    while (is_regular(&reading->layout, *line)) {
        size_t size = (*line)->line.next;
        if (!cut_line(reading, size, *next, error)) {
            reading->line++;
            return false;
        }
        DumpRow row;
        if (!is_regular(&reading->layout, *next) || !read_regular(reading, *line, &row, NULL))
            break;
        reading->no_step_follows = row.kind == ROW_RUN && is_another_job(reading, *next, &row);
        if (!reading_keep(reading, &row, error))
            return false;
        reading->no_step_follows = false;
        input_skip(reading->input, size);
        reading->line++;

        CutLine *spare = *line;
        *line = *next;
        *next = spare;
        (*line)->line.offset = 0;
        (*line)->line.next -= size;
    }
    return true;
}

bool read_plain(DumpReading *reading, GError **error)
{
    g_autoptr(Splitter) splitter = splitter_new();
    CutLine cuts[2];
    CutLine *line = &cuts[0];
    CutLine *next = &cuts[1];
    while (read_regular_lines(reading, &line, &next, error)) {
        if (!line_exists(&line->line))
            return true;
        if (!read_with_care(reading, splitter, line, error))
            break;
    }
    return false;
}
