/* json_parser.c - the text of sacct --json, a piece at a time, as the fields of its jobs. */
#include "slurm/dump/json/json_parser.h"

#include "slurm/dump/json/json_job.h"
#include "slurm/excerpt.h"

#include <yajl/yajl_parse.h>

/* A place in the document. Those below VALUE_COUNT hold that value of a job. */
enum {
    AT_TOP = VALUE_COUNT,
    AT_ROOT,
    AT_JOBS,
    AT_JOB,
    AT_ARRAY,
    AT_HET,
    AT_COMMENTS,
    AT_TIME,
    AT_CPU,
    AT_STATE,
    AT_TRES,
    AT_ALLOCATION,
    AT_ALLOCATED,
    AT_STEPS,
    AT_STEP,
    AT_STEP_NAMES,
    AT_STEP_NODES,
    AT_STEP_TIME,
    AT_STEP_CPU,
    AT_STEP_TRES,
    AT_STEP_TRES_IN,
    AT_STEP_USAGE,
    AT_STEP_USED,
    AT_ERRORS,
    AT_ERROR,
    AT_ERROR_TEXT,
    /* From 23.02, a number may be {"set": true, "infinite": false, "number": 5}. */
    AT_SET,
    AT_INFINITE,
    AT_IGNORED,
    PLACE_COUNT
};

/* An empty key stands for the items of a list. */
typedef struct {
    const char *key;
    size_t length;
    int place;
} Child;

#define KEY(word) word, sizeof(word) - 1
#define CHILDREN(...) ((const Child[]){__VA_ARGS__, {0}})

static const Child tres_children[] = {{KEY("type"), VALUE_TRES_TYPE},
                                      {KEY("name"), VALUE_TRES_NAME},
                                      {KEY("count"), VALUE_TRES_COUNT},
                                      {0}};

static const Child *const children[PLACE_COUNT] = {
    [AT_ROOT] = CHILDREN({KEY("jobs"), AT_JOBS}, {KEY("errors"), AT_ERRORS}),
    [AT_ERRORS] = CHILDREN({KEY(""), AT_ERROR}),
    [AT_ERROR] = CHILDREN({KEY("description"), AT_ERROR_TEXT}, {KEY("error"), AT_ERROR_TEXT}),
    [AT_JOBS] = CHILDREN({KEY(""), AT_JOB}),
    [AT_JOB] = CHILDREN(
        {KEY("account"), FIELD_LAB}, {KEY("array"), AT_ARRAY}, {KEY("cluster"), FIELD_CLUSTER},
        {KEY("comment"), AT_COMMENTS}, {KEY("het"), AT_HET}, {KEY("job_id"), FIELD_RAW_ID},
        {KEY("name"), FIELD_NAME}, {KEY("nodes"), FIELD_HOSTS}, {KEY("partition"), FIELD_PARTITION},
        {KEY("qos"), FIELD_QOS}, {KEY("state"), AT_STATE}, {KEY("steps"), AT_STEPS},
        {KEY("time"), AT_TIME}, {KEY("tres"), AT_TRES}, {KEY("user"), FIELD_USER}),
    [AT_ARRAY] = CHILDREN({KEY("job_id"), VALUE_ARRAY_ID}, {KEY("task_id"), VALUE_ARRAY_TASK}),
    [AT_HET] = CHILDREN({KEY("job_id"), VALUE_HET_ID}, {KEY("job_offset"), VALUE_HET_OFFSET}),
    [AT_STATE] = CHILDREN({KEY("current"), FIELD_STATE}),
    [FIELD_STATE] = CHILDREN({KEY(""), FIELD_STATE}),
    [AT_COMMENTS] = CHILDREN({KEY("administrator"), FIELD_COMMENT}),
    [AT_TIME] = CHILDREN({KEY("submission"), FIELD_SUBMIT}, {KEY("start"), FIELD_START},
                         {KEY("end"), FIELD_END}, {KEY("elapsed"), FIELD_ELAPSED},
                         {KEY("suspended"), FIELD_SUSPENDED}, {KEY("limit"), FIELD_TIME_LIMIT},
                         {KEY("total"), AT_CPU}),
    [AT_CPU] = CHILDREN({KEY("seconds"), VALUE_CPU_SECONDS},
                        {KEY("microseconds"), VALUE_CPU_MICROSECONDS}),
    [AT_TRES] = CHILDREN({KEY("allocated"), AT_ALLOCATION}),
    [AT_ALLOCATION] = CHILDREN({KEY(""), AT_ALLOCATED}),
    [AT_ALLOCATED] = tres_children,

    [AT_STEPS] = CHILDREN({KEY(""), AT_STEP}),
    [AT_STEP] = CHILDREN({KEY("step"), AT_STEP_NAMES}, {KEY("nodes"), AT_STEP_NODES},
                         {KEY("time"), AT_STEP_TIME}, {KEY("tres"), AT_STEP_TRES}),
    [AT_STEP_NAMES] = CHILDREN({KEY("id"), VALUE_STEP_ID}),
    [VALUE_STEP_ID] = CHILDREN({KEY("step_id"), VALUE_STEP_ID}), /* an object in 23.02 */
    [AT_STEP_NODES] = CHILDREN({KEY("range"), VALUE_STEP_HOSTS}),
    [AT_STEP_TIME] = CHILDREN({KEY("start"), VALUE_STEP_START}, {KEY("end"), VALUE_STEP_END},
                              {KEY("total"), AT_STEP_CPU}),
    [AT_STEP_CPU] = CHILDREN({KEY("seconds"), VALUE_STEP_CPU_SECONDS},
                             {KEY("microseconds"), VALUE_STEP_CPU_MICROSECONDS}),
    /* "requested" is Slurm's name here for what sacct -P calls TRESUsageIn. */
    [AT_STEP_TRES] = CHILDREN({KEY("requested"), AT_STEP_TRES_IN}),
    [AT_STEP_TRES_IN] = CHILDREN({KEY("total"), AT_STEP_USAGE}),
    [AT_STEP_USAGE] = CHILDREN({KEY(""), AT_STEP_USED}),
    [AT_STEP_USED] = tres_children,
};

