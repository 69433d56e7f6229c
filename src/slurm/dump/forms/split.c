/* split.c - where a row's fields lie when its text holds more delimiters than columns.
 *
 * sacct escapes nothing, so the text is cut at every delimiter and the pieces are dealt to the
 * columns in every way that their shapes allow. A table holds one cell for each number of columns
 * filled and of surplus pieces used; two ways that meet in a cell have the same future, so it is
 * enough to note there whether they gave any column that is read different pieces. */
#include "slurm/dump/forms/split.h"

#include "slurm/dump/forms/shapes.h"
#include "slurm/excerpt.h"
#include "slurm/scan.h"

enum { MOST_WORK = 64 << 20 }; /* cells and bytes looked at: a fraction of a second */

/* A doubt about billed columns refuses the row. Any other only loses the columns of its kind. */
typedef enum { KIND_BILLED, KIND_NAME, KIND_COMMENT, KIND_FIGURES, KIND_COUNT } ColumnKind;

typedef struct {
    uint32_t readings[KIND_COUNT]; /* equal in ways that agree on the columns of that kind */
    uint16_t from;                 /* the surplus used before the last column */
    uint8_t doubts;                /* a bit for each kind */
    bool is_reached;
} SplitCell;

struct Splitter {
    Text pieces[DUMP_MOST_FIELDS];
    size_t piece_count;
    size_t width; /* the surplus, plus one */
    SplitCell *cells;
    size_t capacity;
    uint32_t readings;
    size_t work;
};

Splitter *splitter_new(void)
{
    return g_new0(Splitter, 1);
}

void splitter_free(Splitter *splitter)
{
    g_free(splitter->cells);
    g_free(splitter);
}

void splitter_begin_row(Splitter *splitter)
{
    splitter->work = 0;
}

static SplitCell *cells_before(const Splitter *splitter, size_t column)
{
    return splitter->cells + column * splitter->width;
}

static ColumnKind kind_of(Field field)
{
    return field < FIELD_NAME       ? KIND_BILLED
           : field == FIELD_NAME    ? KIND_NAME
           : field == FIELD_COMMENT ? KIND_COMMENT
                                    : KIND_FIGURES;
}

static void merge(SplitCell *cell, SplitCell way)
{
    if (!cell->is_reached) {
        *cell = way;
        return;
    }
    cell->doubts |= way.doubts;
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (way.readings[kind] != cell->readings[kind])
            cell->doubts |= (uint8_t)(1U << kind);
}

static void mark_reading(SplitCell *way, const DumpColumn *column, size_t reading)
{
    if (column->field != FIELD_UNUSED)
        way->readings[kind_of(column->field)] = (uint32_t)reading;
}

/* Free text can end at any later piece, so every way so far leads to each next cell. */
static void deal_free_text(Splitter *splitter, const DumpColumn *column, size_t index)
{
    const SplitCell *before = cells_before(splitter, index);
    SplitCell *after = cells_before(splitter, index + 1);
    SplitCell open = {0};
    for (size_t used = 0; used < splitter->width; used++) {
        SplitCell way = before[used];
        way.from = (uint16_t)used;
        mark_reading(&way, column, used);
        if (way.is_reached)
            merge(&open, way);
        after[used] = open;
        mark_reading(&after[used], column, used);
    }
}

static void deal(Splitter *splitter, const DumpColumn *column, size_t index, size_t from, size_t to)
{
    SplitCell way = cells_before(splitter, index)[from];
    way.from = (uint16_t)from;
    mark_reading(&way, column, ++splitter->readings);
    merge(&cells_before(splitter, index + 1)[to], way);
}

static void deal_items(Splitter *splitter, const DumpColumn *column, size_t index, size_t from)
{
    ItemList list = {.shape = column->shape};
    for (size_t to = from; to < splitter->width; to++) {
        splitter->work += splitter->pieces[index + to].length + 1;
        if (!item_list_add(&list, splitter->pieces[index + to]))
            break;
        if (item_list_is_whole(&list))
            deal(splitter, column, index, from, to);
    }
}

static void deal_column(Splitter *splitter, const DumpLayout *layout, size_t index)
{
    const DumpColumn *column = &layout->columns[index];
    if (column->shape == SHAPE_FREE) {
        deal_free_text(splitter, column, index);
        return;
    }
    bool is_split = shape_holds_commas(column->shape) && delimiter_is(&layout->delimiter, ',');
    const SplitCell *before = cells_before(splitter, index);
    for (size_t from = 0; from < splitter->width && splitter->work <= MOST_WORK; from++) {
        if (!before[from].is_reached)
            continue;
        splitter->work += splitter->pieces[index + from].length;
        if (is_split)
            deal_items(splitter, column, index, from);
        else if (shape_fits(column->shape, splitter->pieces[index + from]))
            deal(splitter, column, index, from, from);
    }
}

