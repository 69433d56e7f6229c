/* jobstats.c - what a run used, from the summary that jobstats leaves in its AdminComment.
 *
 * A summary is "JS1:" and the base64 of gzipped JSON:
 *
 *   {"total_time": 3600, "nodes": {"g1": {"total_time": 7012.5, "used_memory": 1678999552,
 *       "gpu_utilization": {"0": 98.6}, "gpu_used_memory": {"0": 875364352}}}} */
#include "slurm/dump/use/jobstats.h"

#include "fairbill/slurm/tres.h"
#include "slurm/scan.h"

#include <yajl/yajl_parse.h>
#include <zlib.h>

enum {
    GZIP_ONLY = 16 + MAX_WBITS,
    /* jobstats may write its summary a little before Slurm sets the run's End. */
    LENGTH_SLACK_SECONDS = 60,
    LENGTH_SLACK_PART = 100,
};

/* How deep each object of a summary lies. */
enum { IN_TOP = 1, IN_NODES, IN_NODE, IN_GPUS };

typedef enum { LENGTH, CPU_SECONDS, MEMORY_BYTES, GPU_PERCENT, GPU_BYTES, KEY_COUNT } Key;

static const struct {
    const char *name;
    int named_in, given_in;
} keys[KEY_COUNT] = {
    [LENGTH] = {"total_time", IN_TOP, IN_TOP},
    [CPU_SECONDS] = {"total_time", IN_NODE, IN_NODE},
    [MEMORY_BYTES] = {"used_memory", IN_NODE, IN_NODE},
    [GPU_PERCENT] = {"gpu_utilization", IN_NODE, IN_GPUS},
    [GPU_BYTES] = {"gpu_used_memory", IN_NODE, IN_GPUS},
};

/* All the numbers under one key. */
typedef struct {
    int64_t count, above_zero;
    double sum, most;
} Numbers;

typedef struct {
    int depth;
    bool is_under_nodes, has_nodes;
    Key key; /* KEY_COUNT under any other */
    int64_t nodes;
    Numbers numbers[KEY_COUNT];
} JobstatsSummary;

struct JobstatsReader {
    z_stream gzip;
    GByteArray *packed;
    unsigned char *json; /* DUMP_MOST_SUMMARY_BYTES, of which only what is used is ever touched */
};

JobstatsReader *jobstats_reader_new(void)
{
    JobstatsReader *reader = g_new0(JobstatsReader, 1);
    if (inflateInit2(&reader->gzip, GZIP_ONLY) != Z_OK)
        g_error("out of memory");
    reader->packed = g_byte_array_new();
    reader->json = g_malloc(DUMP_MOST_SUMMARY_BYTES);
    return reader;
}

void jobstats_reader_free(JobstatsReader *reader)
{
    inflateEnd(&reader->gzip);
    g_byte_array_unref(reader->packed);
    g_free(reader->json);
    g_free(reader);
}

static bool unpack(JobstatsReader *reader, Text base64, size_t most, size_t *length)
{
    int state = 0;
    unsigned saved = 0;
    z_stream *gzip = &reader->gzip;
    inflateReset(gzip);
    gzip->next_in = g_byte_array_set_size(reader->packed, (unsigned)base64.length + 3)->data;
    gzip->avail_in =
        (uInt)g_base64_decode_step(base64.data, base64.length, gzip->next_in, &state, &saved);
    gzip->next_out = reader->json;
    gzip->avail_out = (uInt)most;
    bool is_whole = inflate(gzip, Z_FINISH) == Z_STREAM_END;
    *length = most - gzip->avail_out;
    return is_whole;
}

static int on_key(void *context, const unsigned char *data, size_t length)
{
    JobstatsSummary *summary = context;
    Text name = {(const char *)data, length};
    if (summary->depth == IN_TOP)
        summary->is_under_nodes = text_equals(name, "nodes");
    if (summary->depth >= IN_GPUS)
        return true;
    summary->nodes += summary->depth == IN_NODES && summary->is_under_nodes;
    summary->key = 0;
    while (summary->key < KEY_COUNT && (keys[summary->key].named_in != summary->depth ||
                                        !text_equals(name, keys[summary->key].name)))
        summary->key++;
    return true;
}

static double number_of(Text text)
{
    double number = 0;
    Text rest = text;
    if (take_decimal(&rest, &number) && rest.length == 0)
        return number;
    g_autofree char *copy = g_strndup(text.data, text.length);
    return g_ascii_strtod(copy, NULL);
}

