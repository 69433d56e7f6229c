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
    g_autofree Worksheet *sheets = g_new(Worksheet, report->tables->len);
    for (unsigned i = 0; i < report->tables->len; i++) {
        const NamedTable *named = &g_array_index(report->tables, NamedTable, i);
        sheets[i] = (Worksheet){named->name, named->table};
    }
    return render_workbook(sheets, report->tables->len, report->date, error);
}

static GBytes *journal(FinanceReport *report, G_GNUC_UNUSED Press *press,
                       G_GNUC_UNUSED GError **error)
{
    return render_csv(report->journal);
}

static bool always(G_GNUC_UNUSED const FinanceReport *report)
{
    return true;
}

static bool has_workbook(G_GNUC_UNUSED const FinanceReport *report)
{
    return workbook_available();
}

static bool has_journal(const FinanceReport *report)
{
    return report->journal != NULL;
}

const FinanceFile finance_files[FINANCE_FILE_COUNT] = {
    {"finance.pdf", always, audit_copy},
    {"finance.xlsx", has_workbook, workbook},
    {"journal.csv", has_journal, journal},
};