static void fill_table(Splitter *splitter, const DumpLayout *layout)
{
    splitter->width = splitter->piece_count - layout->count + 1;
    size_t count = (layout->count + 1) * splitter->width;
    if (count > splitter->capacity) {
        splitter->capacity = count;
        splitter->cells = g_renew(SplitCell, splitter->cells, count);
    }
    memset(splitter->cells, 0, count * sizeof(SplitCell));
    splitter->work += count;
    splitter->cells[0].is_reached = true;
    splitter->readings = 0;
    for (size_t index = 0; index < layout->count; index++)
        deal_column(splitter, layout, index);
}

static void explain_misfit(const Splitter *splitter, const DumpLayout *layout, GError **error)
{
    for (size_t index = layout->count + 1; index-- > 0;)
        for (size_t used = 0; used < splitter->width; used++) {
            if (!cells_before(splitter, index)[used].is_reached)
                continue;
            if (index == layout->count)
                error_set(error, ERROR_FAILED, "the row has %zu fields for %zu columns",
                          splitter->piece_count, layout->count);
            else
                error_set(error, ERROR_FAILED, "the row does not fit its columns: '%s' is no %s",
                          excerpt(splitter->pieces[index + used]).text,
                          layout->columns[index].name[0] ? layout->columns[index].name
                                                         : "empty field");
            return;
        }
}

/* Walks back along the one reading. */
static bool collect(const Splitter *splitter, const DumpLayout *layout, Text *fields,
                    GError **error)
{
    for (int field = 0; field < FIELD_COUNT; field++)
        fields[field] = (Text){"", 0};
    size_t to = splitter->width - 1;
    unsigned doubts = cells_before(splitter, layout->count)[to].doubts;
    for (size_t index = layout->count; index-- > 0;) {
        const DumpColumn *column = &layout->columns[index];
        size_t from = cells_before(splitter, index + 1)[to].from;
        Text first = splitter->pieces[index + from];
        Text last = splitter->pieces[index + to];
        Text text = {first.data, (size_t)(last.data + last.length - first.data)};
        if (column->shape == SHAPE_FREE && to - from + 1 >= layout->count &&
            text_holds(text, "cpu="))
            return fail(error,
                        "%s holds what looks like a whole row: either two rows have run "
                        "together, or its text imitates one",
                        column->name);
        if (column->field != FIELD_UNUSED && !(doubts & (1U << kind_of(column->field))))
            fields[column->field] = text;
        to = from;
    }
    /* Left empty, a step's memory would pass for that of one too short to be polled. */
    if (doubts & (1U << KIND_FIGURES))
        fields[FIELD_MAX_RSS] = text_of("?");
    return true;
}

static bool cut_pieces(Splitter *splitter, const Delimiter *delimiter, Text text, GError **error)
{
    splitter->work += text.length;
    Text piece;
    for (splitter->piece_count = 0; take_piece(&text, delimiter, &piece);) {
        if (splitter->piece_count == DUMP_MOST_FIELDS)
            return fail(error, "the row has more fields than the limit of %d", DUMP_MOST_FIELDS);
        splitter->pieces[splitter->piece_count++] = piece;
    }
    return true;
}

SplitResult split_row(Splitter *splitter, const DumpLayout *layout, Text text,
                      Text fields[FIELD_COUNT], GError **error)
{
    if (!cut_pieces(splitter, &layout->delimiter, text, error))
        return SPLIT_REFUSED;
    bool is_short = splitter->piece_count < layout->count;
    if (!is_short)
        fill_table(splitter, layout);
    if (splitter->work > MOST_WORK) {
        error_set(error, ERROR_FAILED,
                  "the row's free text is past the limit of what can be split");
        return SPLIT_REFUSED;
    }
    if (is_short) {
        error_set(error, ERROR_FAILED, "the row has only %zu of its %zu fields",
                  splitter->piece_count, layout->count);
        return SPLIT_NONE;
    }

    const SplitCell *last = &cells_before(splitter, layout->count)[splitter->width - 1];
    if (!last->is_reached) {
        explain_misfit(splitter, layout, error);
        return SPLIT_NONE;
    }
    if (last->doubts & (1U << KIND_BILLED)) {
        error_set(error, ERROR_FAILED,
                  "the row can be split in two ways, because a value holds the delimiter '%s'",
                  excerpt(text_of(layout->delimiter.text)).text);
        return SPLIT_REFUSED;
    }
    return collect(splitter, layout, fields, error) ? SPLIT_ONE : SPLIT_REFUSED;
}

bool resembles_row(const DumpLayout *layout, Text line)
{
    size_t count = 0;
    bool opens_row = true;
    bool past_free_text = false;
    for (Text piece; take_piece(&line, &layout->delimiter, &piece); count++) {
        if (2 * count >= layout->count)
            return true;
        Shape shape = layout->columns[count].shape;
        past_free_text |= shape == SHAPE_FREE;
        /* The last piece of a cut row may be any part of its value. */
        if (!past_free_text && line.data)
            opens_row &= shape_fits(shape, piece) && (count > 0 || !text_holds(piece, " "));
    }
    return opens_row && count > 1;
}
