/* ingest.h - the one path from a dump into the store. */
#pragma once

#include "fairbill/slurm/dump.h"
#include "fairbill/store/store.h"

typedef struct {
    int descriptor;
    const char *name;
    const Zone *dump_zone;
    bool zone_is_assumed; /* no zone was named, so dump_zone is the site's */
    const char *columns;  /* as in DumpOptions */
    const char *cluster;  /* of rows that name none */
    /* Reject the dump unless some run is on `cluster`, or on a cluster already in the store. */
    bool rejects_other_clusters;
    const Period *covers; /* NULL to work it out from the rows; first > last for no day */
    int64_t now;
    /* Known to be taken with --duplicates from a Slurm that records billing, whatever it shows. */
    bool collected;
    /* The dump only adds measured use to finished runs that are stored. It changes nothing else,
     * and is not recorded. */
    bool measures_only;
    bool has_every_step, has_one_header; /* as in DumpOptions */
    /* Optional. Called on a thread of its own. */
    void (*on_progress)(int64_t done, int64_t total, void *context);
    void *context;
} IngestRequest;

enum { INGEST_MOST_NAMED = 5 };

typedef struct {
    int64_t added, updated, known, steps, never_started;
    int64_t measured; /* runs whose measured use is new or changed */
    int64_t bad_summaries, first_bad_summary, stray_summaries; /* as in DumpSummary */
    /* Finished runs that were stored with another allocation, and the first few of them. */
    int64_t amended;
    JobId amended_jobs[INGEST_MOST_NAMED];
    Period covers;       /* may be empty */
    bool lacks_requeues; /* it shows signs of having been taken without --duplicates */
    /* What its job numbers show it to leave out, such as "most jobs"; or NULL. Such a dump covers
     * only days that the request states. */
    const char *lacks;
    /* It seems to lack the runs that went on past its last day, which it covers only if told to. */
    bool stops_short;
} IngestCounts;

/* Merges a dump into the store, in one transaction. */
bool ingest_dump(Store *store, const IngestRequest *request, IngestCounts *counts, GError **error);

/* Adds the counts of runs and summaries, and the amended jobs. */
void ingest_counts_add(IngestCounts *sum, const IngestCounts *more);

/* Fails where a dump's times were taken to be in the site's zone, and that has changed since. */
bool ingest_check_zone(Store *store, const Zone *zone, GError **error);
