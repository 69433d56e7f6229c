/* table_text.h - a table as terminal text, CSV or JSON. */
#pragma once

#include "fairbill/document/table.h"

#include <stdio.h>

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON } Format;

/* In CSV, text that a spreadsheet would run as a formula gets a leading '. */
void render_table(const Table *table, Format format, Unit unit, FILE *stream);

/* A whole CSV file, in hours. */
GBytes *render_csv(const Table *table);
