/* usage_blocks.h - the tables, charts and figures that statements and the overview share. */
#pragma once

#include "fairbill/base/words.h"
#include "fairbill/books/figures.h"
#include "fairbill/report/imprint.h"

/* GPU, core and billing hours, with the decimals that suit `whole`. */
void usage_add_hours_columns(Table *table, const Usage *whole);
void usage_add_hours(Table *table, const Usage *usage);

/* The same between runs and the percent of `whole`. */
void usage_add_columns(Table *table, const Usage *whole, const char *percent_title);
void usage_add_cells(Table *table, const Usage *usage, const Usage *whole);

/* A name in the first column, then the usage columns. */
Table *usage_table_new(const char *name_title, const Usage *whole, const char *percent_title);
void usage_add_row(Table *table, const char *name, const Usage *usage, const Usage *whole);
/* Unless it would repeat the only row. */
void usage_add_total(Table *table, const Usage *whole);

/* Of PartitionUse. Past `most_rows`, the smallest are joined in the last row. */
Table *usage_partition_table(const GPtrArray *partitions, size_t most_rows, const Usage *whole,
                             const char *percent_title);
/* NULL where no run started in the period. */
Table *usage_wait_table(const GPtrArray *partitions, size_t most_rows, const Waits *all);

/* Stacked by the largest partitions. */
Chart *usage_daily_chart(const Imprint *imprint, const char *title, const GPtrArray *partitions);
/* The largest that is known, or 0. */
double usage_peak(const double *values, size_t count);
/* The twelve months from the first that has records, marked where they are not known whole. NULL
 * where that would show no trend: one month, or nothing but zeros. */
Chart *usage_monthly_chart(const Figures *figures, const char *title, const char *unit,
                           const double values[TREND_MONTHS]);

/* A row of key figures under construction. */
enum { MOST_HEADLINES = 5 };
typedef struct {
    Words values[MOST_HEADLINES], details[MOST_HEADLINES];
    KeyFigure figures[MOST_HEADLINES];
    size_t count;
} Headlines;

void headlines_add(Headlines *headlines, Words value, const char *label, Words detail);
/* Billing, GPU and core hours, each with its change. */
void headlines_add_usage(Headlines *headlines, const Figures *figures, const Usage *usage,
                         const Change *change);
