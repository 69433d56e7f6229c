/* finance.h - the finance report: one set of tables, as a document and as worksheets. */
#pragma once

#include "fairbill/books/books.h"
#include "fairbill/document/document.h"

typedef struct {
    Document *document;
    GArray *tables;       /* of NamedTable: the workbook's sheets, and the PDF's attachments */
    const Table *journal; /* one of them; NULL where there is no money */
    Day date;
} FinanceReport;

/* True where the site has a ledger or a currency. */
bool finance_report_wanted(const Site *site);

/* Does all the reading. `policy` is the name that the user asked for, or NULL. */
FinanceReport *finance_report_new(Books *books, Period period, const char *policy, GError **error);
void finance_report_free(FinanceReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FinanceReport, finance_report_free)