static int on_number(void *context, const char *data, size_t length)
{
    JobstatsSummary *summary = context;
    if (summary->key == KEY_COUNT || keys[summary->key].given_in != summary->depth ||
        (summary->depth > IN_TOP && !summary->is_under_nodes))
        return true;
    double number = number_of((Text){data, length});
    if (number < 0)
        return true;
    Numbers *numbers = &summary->numbers[summary->key];
    numbers->count++;
    numbers->above_zero += number > 0;
    numbers->sum += summary->key == GPU_PERCENT ? MIN(number, 100) : number;
    numbers->most = MAX(numbers->most, number);
    return true;
}

static int on_open(void *context)
{
    JobstatsSummary *summary = context;
    summary->has_nodes |= summary->depth == IN_TOP && summary->is_under_nodes;
    return ++summary->depth <= DUMP_MOST_JSON_DEPTH;
}

static int on_close(void *context)
{
    ((JobstatsSummary *)context)->depth--;
    return true;
}

static bool parse(const unsigned char *json, size_t length, JobstatsSummary *summary)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = on_number,
        .yajl_start_map = on_open,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_open,
        .yajl_end_array = on_close,
    };
    yajl_handle parser = yajl_alloc(&callbacks, NULL, summary);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    bool ok = yajl_parse(parser, json, length) == yajl_status_ok &&
              yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return ok && summary->has_nodes;
}

/* Every run of a requeued job can be given the summary of one of them. */
static bool describes(const JobstatsSummary *summary, const DumpRun *run)
{
    const Numbers *length = &summary->numbers[LENGTH];
    if (length->count == 0)
        return run->state != STATE_REQUEUED && run->state != STATE_PREEMPTED &&
               run->state != STATE_NODE_FAIL;
    double seconds = (double)(run->times.end - run->times.start);
    return ABS(length->most - seconds) <= MAX(LENGTH_SLACK_SECONDS, seconds / LENGTH_SLACK_PART);
}

static void set_figure(RunUse *use, Quantity quantity, double value)
{
    if (value > (double)USE_MOST)
        return;
    use_set(use, quantity, (int64_t)(value + 0.5));
    use->flags |= (uint16_t)(1U << quantities[quantity].resource);
}

static RunUse use_of(const JobstatsSummary *summary, const DumpRun *run)
{
    RunUse use = {0};
    const Numbers *numbers = summary->numbers;
    int64_t nodes = run->size.nodes ? run->size.nodes : MAX(summary->nodes, 1);
    if (numbers[CPU_SECONDS].count == nodes)
        set_figure(&use, USED_CPU_MS, numbers[CPU_SECONDS].sum * 1000);
    /* Every process uses some memory, so a zero means that the node reported nothing. */
    if (numbers[MEMORY_BYTES].count == nodes && numbers[MEMORY_BYTES].above_zero > 0) {
        set_figure(&use, USED_MEMORY_KIB, numbers[MEMORY_BYTES].sum / 1024);
        set_figure(&use, USED_NODE_MEMORY_KIB, numbers[MEMORY_BYTES].most / 1024);
    }

    int64_t gpus = devices_text_gpu_count(run->devices);
    if (gpus > 0 && numbers[GPU_PERCENT].count == gpus) {
        set_figure(&use, USED_GPU_PERMYRIAD,
                   numbers[GPU_PERCENT].sum / (double)gpus / 100 * USE_FULL_GPU);
        set_figure(&use, USED_GPUS, (double)numbers[GPU_PERCENT].above_zero);
    }
    if (gpus > 0 && numbers[GPU_BYTES].count == gpus)
        set_figure(&use, USED_GPU_MEMORY_MIB, numbers[GPU_BYTES].most / (1 << 20));
    return use;
}

static bool take_mark(Text *comment)
{
    return take_token(comment, "JS1:");
}

bool is_jobstats_summary(Text comment)
{
    return take_mark(&comment) && !take_prefix(&comment, "Short") && !take_prefix(&comment, "None");
}

SummaryOutcome jobstats_read(JobstatsReader *reader, Text comment, DumpRun *run)
{
    /* The limit follows the run's nodes, so that a dump's work stays in step with its size. */
    size_t most = MIN(((size_t)run->size.nodes + 1) * DUMP_MOST_SUMMARY_BYTES_A_NODE,
                      DUMP_MOST_SUMMARY_BYTES);
    size_t length = 0;
    JobstatsSummary summary = {.key = KEY_COUNT};
    if (!take_mark(&comment) || !unpack(reader, comment, most, &length) ||
        !parse(reader->json, length, &summary))
        return SUMMARY_BAD;
    if (!describes(&summary, run))
        return SUMMARY_STRAY;
    RunUse use = use_of(&summary, run);
    use_merge(&run->use, &use);
    return SUMMARY_READ;
}
