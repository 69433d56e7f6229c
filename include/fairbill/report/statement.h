/* statement.h - one lab's figures as a document, as a table, and in a few words for mail. */
#pragma once

#include "fairbill/books/figures.h"
#include "fairbill/finance/bill.h"
#include "fairbill/finance/budget.h"
#include "fairbill/finance/payback.h"
#include "fairbill/finance/usage_costs.h"
#include "fairbill/report/comparison.h"

typedef struct {
    const ReportScope *scope;
    const Figures *figures;
    const LabFigures *lab;
    const Bill *bill;
    const UsageCosts *costs;
    const Budgets *budgets;       /* may be NULL */
    const Payback *payback;       /* likewise */
    const Comparison *comparison; /* NULL unless the site puts it in statements */
} Statement;

Document *statement_document(const Statement *statement);
Table *statement_table(const Statement *statement);
/* Its usage over time, which mail shows too. */
Chart *statement_chart(const Statement *statement);
/* The text of a lab's SUMMARY_FILE: an INI file with the fields of its mail. */
char *statement_summary(const Statement *statement);
