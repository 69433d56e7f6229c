/* dump.c - tells which form a dump has, and hands it to the reader of that form.
 *
 * stream/ gives the bytes. forms/ cuts sacct -P and CSV into fields, and json/ does so for --json.
 * rows/ makes a run of the fields, with its times from times/ and its measured use from use/. */
#include "fairbill/slurm/dump.h"

#include "slurm/dump/forms/forms.h"
#include "slurm/scan.h"

enum {
    SAMPLE_BYTES = 64 << 10,
    MOST_TITLE_LINES = 100,
    MOST_TITLE_CELLS = 3,
};

/* Files that people try, and what to do with them. */
static const struct {
    const char *signature;
    const char *advice;
} other_files[] = {
    {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "UTF-16 text; save it as UTF-8"},
    {"PK\x03\x04", "a zip archive or a workbook; unpack it, or save it as CSV"},
    {"BZh", "packed with bzip2; pipe it through bzcat into 'fairbill ingest -'"},
    {"\xfd"
     "7zXZ",
     "packed with xz; pipe it through xzcat into 'fairbill ingest -'"},
    {"\x28\xb5\x2f\xfd", "packed with zstd; pipe it through zstdcat into 'fairbill ingest -'"},
};

static bool check_is_text(Text sample, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(other_files); i++)
        if (take_prefix(&sample, other_files[i].signature))
            return fail(error, "this file is %s", other_files[i].advice);
    return true;
}

/* A title has a few cells at most. Any more, and skipping the line could drop a job. */
static bool could_be_title(Text line)
{
    size_t cells = 0;
    for (size_t i = 1; i < line.length; i++)
        cells += is_one_of(line.data[i], "|\t;") && !is_one_of(line.data[i - 1], "|\t;");
    return cells <= MOST_TITLE_CELLS && !text_holds(line, "cpu=") && !text_holds(line, "Unknown");
}

/* Leaves the input at the JSON, if there is any. What comes before it, such as the banner of a
 * login over ssh, is passed over so long as it could hold no job. */
static bool find_json(DumpReading *reading, bool *found, GError **error)
{
    const Delimiter newline = {"\n", 1};
    Text window = input_window(reading->input);
    Text line;
    int64_t lines = 0;
    for (Text rest = window; take_piece(&rest, &newline, &line); lines++) {
        Text from = text_after(window, (size_t)(line.data - window.data));
        *found = take_token(&from, "{") && (lines == 0 || take_token(&from, "\""));
        if (*found) {
            input_skip(reading->input, (size_t)(line.data - window.data));
            reading->line += lines;
            return true;
        }
        if (reading->options->columns || is_header(line) || text_holds(line, "cpu=") ||
            text_holds(line, "\":"))
            return true;
        if (!check_not_sacct_error(reading, line, error)) {
            reading->line += lines;
            return false;
        }
    }
    return true;
}

/* sacct's fixed-width header is underlined. */
static bool check_not_fixed_width(Text line, GError **error)
{
    return !text_holds(line, "---- ----") || fail(error, FIXED_WIDTH_FAULT);
}

static bool start_without_header(DumpReading *reading, Text first_row, GError **error)
{
    if (!reading->options->columns)
        return fail(error, "there is no header line; name the columns with --columns A,B,... or, "
                           "for XDMoD's layout, --columns xdmod");
    if (!layout_from_list(&reading->layout, reading->options->columns, first_row, error))
        return false;
    reading->first_row_fields = count_pieces(first_row, &reading->layout.delimiter);
    return true;
}

/* Leaves the input at the header or, where there is none, at the first row. */
static bool find_layout(DumpReading *reading, GError **error)
{
    const Delimiter any = {"|\t;,", 4};
    for (Line line; input_line(reading->input, 0, &line, error); reading->line++) {
        Text text = input_text(reading->input, &line);
        if (!line_exists(&line) || reading->line > MOST_TITLE_LINES) {
            reading->line = 0;
            return input_window(reading->input).length == 0
                       ? fail(error, "it holds no header and no jobs; sacct may have failed")
                       : fail(error, "this is not sacct output: no header names its columns");
        }
        if (!check_not_sacct_error(reading, text, error) || !check_not_fixed_width(text, error))
            return false;
        if (is_header(text))
            return reading_take_header(reading, &line, error);
        if (!is_blank_row(text, &any) && (reading->options->columns || !could_be_title(text)))
            return start_without_header(reading, text, error);
        input_skip(reading->input, line.next);
    }
    return false;
}

/* sacct quotes nothing. A spreadsheet quotes AllocTRES for its commas or, where it separates with
 * semicolons, any name that holds one. */
static bool is_quoted(Text sample, const DumpLayout *layout)
{
    Delimiter delimiter = delimiter_core(&layout->delimiter);
    char mark = delimiter.text[0];
    const char quote[] = {mark, '"', 0};
    if (delimiter.length > 1)
        return false;
    if (take_byte(&sample, '"'))
        return true;
    if (mark == ';')
        return text_holds(sample, quote);
    return mark != '|' && (text_holds(sample, "\"billing=") || text_holds(sample, "\"cpu="));
}

static bool read_any_form(DumpReading *reading, GError **error)
{
    DumpInput *input = reading->input;
    if (!input_need(input, SAMPLE_BYTES, error) || !check_is_text(input_window(input), error))
        return false;
    if (g_str_has_prefix(input_window(input).data, "\xef\xbb\xbf"))
        input_skip(input, 3);

    reading->line = 1;
    bool is_json = false;
    if (!find_json(reading, &is_json, error))
        return false;
    if (is_json)
        return read_json(reading, error);
    if (!find_layout(reading, error))
        return false;
    return is_quoted(input_window(input), &reading->layout) ? read_csv(reading, error)
                                                            : read_plain(reading, error);
}

static bool check_has_jobs(DumpReading *reading, GError **error)
{
    const DumpSummary *summary = reading->summary;
    reading->line = 0;
    return summary->steps == 0 || summary->runs + summary->never_started > 0 ||
           fail(error, "every JobID has a dot, so it holds steps and none of their jobs");
}

static void advise(const DumpReading *reading, GError **error)
{
    if (reading->first_row_fields > 0 && reading->summary->runs == 0) {
        g_autofree char *check = g_strdup_printf("Check that --columns names every field in order: "
                                                 "it names %zu, and the first row has %zu.",
                                                 reading->layout.count, reading->first_row_fields);
        error_add_advice(error, check);
    }
    error_add_advice(error, "This command writes a dump that fairbill reads:\n  " DUMP_COMMAND);
}

bool dump_read(int descriptor, const char *name, const DumpOptions *options, DumpSummary *summary,
               GError **error)
{
    g_autoptr(DumpInput) input = input_new(descriptor, options);
    g_autoptr(RowReader) rows = row_reader_new(options->zone);
    g_autoptr(RunFeed) runs = run_feed_new(options, summary);
    DumpReading reading = {
        .runs = runs, .input = input, .rows = rows, .options = options, .summary = summary};
    *summary = (DumpSummary){0};
    if (read_any_form(&reading, error) && run_feed_finish(runs, error) &&
        check_has_jobs(&reading, error)) {
        input_summarise(input, summary);
        summary->has_local_times = row_reader_has_used_zone(rows);
        return true;
    }
    if (run_feed_has_failed(runs))
        return false;
    advise(&reading, error);
    return fail_in(error, name, reading.line);
}
