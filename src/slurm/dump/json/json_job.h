/* json_job.h - one job of sacct --json, respelt as the fields of a row. */
#pragma once

#include "slurm/dump/rows/row.h"

/* A job's values: those that are fields as they stand, then those that need putting together. */
enum {
    VALUE_ARRAY_ID = FIELD_COUNT,
    VALUE_ARRAY_TASK,
    VALUE_HET_ID,
    VALUE_HET_OFFSET,
    VALUE_TRES_TYPE,
    VALUE_TRES_NAME,
    VALUE_TRES_COUNT,
    VALUE_CPU_SECONDS,
    VALUE_CPU_MICROSECONDS,
    /* Of the step that is being read. */
    VALUE_STEP_ID,
    VALUE_STEP_HOSTS,
    VALUE_STEP_START,
    VALUE_STEP_END,
    VALUE_STEP_CPU_SECONDS,
    VALUE_STEP_CPU_MICROSECONDS,
    VALUE_STEP_CPU_TIME,
    VALUE_STEP_USAGE,
    VALUE_COUNT
};

typedef struct {
    GString *values[VALUE_COUNT];
    StepSum steps;
} JsonJob;

void json_job_init(JsonJob *job);
void json_job_clear(JsonJob *job);

void json_job_begin(JsonJob *job);
void json_job_set(JsonJob *job, int value, Text text);
/* Adds the type, name and count that were last set to FIELD_TRES or VALUE_STEP_USAGE. */
bool json_job_add_tres(JsonJob *job, int list, GError **error);
void json_job_add_step(JsonJob *job);
bool json_job_fields(JsonJob *job, Text fields[FIELD_COUNT], GError **error);
