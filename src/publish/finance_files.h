/* finance_files.h - the finance report as finance.pdf, finance.xlsx and journal.csv. */
#pragma once

#include "fairbill/render/pages.h"
#include "fairbill/report/finance.h"

typedef struct {
    const char *name;
    bool (*is_wanted)(const FinanceReport *report);
    /* It does not touch the store. Call it once for a report. */
    GBytes *(*make)(FinanceReport *report, Press *press, GError **error);
} FinanceFile;

enum { FINANCE_FILE_COUNT = 3 };
extern const FinanceFile finance_files[FINANCE_FILE_COUNT];
