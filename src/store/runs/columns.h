/* columns.h - a RunRow as the columns of the table of runs, and back. */
#pragma once

#include "fairbill/store/rows/row.h"
#include "store/runs/packing.h"

#define RUN_COLUMNS_BEFORE_NAME "submit, job, task, cluster, times, size, status, holder, hosts"
#define RUN_COLUMNS RUN_COLUMNS_BEFORE_NAME ", name"

/* The columns that follow those, each after a comma: use_flags, then one for each quantity. All are
 * NULL for a run with no measured use. A store may have them in another order, and have more from a
 * later release, so an INSERT must name them. */
const char *use_columns(void);

/* SQLite's cost is mostly per column, so four columns hold several numbers each. */
#define RUN_STATE "(status & 15)"
#define RUN_SOURCE "(status >> 4 & 0xfffffff)"
#define RUN_FLAGS "(status >> 32)"
#define RUN_MEMBER "(holder & 0xffffffff)"
#define RUN_VENUE "(holder >> 32)"

/* `times` and `size` hold nearly every run as bits; see packing.h. */
#define PACKED_SECONDS times, 0, 0, 22, 1
#define PACKED_WAIT times, 1, 22, 21, 1 /* Start - Submit */
#define PACKED_LIMIT times, 2, 43, 20, 60
#define PACKED_SUSPENDED times, 3, 63, 0, 1
#define PACKED_MEMORY size, 0, 0, 22, 1
#define PACKED_CPUS size, 1, 22, 12, 1
#define PACKED_BILLING size, 2, 34, 20, 1
#define PACKED_MORE_NODES size, 3, 54, 9, 1

#define RUN_SECONDS PACKED_SQL(PACKED_SECONDS)
#define RUN_WAIT PACKED_SQL(PACKED_WAIT)
#define RUN_LIMIT PACKED_SQL(PACKED_LIMIT)
#define RUN_SUSPENDED PACKED_SQL(PACKED_SUSPENDED)
#define RUN_MEMORY PACKED_SQL(PACKED_MEMORY)
#define RUN_CPUS PACKED_SQL(PACKED_CPUS)
#define RUN_BILLING PACKED_SQL(PACKED_BILLING)
#define RUN_NODES "(1 + " PACKED_SQL(PACKED_MORE_NODES) ")"

/* The condition of the index of runs that are unfinished, or that have a submit_dst_shift. */
#define RUN_UNSETTLED "status & 0x900000000"
#define RUN_UNFINISHED RUN_FLAGS " & 1"

enum { RUN_COLUMN_COUNT = 10 };

void row_to_numbers(const RunRow *row, int64_t numbers[RUN_COLUMN_COUNT]);
/* Gives SQLite a column that is NOT_A_NUMBER, or one of use. The row outlasts the statement. */
void row_give_column(const RunRow *row, int column, sqlite3_context *result);

/* `values` are RUN_COLUMNS_BEFORE_NAME. False where they are corrupt. The row has no measured use,
 * and its text lasts as long as the values do. */
bool row_from_values(RunRow *row, sqlite3_value **values, sqlite3_value *name,
                     const Dictionary *dictionaries);
/* `values` are the use_columns. */
void use_from_values(RunUse *use, sqlite3_value **values);

/* Whether the rows are equal, leaving aside their source and measured use. */
bool rows_hold_alike(const RunRow *a, const RunRow *b);
