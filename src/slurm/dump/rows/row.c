/* row.c - the one reader from a row's fields to a run, whatever form the dump has. */
#include "slurm/dump/rows/row.h"

#include "fairbill/slurm/tres.h"
#include "slurm/dump/times/span.h"
#include "slurm/excerpt.h"
#include "slurm/scan.h"

#include <xxhash.h>

enum { MEMO_SLOTS = 4096, MEMO_BYTES = 228 };

/* A few thousand allocations make up most of any dump, so each is parsed once. */
typedef struct {
    RunSize size;
    uint16_t text_length, devices_length;
    char bytes[MEMO_BYTES]; /* the text, then its devices */
} KnownAllocation;

struct RowReader {
    Clock *clock;
    GString *devices;
    Text state_names[STATE_COUNT];
    KnownAllocation allocations[MEMO_SLOTS];
};

RowReader *row_reader_new(const Zone *zone)
{
    RowReader *reader = g_new0(RowReader, 1);
    reader->clock = clock_new(zone);
    reader->devices = g_string_new(NULL);
    for (int state = 0; state < STATE_COUNT; state++)
        reader->state_names[state] = text_of(run_state_name((RunState)state));
    return reader;
}

void row_reader_free(RowReader *reader)
{
    clock_free(reader->clock);
    g_string_free(reader->devices, true);
    g_free(reader);
}

bool row_reader_has_used_zone(const RowReader *reader)
{
    return clock_has_used_zone(reader->clock);
}

static bool fail_in_column(GError **error, const char *column)
{
    g_prefix_error(error, "%s: ", column);
    return false;
}

static bool is_step_suffix(Text rest)
{
    if (!take_byte(&rest, '.') || rest.length == 0)
        return false;
    for (size_t i = 0; i < rest.length; i++)
        if (!g_ascii_isalnum(rest.data[i]) && rest.data[i] != '+' && rest.data[i] != '_')
            return false;
    /* What a spreadsheet makes of a long number, such as 3.1E+07, is no step. */
    return !is_digit(rest.data[0]) || !text_holds(rest, "E");
}

static bool is_range_suffix(Text rest)
{
    if (!take_prefix(&rest, "_["))
        return false;
    for (size_t i = 0; i < rest.length; i++)
        if (!is_digit(rest.data[i]) && !is_one_of(rest.data[i], ",-:%.]"))
            return false;
    return true;
}

bool is_row_id(Text text)
{
    JobId job;
    return job_id_take(&text, &job) &&
           (text.length == 0 || is_step_suffix(text) || is_range_suffix(text));
}

static bool read_times(RowReader *reader, const Text *fields, PrintedTimes *printed, GError **error)
{
    if (!clock_read(reader->clock, fields[FIELD_SUBMIT], &printed->submit, error))
        return fail_in_column(error, "Submit");
    if (!clock_read(reader->clock, fields[FIELD_START], &printed->start, error))
        return fail_in_column(error, "Start");
    /* Slurm can give a job that never started its time limit for an End, counted from 1970. */
    printed->end = (Stamp){0};
    if (!printed->start.first && is_too_early(fields[FIELD_END]))
        return true;
    if (!clock_read(reader->clock, fields[FIELD_END], &printed->end, error))
        return fail_in_column(error, "End");
    return true;
}

static bool read_length(Text text, const char *column, int unit, int64_t *seconds, GError **error)
{
    return duration_read(text, unit, seconds) ||
           fail(error, "%s: '%s' is not a length of time such as 2-03:04:05", column,
                excerpt(text).text);
}

static bool read_lengths(const Text *fields, PrintedTimes *printed, RunTimes *times, GError **error)
{
    if (!read_length(fields[FIELD_ELAPSED], "Elapsed", 1, &printed->elapsed, error) ||
        !read_length(fields[FIELD_SUSPENDED], "Suspended", 1, &printed->suspended, error) ||
        !read_length(fields[FIELD_TIME_LIMIT], "Timelimit", 60, &times->time_limit, error))
        return false;
    if (times->time_limit < 0 || times->time_limit > DUMP_MOST_RUN_SECONDS)
        times->time_limit = 0;
    return true;
}

static bool read_allocation(RowReader *reader, Text text, DumpRun *run, GError **error)
{
    KnownAllocation *known = &reader->allocations[XXH3_64bits(text.data, text.length) % MEMO_SLOTS];
    if (known->text_length == text.length && memcmp(known->bytes, text.data, text.length) == 0) {
        run->size = known->size;
        run->devices = (Text){known->bytes + text.length, known->devices_length};
        return true;
    }

    if (!tres_parse(text, &run->size, reader->devices, error))
        return fail_in_column(error, "AllocTRES");
    run->devices = (Text){reader->devices->str, reader->devices->len};
    if (text.length + run->devices.length <= MEMO_BYTES) {
        known->size = run->size;
        known->text_length = (uint16_t)text.length;
        known->devices_length = (uint16_t)run->devices.length;
        memcpy(known->bytes, text.data, text.length);
        memcpy(known->bytes + text.length, run->devices.data, run->devices.length);
    }
    return true;
}

/* "CANCELLED by 4100" is CANCELLED. */
static RunState state_of(const RowReader *reader, Text text)
{
    for (int state = STATE_OTHER + 1; state < STATE_COUNT; state++) {
        Text name = reader->state_names[state];
        if (text.length >= name.length && text.data[0] == name.data[0] &&
            memcmp(text.data, name.data, name.length) == 0)
            return (RunState)state;
    }
    return STATE_OTHER;
}