/* An object or list that is open. */
typedef struct {
    int place;
    int inner; /* the place of the value that comes next in it */
    bool unset;
} Level;

struct JsonParser {
    yajl_handle parser;
    GError **error;
    Level levels[DUMP_MOST_JSON_DEPTH + 1];
    Level *level;
    JsonJob job;
    int64_t job_line;
    bool has_jobs;
    JsonFinds finds;

    Text piece;
    size_t counted; /* how much of the piece `finds.lines` allows for */
    bool after_job;
    size_t stalled; /* bytes since a piece in which a token ended */
};

static int place_of(int parent, Text key)
{
    for (const Child *child = children[parent]; child && child->key; child++)
        if (child->length == key.length &&
            (key.length == 0 ||
             (*child->key == *key.data && memcmp(child->key, key.data, key.length) == 0)))
            return child->place;
    if (parent >= VALUE_COUNT)
        return AT_IGNORED;
    return text_equals(key, "number")     ? parent
           : text_equals(key, "set")      ? AT_SET
           : text_equals(key, "infinite") ? AT_INFINITE
                                          : AT_IGNORED;
}

static int64_t count_lines(JsonParser *json, size_t up_to)
{
    const char *end = json->piece.data + up_to;
    const char *at = json->piece.data + json->counted;
    for (; at < end && (at = memchr(at, '\n', (size_t)(end - at))); at++)
        json->finds.lines++;
    json->counted = MAX(json->counted, up_to);
    return json->finds.lines;
}

static int64_t line_now(JsonParser *json)
{
    return count_lines(json, MIN(yajl_get_bytes_consumed(json->parser), json->piece.length));
}

static bool report_error(JsonParser *json, Text text)
{
    return fail(json->error, "sacct reported an error, so jobs may be missing: %s",
                excerpt(text).text);
}

static int on_text(void *context, const char *data, size_t length)
{
    JsonParser *json = context;
    int place = json->level->inner;
    json->stalled = 0;
    if (place < VALUE_COUNT)
        json_job_set(&json->job, place, (Text){data, length});
    else if (place == AT_ERROR || (place == AT_ERROR_TEXT && length > 0))
        return report_error(json, (Text){data, length});
    else if (place == AT_JOB)
        return fail(json->error, "the list of jobs holds something that is not a job");
    return true;
}

static int on_string(void *context, const unsigned char *data, size_t length)
{
    return on_text(context, (const char *)data, length);
}

static int on_boolean(void *context, int value)
{
    Level *level = ((JsonParser *)context)->level;
    level->unset |= level->inner == (value ? AT_INFINITE : AT_SET);
    return true;
}

static int on_key(void *context, const unsigned char *data, size_t length)
{
    JsonParser *json = context;
    json->stalled = 0;
    json->level->inner =
        length > 0 ? place_of(json->level->place, (Text){(const char *)data, length}) : AT_IGNORED;
    return true;
}

static int on_open(void *context)
{
    JsonParser *json = context;
    int place = json->level->inner;
    if (json->level == &json->levels[DUMP_MOST_JSON_DEPTH])
        return fail(json->error, "the JSON is nested deeper than the limit of %d levels",
                    DUMP_MOST_JSON_DEPTH);
    *++json->level = (Level){place, place_of(place, text_of("")), false};
    json->has_jobs |= place == AT_JOBS;
    json->finds.steps += place == AT_STEP;
    if (place == AT_JOB) {
        json->job_line = line_now(json);
        json_job_begin(&json->job);
    }
    return true;
}

static void keep_text(JsonParser *json, Text *text)
{
    text->data = text->length == 0 ? ""
                                   : g_string_chunk_insert_len(json->finds.strings, text->data,
                                                               (gssize)text->length);
}

