/* json_job.c - one job of sacct --json, respelt as the fields of a row. */
#include "slurm/dump/json/json_job.h"

#include "slurm/scan.h"

#define SLURM_NO_VAL INT64_C(4294967294)

void json_job_init(JsonJob *job)
{
    for (int value = 0; value < VALUE_COUNT; value++)
        job->values[value] = g_string_new(NULL);
    step_sum_init(&job->steps);
}

void json_job_clear(JsonJob *job)
{
    for (int value = 0; value < VALUE_COUNT; value++)
        g_string_free(job->values[value], true);
    step_sum_clear(&job->steps);
}

static void forget(JsonJob *job, int first, int last)
{
    for (int value = first; value <= last; value++)
        if (job->values[value]->len > 0)
            g_string_truncate(job->values[value], 0);
}

void json_job_begin(JsonJob *job)
{
    forget(job, 0, VALUE_COUNT - 1);
    step_sum_restart(&job->steps, true);
}

static Text text_at(const JsonJob *job, int value)
{
    return (Text){job->values[value]->str, job->values[value]->len};
}

void json_job_set(JsonJob *job, int value, Text text)
{
    GString *string = job->values[value];
    /* From 23.11 a state is a list: its base, then flags, of which sacct -P would print these. */
    if (value == FIELD_STATE && string->len > 0 && !text_equals(text, "REQUEUED") &&
        !text_equals(text, "RESIZING"))
        return;
    g_string_append_len(g_string_truncate(string, 0), text.data, (gssize)text.length);
}

bool json_job_add_tres(JsonJob *job, int list, GError **error)
{
    GString *tres = job->values[list];
    Text type = text_at(job, VALUE_TRES_TYPE);
    Text name = text_at(job, VALUE_TRES_NAME);
    Text count = text_at(job, VALUE_TRES_COUNT);
    /* Slurm's "no value" is null in some schemas and -2 in others. */
    if (count.length > 0 && !text_equals(count, "-2") && !text_equals(count, "-1")) {
        g_string_append(tres, tres->len > 0 ? "," : "");
        g_string_append_len(tres, type.data, (gssize)type.length);
        g_string_append(tres, name.length > 0 ? "/" : "");
        g_string_append_len(tres, name.data, (gssize)name.length);
        g_string_append_c(tres, '=');
        g_string_append_len(tres, count.data, (gssize)count.length);
        if (list == VALUE_STEP_USAGE && text_equals(type, "cpu"))
            g_string_append(tres, "ms");
    }
    forget(job, VALUE_TRES_TYPE, VALUE_TRES_COUNT);
    return tres->len <= DUMP_MOST_ROW_BYTES ||
           fail(error, "a list of resources is longer than the limit of %d MiB",
                DUMP_MOST_ROW_BYTES >> 20);
}

static bool is_set(const JsonJob *job, int value, int64_t least)
{
    int64_t number = 0;
    return is_number(text_at(job, value), &number) && number >= least && number < SLURM_NO_VAL;
}

static int64_t number_at(const JsonJob *job, int value)
{
    int64_t number = 0;
    return is_number(text_at(job, value), &number) && number < SLURM_NO_VAL ? number : 0;
}

static Text spell_cpu_time(JsonJob *job, int value, int seconds, int microseconds)
{
    int64_t ms = number_at(job, seconds) * 1000 + number_at(job, microseconds) / 1000;
    if (ms > 0)
        g_string_printf(job->values[value], "%" G_GINT64_FORMAT "ms", ms);
    return text_at(job, value);
}

void json_job_add_step(JsonJob *job)
{
    Text id = text_at(job, VALUE_STEP_ID); /* "batch" or, from 23.11, "41.batch" */
    const char *dot = memrchr(id.data, '.', id.length);
    Step step = {
        .name = dot ? text_after(id, (size_t)(dot - id.data) + 1) : id,
        .hosts = text_at(job, VALUE_STEP_HOSTS),
        .cpu_time = spell_cpu_time(job, VALUE_STEP_CPU_TIME, VALUE_STEP_CPU_SECONDS,
                                   VALUE_STEP_CPU_MICROSECONDS),
        .usage = text_at(job, VALUE_STEP_USAGE),
        .start = number_at(job, VALUE_STEP_START),
        .end = number_at(job, VALUE_STEP_END),
    };
    step.is_running = step.end == 0;
    step_sum_add(&job->steps, &step);
    forget(job, VALUE_STEP_ID, VALUE_STEP_USAGE);
}

/* As sacct -P prints it, so that the same run has the same key in both forms. */
static void spell_id(JsonJob *job)
{
    GString *const *values = job->values;
    GString *id = values[FIELD_JOB];
    if (is_set(job, VALUE_ARRAY_ID, 1) && is_set(job, VALUE_ARRAY_TASK, 0))
        g_string_printf(id, "%s_%s", values[VALUE_ARRAY_ID]->str, values[VALUE_ARRAY_TASK]->str);
    else if (is_set(job, VALUE_HET_ID, 1) && is_set(job, VALUE_HET_OFFSET, 0))
        g_string_printf(id, "%s+%s", values[VALUE_HET_ID]->str, values[VALUE_HET_OFFSET]->str);
    else
        g_string_assign(id, values[FIELD_RAW_ID]->str);
}

bool json_job_fields(JsonJob *job, Text fields[FIELD_COUNT], GError **error)
{
    if (job->values[FIELD_RAW_ID]->len == 0 || job->values[FIELD_SUBMIT]->len == 0)
        return fail(error, "this job has no job_id or no time.submission, so it is not from "
                           "sacct --json");
    spell_id(job);
    spell_cpu_time(job, FIELD_CPU_TIME, VALUE_CPU_SECONDS, VALUE_CPU_MICROSECONDS);
    if (!is_set(job, FIELD_TIME_LIMIT, 0))
        g_string_truncate(job->values[FIELD_TIME_LIMIT], 0);
    if (job->values[FIELD_START]->len == 0)
        g_string_assign(job->values[FIELD_START], "None");
    for (int field = 0; field < FIELD_COUNT; field++)
        fields[field] = text_at(job, field);
    return true;
}
