/* ingesting.h - dumps into the store, for every command that ingests. */
#pragma once

#include "cli/command.h"
#include "fairbill/ingest/ingest.h"

/* Each of the NULL-ended paths in a transaction of its own; "-" is standard input. It heeds
 * --columns, --dump-timezone and --covers where the command has them. `quiet` leaves out the
 * counts, but not warnings. */
bool cli_ingest(Invocation *call, const char *const *paths, bool quiet, GError **error);

/* "NAME: 12 new, 0 updated, ..." on standard output, unless `quiet`, and any warning. */
void cli_report_ingest(const char *name, const IngestCounts *counts, bool quiet);
