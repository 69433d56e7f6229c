/* json.c - sacct --json, streamed: a month of it does not fit in memory as a tree.
 *
 * Parsing sets the pace, so the text is cut where a job seems to end, and threads parse the pieces
 * ahead. Where a cut proves to be elsewhere, or a piece has a fault, the parser of the whole
 * document reads that piece again. */
#include "slurm/dump/forms/forms.h"
#include "slurm/dump/json/json_parser.h"
#include "slurm/dump/stream/ordered_work.h"
#include "slurm/scan.h"

enum { PIECE_BYTES = 512 << 10 };

typedef struct {
    Text text;
    JsonParser *early; /* which has read it as jobs, or NULL */
} Piece;

typedef struct {
    DumpReading *reading;
    JsonParser *document;
    int64_t line;       /* on which the next piece starts */
    OrderedWork pieces; /* of Piece */
} JsonReading;

/* Up to the end of the last job that another follows, or all of it. Every schema so far begins a
 * job with its account. */
static size_t piece_length(Text window)
{
    for (const char *brace = window.data + window.length;
         (brace = memrchr(window.data, '}', (size_t)(brace - window.data)));) {
        Text rest = text_after(window, (size_t)(brace - window.data) + 1);
        if (take_token(&rest, ",") && take_token(&rest, "{") && take_token(&rest, "\"account\""))
            return (size_t)(brace - window.data) + 1;
    }
    return window.length;
}

static void *parse_ahead(void *item)
{
    Piece *piece = item;
    piece->early = json_parser_new();
    if (!json_parser_feed_jobs(piece->early, piece->text))
        g_clear_pointer(&piece->early, json_parser_free);
    return piece;
}

static void piece_free(Piece *piece)
{
    json_parser_free(piece->early);
    g_free((char *)piece->text.data);
    g_free(piece);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Piece, piece_free)

static bool read_ahead(JsonReading *whole, GError **error)
{
    DumpInput *input = whole->reading->input;
    while (!ordered_work_is_full(&whole->pieces)) {
        if (!input_need(input, PIECE_BYTES, error))
            return false;
        Text window = input_window(input);
        if (window.length == 0)
            break;
        size_t length = piece_length(window);
        Piece *piece = g_new(Piece, 1);
        piece->text = (Text){g_memdup2(window.data, length), length};
        ordered_work_push(&whole->pieces, parse_ahead, piece);
        input_skip(input, length);
    }
    return true;
}

static bool keep_finds(JsonReading *whole, const JsonFinds *finds, GError **error)
{
    DumpReading *reading = whole->reading;
    for (unsigned i = 0; i < finds->rows->len; i++) {
        JsonRow *found = &g_array_index(finds->rows, JsonRow, i);
        DumpRow row;
        memcpy(row.fields, found->fields, sizeof row.fields);
        row.run.line = reading->line = whole->line + found->line;
        if (!row_read(reading->rows, &row, error) ||
            !run_feed_job(reading->runs, &row, &found->steps, error))
            return false;
    }
    reading->summary->steps += finds->steps;
    reading->line = whole->line + finds->fault_line;
    whole->line += finds->lines;
    return true;
}

static bool keep_piece(JsonReading *whole, Piece *piece, GError **error)
{
    if (piece->early && json_parser_is_after_job(whole->document))
        return keep_finds(whole, json_parser_finds(piece->early), error);

    g_autoptr(GError) fault = NULL;
    json_parser_feed(whole->document, piece->text, &fault);
    if (!keep_finds(whole, json_parser_finds(whole->document), error))
        return false;
    return !fault || fail(error, "%s", fault->message);
}

static bool keep_pieces(JsonReading *whole, GError **error)
{
    while (read_ahead(whole, error)) {
        g_autoptr(Piece) piece = ordered_work_pop(&whole->pieces);
        if (!piece) {
            whole->reading->line = whole->line;
            return json_parser_finish(whole->document, error);
        }
        if (!keep_piece(whole, piece, error))
            return false;
    }
    return false;
}

bool read_json(DumpReading *reading, GError **error)
{
    g_autoptr(JsonParser) document = json_parser_new();
    JsonReading whole = {reading, document, reading->line, G_QUEUE_INIT};
    bool ok = keep_pieces(&whole, error);
    ordered_work_clear(&whole.pieces, (GDestroyNotify)piece_free);
    return ok;
}