static bool is_printable_utf8(Text text)
{
    if (!g_utf8_validate_len(text.data, text.length, NULL))
        return false;
    for (const char *at = text.data; at < text.data + text.length; at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    return true;
}

static inline bool is_plain(Text text)
{
    for (size_t at = 0; at < text.length; at++)
        if (text.data[at] < ' ' || text.data[at] > '~')
            return false;
    return true;
}

static inline bool read_name(Text text, const char *column, size_t most, Text *name, GError **error)
{
    while (take_byte(&text, ' ')) /* or "kelp " would be a lab of its own */
        continue;
    while (text.length > 0 && text.data[text.length - 1] == ' ')
        text.length--;
    *name = text;
    if (text.length > most)
        return fail(error, "%s is longer than the limit of %zu bytes", column, most);
    return is_plain(text) || is_printable_utf8(text) ||
           fail(error, "%s: '%s' is not printable UTF-8 text", column, excerpt(text).text);
}

static bool read_names(const Text *fields, DumpRun *run, GError **error)
{
    size_t most = DUMP_MOST_NAME_BYTES;
    if (!read_name(fields[FIELD_LAB], "Account", most, &run->lab, error))
        return false;
    if (run->lab.length == 0)
        run->lab = text_of(DUMP_NO_LAB);
    run->name = fields[FIELD_NAME];
    return read_name(fields[FIELD_CLUSTER], "Cluster", most, &run->cluster, error) &&
           read_name(fields[FIELD_USER], "User", most, &run->user, error) &&
           read_name(fields[FIELD_PARTITION], "Partition", most, &run->partition, error) &&
           read_name(fields[FIELD_QOS], "QOS", most, &run->qos, error) &&
           read_name(fields[FIELD_HOSTS], "NodeList", DUMP_MOST_HOSTS_BYTES, &run->hosts, error);
}

/* Before Slurm 22.05, and under sacct -T, a job that never started has a Start equal to its End. */
static bool took_time(const PrintedTimes *printed)
{
    return printed->start.first &&
           (printed->elapsed > 0 || printed->end.last > printed->start.last);
}

static bool read_job(RowReader *reader, bool is_range, DumpRow *row, GError **error)
{
    const Text *fields = row->fields;
    DumpRun *run = &row->run;
    PrintedTimes printed;
    if (!read_times(reader, fields, &printed, error) ||
        !read_lengths(fields, &printed, &run->times, error))
        return false;

    Text allocation = fields[FIELD_TRES];
    if (allocation.length > 0 && !read_allocation(reader, allocation, run, error))
        return false;
    if (allocation.length > 0 && fields[FIELD_START].length == 0)
        return fail(error, "Start is empty, yet the job ran");
    if (allocation.length == 0 && took_time(&printed))
        return fail(error,
                    "job %s ran, but its AllocTRES is empty: either the file was cut short, or "
                    "Slurm lost what the job held, and the row must be filled in or removed",
                    job_id_text(run->job).text);
    if (allocation.length == 0 || !printed.start.first) {
        row->kind = ROW_NEVER_STARTED;
        run->times = (RunTimes){.submit = printed.submit.first, .end = printed.end.first};
        return true;
    }
    if (is_range)
        return fail(error, "JobID: '%s' is a range of array tasks, yet the row shows a run",
                    excerpt(fields[FIELD_JOB]).text);

    row->kind = ROW_RUN;
    int64_t raw_id = 0;
    run->raw_id =
        is_number(fields[FIELD_RAW_ID], &raw_id) && raw_id <= UINT32_MAX ? (uint32_t)raw_id : 0;
    run->has_raw_id_only = false;
    run->state = state_of(reader, fields[FIELD_STATE]);
    /* sacct -T gives an End to runs that are still going. */
    run->times.unfinished =
        !printed.end.first || run->state == STATE_RUNNING || run->state == STATE_SUSPENDED;
    return span_settle(&printed, run, error) && read_names(fields, run, error);
}

bool row_read(RowReader *reader, DumpRow *row, GError **error)
{
    Text rest = row->fields[FIELD_JOB];
    bool has_id = job_id_take(&rest, &row->run.job);
    if (has_id && (rest.length == 0 || is_range_suffix(rest)))
        return read_job(reader, rest.length > 0, row, error);
    if (!has_id || !is_step_suffix(rest))
        return fail(error, "JobID: '%s' is not a job id such as 41, 41_7 or 41+1",
                    excerpt(row->fields[FIELD_JOB]).text);
    row->kind = ROW_STEP;
    row->step_name = text_after(rest, 1);
    return true;
}

Step row_step(RowReader *reader, const DumpRow *row)
{
    const Text *fields = row->fields;
    Step step = {
        .name = row->step_name,
        .hosts = fields[FIELD_HOSTS],
        .cpu_time = fields[FIELD_CPU_TIME],
        .usage = fields[FIELD_USAGE],
        .max_rss = fields[FIELD_MAX_RSS],
        .tasks = fields[FIELD_TASKS],
        /* sacct -T gives an End to steps that are still going. */
        .is_running = text_equals(fields[FIELD_END], "Unknown") ||
                      text_equals(fields[FIELD_STATE], "RUNNING"),
    };
    Stamp start;
    Stamp end;
    if (is_digit(step.name.data[0]) &&
        clock_read(reader->clock, fields[FIELD_START], &start, NULL) &&
        clock_read(reader->clock, fields[FIELD_END], &end, NULL)) {
        step.start = start.first;
        step.end = end.last;
    }
    return step;
}
