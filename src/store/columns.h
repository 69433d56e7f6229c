/* columns.h - a Row as the columns of the table of runs, and back. */
#pragma once

#include <sqlite3.h>

#include "store/row.h"

#define RUN_COLUMNS_BEFORE_NAME                                                                    \
    "submit, job, task, cluster, wait, lengths, time_limit, status, holder, size, memory, "        \
    "billing, hosts"
#define RUN_COLUMNS RUN_COLUMNS_BEFORE_NAME ", name"

/* SQLite's time goes by the column, so four of them hold two or three numbers each. */
#define RUN_SECONDS "(lengths & 0xffffffff)"
#define RUN_SUSPENDED "(lengths >> 32)"
#define RUN_STATE "(status & 15)"
#define RUN_SOURCE "(status >> 4 & 0xfffffff)"
#define RUN_FLAGS "(status >> 32)"
#define RUN_MEMBER "(holder & 0xffffffff)"
#define RUN_VENUE "(holder >> 32)"
#define RUN_CPUS "(size & 0xffffffff)"
#define RUN_NODES "((size >> 32) + 1)"

/* The condition of the index of runs that are unfinished or whose Submit is in doubt. */
#define RUN_UNSETTLED "status & 0x900000000"
#define RUN_UNFINISHED RUN_FLAGS " & 1"

enum { RUN_NUMBER_COUNT = 12, RUN_COLUMN_COUNT = 14 };

/* The columns that are always numbers, which come first. */
void row_to_numbers(const Row *row, int64_t numbers[RUN_NUMBER_COUNT]);
/* Any other column. The row outlasts the statement. */
void row_give_text(const Row *row, int column, sqlite3_context *result);

/* False where the values make no sense. The row's text lasts as long as they do. */
bool row_from_values(Row *row, sqlite3_value **values, sqlite3_value *name,
                     const Dictionary *dictionaries);

/* In all but their source. */
bool rows_equal(const Row *a, const Row *b);
