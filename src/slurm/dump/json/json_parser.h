/* json_parser.h - the text of sacct --json, a piece at a time, as the fields of its jobs. */
#pragma once

#include "slurm/dump/rows/row.h"

typedef struct {
    Text fields[FIELD_COUNT];
    StepTotals steps;
    int64_t line;
} JsonRow;

/* What the last piece held. Lines count from 0, at its start. */
typedef struct {
    GArray *rows; /* of JsonRow */
    GStringChunk *strings;
    int64_t steps;
    int64_t lines;      /* that the piece ended */
    int64_t fault_line; /* of an error */
} JsonFinds;

typedef struct JsonParser JsonParser;

JsonParser *json_parser_new(void);
void json_parser_free(JsonParser *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonParser, json_parser_free)

/* A piece may end anywhere. Even after an error, the finds hold the jobs before it. */
bool json_parser_feed(JsonParser *json, Text piece, GError **error);
bool json_parser_finish(JsonParser *json, GError **error);
const JsonFinds *json_parser_finds(const JsonParser *json);

/* Whether the last piece ended with the closing brace of a job. */
bool json_parser_is_after_job(const JsonParser *json);
/* For a new parser: whether the text can follow a job, has no fault, and ends with a job. */
bool json_parser_feed_jobs(JsonParser *json, Text jobs);
