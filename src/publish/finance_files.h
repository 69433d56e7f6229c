/* finance_files.h - the finance report as finance.pdf, finance.xlsx and journal.csv. */
#pragma once

#include "fairbill/render/pages.h"
#include "fairbill/report/finance.h"

typedef struct {
    const char *name;
    /* It does not touch the store. Call it once for a report. */
    GBytes *(*make)(FinanceReport *report, Press *press, GError **error);
} FinanceFile;

enum { MOST_FINANCE_FILES = 3 };
/* Lists those that the report has, and returns how many. */
size_t finance_files(const FinanceReport *report, FinanceFile files[MOST_FINANCE_FILES]);