static bool finish_job(JsonParser *json)
{
    JsonRow row = {.steps = json->job.steps.totals, .line = json->job_line};
    if (!json_job_fields(&json->job, row.fields, json->error)) {
        json->finds.fault_line = row.line;
        return false;
    }
    for (Text *field = row.fields; field < row.fields + FIELD_COUNT; field++)
        keep_text(json, field);
    keep_text(json, &row.steps.hosts);
    g_array_append_val(json->finds.rows, row);
    json->after_job = yajl_get_bytes_consumed(json->parser) == json->piece.length;
    return true;
}

static int on_close(void *context)
{
    JsonParser *json = context;
    Level level = *json->level--;
    if (level.place < VALUE_COUNT && level.unset)
        json_job_set(&json->job, level.place, text_of(""));
    switch (level.place) {
    case AT_ALLOCATED:
        return json_job_add_tres(&json->job, FIELD_TRES, json->error);
    case AT_STEP_USED:
        return json_job_add_tres(&json->job, VALUE_STEP_USAGE, json->error);
    case AT_STEP:
        json_job_add_step(&json->job);
        return true;
    case AT_JOB:
        return finish_job(json);
    case AT_ERROR:
        return report_error(json, text_of("it gives no text"));
    default:
        return true;
    }
}

static const yajl_callbacks callbacks = {
    .yajl_boolean = on_boolean,
    .yajl_number = on_text,
    .yajl_string = on_string,
    .yajl_start_map = on_open,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_open,
    .yajl_end_array = on_close,
};

JsonParser *json_parser_new(void)
{
    JsonParser *json = g_new0(JsonParser, 1);
    json->parser = yajl_alloc(&callbacks, NULL, json);
    yajl_config(json->parser, yajl_allow_multiple_values, 1); /* dumps joined end to end */
    yajl_config(json->parser, yajl_dont_validate_strings, 1); /* a job's name need not be UTF-8 */
    json->level = json->levels;
    *json->level = (Level){AT_TOP, AT_ROOT, false};
    json_job_init(&json->job);
    json->finds.rows = g_array_new(false, false, sizeof(JsonRow));
    json->finds.strings = g_string_chunk_new(1 << 15);
    return json;
}

void json_parser_free(JsonParser *json)
{
    if (!json)
        return;
    yajl_free(json->parser);
    json_job_clear(&json->job);
    g_array_unref(json->finds.rows);
    g_string_chunk_free(json->finds.strings);
    g_free(json);
}

static bool check_status(JsonParser *json, yajl_status status)
{
    if (status != yajl_status_error)
        return status == yajl_status_ok;
    unsigned char *message = yajl_get_error(json->parser, false, NULL, 0);
    error_set(json->error, ERROR_FAILED, "the JSON is damaged: %s", g_strchomp((char *)message));
    yajl_free_error(json->parser, message);
    return false;
}

static void start_piece(JsonParser *json, Text piece, GError **error)
{
    JsonFinds *finds = &json->finds;
    json->job_line -= finds->lines;
    *finds = (JsonFinds){g_array_set_size(finds->rows, 0), finds->strings, .fault_line = INT64_MAX};
    g_string_chunk_clear(finds->strings);
    json->error = error;
    json->piece = piece;
    json->counted = 0;
    json->after_job = false;
    json->stalled += piece.length;
}

bool json_parser_feed(JsonParser *json, Text piece, GError **error)
{
    start_piece(json, piece, error);
    bool ok = check_status(
        json, yajl_parse(json->parser, (const unsigned char *)piece.data, piece.length));
    int64_t line = line_now(json);
    json->finds.fault_line = MIN(json->finds.fault_line, line);
    count_lines(json, piece.length);
    /* yajl keeps all of a token until its end, however far off that is. */
    return ok && (json->stalled <= DUMP_MOST_ROW_BYTES ||
                  fail(error, "a JSON value is longer than the limit of %d MiB",
                       DUMP_MOST_ROW_BYTES >> 20));
}

bool json_parser_finish(JsonParser *json, GError **error)
{
    start_piece(json, text_of(""), error);
    if (json->level != json->levels)
        return fail(error, "the JSON stops early: the file was cut short");
    if (!check_status(json, yajl_complete_parse(json->parser)))
        return false;
    return json->has_jobs ||
           fail(error, "this JSON has no list of jobs, so it is not from sacct --json");
}

const JsonFinds *json_parser_finds(const JsonParser *json)
{
    return &json->finds;
}

bool json_parser_is_after_job(const JsonParser *json)
{
    return json->after_job;
}

/* The null stands for the job before the first comma. Only in a list of jobs, with no error before
 * it, does a job end, so this parser is then in the state that one for the whole document would be
 * in. */
bool json_parser_feed_jobs(JsonParser *json, Text jobs)
{
    return json_parser_feed(json, text_of("{\"jobs\":[null"), NULL) &&
           json_parser_feed(json, jobs, NULL) && json->after_job;
}
