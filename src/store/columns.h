/* columns.h - a Row as the columns of the table of runs, and back. */
#pragma once

#include "store/parts.h"
#include "store/row.h"

#define RUN_COLUMNS_BEFORE_NAME "submit, job, task, cluster, times, size, status, holder, hosts"
#define RUN_COLUMNS RUN_COLUMNS_BEFORE_NAME ", name"

/* SQLite's time goes by the column, so four of them hold several numbers each. */
#define RUN_STATE "(status & 15)"
#define RUN_SOURCE "(status >> 4 & 0xfffffff)"
#define RUN_FLAGS "(status >> 32)"
#define RUN_MEMBER "(holder & 0xffffffff)"
#define RUN_VENUE "(holder >> 32)"

/* `times` and `size` hold nearly every run as bits; see parts.h. */
#define PART_SECONDS times, 0, 0, 22, 1
#define PART_WAIT times, 1, 22, 21, 1 /* Start - Submit */
#define PART_LIMIT times, 2, 43, 20, 60
#define PART_SUSPENDED times, 3, 63, 0, 1
#define PART_MEMORY size, 0, 0, 22, 1
#define PART_CPUS size, 1, 22, 12, 1
#define PART_BILLING size, 2, 34, 20, 1
#define PART_MORE_NODES size, 3, 54, 9, 1

#define RUN_SECONDS PART_SQL(PART_SECONDS)
#define RUN_WAIT PART_SQL(PART_WAIT)
#define RUN_LIMIT PART_SQL(PART_LIMIT)
#define RUN_SUSPENDED PART_SQL(PART_SUSPENDED)
#define RUN_MEMORY PART_SQL(PART_MEMORY)
#define RUN_CPUS PART_SQL(PART_CPUS)
#define RUN_BILLING PART_SQL(PART_BILLING)
#define RUN_NODES "(1 + " PART_SQL(PART_MORE_NODES) ")"

/* The condition of the index of runs that are unfinished or whose Submit is in doubt. */
#define RUN_UNSETTLED "status & 0x900000000"
#define RUN_UNFINISHED RUN_FLAGS " & 1"

enum { RUN_COLUMN_COUNT = 10 };

void row_to_numbers(const Row *row, int64_t numbers[RUN_COLUMN_COUNT]);
/* A column that is NOT_A_NUMBER. The row outlasts the statement. */
void row_give_text(const Row *row, int column, sqlite3_context *result);

/* False where the values make no sense. The row's text lasts as long as they do. */
bool row_from_values(Row *row, sqlite3_value **values, sqlite3_value *name,
                     const Dictionary *dictionaries);

/* In all but their source. */
bool rows_equal(const Row *a, const Row *b);
