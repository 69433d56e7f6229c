/* report_data.h - all that a request needs from the books, read before anything is drawn. */
#pragma once

#include "fairbill/finance/budget.h"
#include "fairbill/publish/publish.h"
#include "fairbill/report/finance.h"
#include "fairbill/report/statement.h"

/* What the request's parts have no use for is NULL. */
typedef struct {
    Policy *policy; /* the books' */
    char *policy_words;
    const Coverage *coverage;
    Coverage *own_coverage; /* where the request has none */
    ReportScope scope;
    Figures *figures;
    Bill *bill;
    UsageCosts *costs;
    Budgets *budgets;
    Payback *payback;
    Comparison *comparison;
    FinanceReport *finance;
    GPtrArray *labs; /* of LabFigures: those to draw */
} ReportData;

ReportData *report_data_read(Books *books, const ReportRequest *request, GError **error);
void report_data_free(ReportData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReportData, report_data_free)
