/* dump.h - any form of sacct output as a stream of runs. */
#pragma once

#include "fairbill/base/text.h"
#include "fairbill/base/zone.h"
#include "fairbill/slurm/use.h"

/* The columns to ask for. None is free text, since a job's name can imitate a row. */
#define DUMP_COLUMNS                                                                               \
    "JobID,Cluster,Account,User,Partition,QOS,State,Submit,Start,End,ElapsedRaw,"                  \
    "Suspended,TimelimitRaw,NodeList,AllocTRES"
#define DUMP_COMMAND                                                                               \
    "SLURM_TIME_FORMAT=%s sacct -a -X -D -P --noconvert -S FIRST_DAY -E DAY_AFTER_LAST "           \
    "-o " DUMP_COLUMNS

/* The lab of a run that Slurm charged to no account. */
#define DUMP_NO_LAB "(none)"

enum {
    DUMP_MOST_ROW_BYTES = 4 << 20,
    DUMP_MOST_COLUMNS = 256,
    DUMP_MOST_FIELDS = 8192,    /* in a row, counting each delimiter inside its values */
    DUMP_MOST_NAME_BYTES = 255, /* of a cluster, account, user, partition or QOS */
    DUMP_MOST_HOSTS_BYTES = 1 << 20,
    DUMP_MOST_RUN_SECONDS = 3653 * 86400,
    DUMP_MOST_JSON_DEPTH = 64,
    DUMP_MOST_SUMMARY_BYTES = 4 << 20, /* of a jobstats summary, unpacked */
    DUMP_MOST_SUMMARY_BYTES_A_NODE = 8 << 10,
};
#define DUMP_EARLIEST_TIME INT64_C(946684800) /* the start of 2000 */
#define DUMP_LATEST_TIME INT64_C(4102444800)  /* and of 2100 */

/* Text lasts until the callback returns. It is empty where the dump has no such column, and only
 * `name` may hold bytes that are not printable UTF-8. */
typedef struct {
    JobId job;
    /* JobIDRaw, or 0 where the dump lacks it. It differs from `job` for an array task or a
     * heterogeneous component. In a dump with no JobID, `job` is the raw id too. */
    uint32_t raw_id;
    bool has_raw_id_only;
    RunState state;
    RunTimes times;
    RunSize size;
    RunUse use;
    Text cluster, lab, user, partition, qos, hosts, devices, name;
    /* Where the row cannot tell which pass of the repeated hour it means, these say how many
     * seconds later the other reading is. Else 0. `times` has the earlier Submit and the likelier
     * Start. The other Start moves the end with it. */
    int32_t submit_dst_shift, start_dst_shift;
    int64_t line;
} DumpRun;

typedef struct {
    int64_t runs, steps, never_started;
    int64_t measured_runs;
    /* jobstats summaries that were passed over: those damaged or too large, with the line of the
     * first, and those that describe another run of the job. */
    int64_t bad_summaries, first_bad_summary, stray_summaries;
    bool has_step_use;     /* some run was measured by its steps */
    bool has_raw_ids_only; /* some run had JobIDRaw and no JobID */
    bool billing_recorded; /* some row had billing= */
    bool has_local_times;  /* some time was read in the zone of the options */
    /* Over all jobs, started or not; 0 where there is none. */
    int64_t earliest_end, latest_submit;
    char digest[33]; /* XXH3-128 of the text, in hex, the same whether gzipped or not */
} DumpSummary;

typedef struct {
    const Zone *zone;    /* of times with no offset */
    const char *columns; /* "A,B,..." or "xdmod" for a dump with no header; else NULL */
    bool has_every_step; /* sacct was asked by job (-j), with no window to leave steps out */
    /* The text is sacct's standard output under one header, so a later line that looks like a
     * header or a message from sacct is part of some free text. */
    bool has_one_header;
    bool (*on_run)(const DumpRun *run, void *context, GError **error);
    /* Optional. Bytes of the file as it lies on disk; `total` is 0 for a pipe. */
    void (*on_progress)(int64_t done, int64_t total, void *context);
    void *context;
} DumpOptions;

/* Reads to the end, plain or gzipped, in bounded memory. Errors name `name`, line and cause. */
bool dump_read(int descriptor, const char *name, const DumpOptions *options, DumpSummary *summary,
               GError **error);
