/* finance_files.c - the finance report as finance.pdf, finance.xlsx and journal.csv. */
#include "publish/finance_files.h"

#include "fairbill/render/table_text.h"
#include "fairbill/render/workbook.h"

static GBytes *audit_copy(FinanceReport *report, Press *press, GError **error)
{
    for (unsigned i = 0; i < report->tables->len; i++) {
        const NamedTable *named = &g_array_index(report->tables, NamedTable, i);
        g_autofree char *lower = g_strdelimit(g_ascii_strdown(named->name, -1), " ", '-');
        g_autofree char *file = g_strconcat(lower, ".csv", NULL);
        g_autoptr(GBytes) csv = render_csv(named->table);
        document_attach(report->document, file, named->name, csv);
    }
    return press_audit_pdf(press, report->document, error);
}

static GBytes *workbook(FinanceReport *report, G_GNUC_UNUSED Press *press, GError **error)
{
    return render_workbook(&g_array_index(report->tables, NamedTable, 0), report->tables->len,
                           report->date, error);
}

static GBytes *journal(FinanceReport *report, G_GNUC_UNUSED Press *press,
                       G_GNUC_UNUSED GError **error)
{
    return render_csv(report->journal);
}

size_t finance_files(const FinanceReport *report, FinanceFile files[MOST_FINANCE_FILES])
{
    size_t count = 0;
    files[count++] = (FinanceFile){"finance.pdf", audit_copy};
    if (workbook_available())
        files[count++] = (FinanceFile){"finance.xlsx", workbook};
    if (report->journal)
        files[count++] = (FinanceFile){"journal.csv", journal};
    return count;
}
