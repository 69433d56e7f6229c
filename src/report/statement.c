/* statement.c - page one of a lab's statement, and the same in brief for mail. */
#include "report/change.h"
#include "report/findings.h"
#include "report/statement_parts.h"
#include "report/usage_blocks.h"
#include "report/verdict.h"

#include <math.h>

static Document *open_statement(const Statement *statement)
{
    const Lab *lab = statement->lab->standing->lab;
    const char *parts[] = {strcmp(lab->name, lab->account) != 0 ? lab->account : "", lab->pi,
                           lab->department};
    g_autoptr(GString) subtitle = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (*parts[i])
            g_string_append_printf(subtitle, "%s%s", subtitle->len ? "  ·  " : "", parts[i]);
    return imprint_document(statement->imprint, "Compute statement", lab->name,
                            subtitle->len ? subtitle->str : NULL);
}

/* Only the lab's own runaways concern it. */
static void add_cautions(const Statement *statement, Document *document)
{
    Coverage coverage = *statement->imprint->coverage;
    coverage.runaways = statement->lab->runaways;
    Imprint imprint = *statement->imprint;
    imprint.coverage = &coverage;
    imprint_add_cautions(&imprint, document);
}

static Chart *share_bars(const LabStanding *standing)
{
    Chart *chart = chart_new(CHART_BARS, NULL, NULL, 2);
    Series *series = chart_add_series(chart, NULL, TONE_NEUTRAL);
    chart->scale = SCALE_PERCENT;
    chart->points[0] = (ChartPoint){.label = g_strdup("Used"), .highlighted = true};
    chart->points[1] = (ChartPoint){.label = g_strdup("Share")};
    series->values[0] = 100 * standing->usage_fraction;
    series->values[1] = 100 * standing->share;
    series->notes[0] =
        g_strdup_printf("%s of all usage", words_percent(standing->usage_fraction).text);
    series->notes[1] = g_strdup_printf("%s of the cluster", words_percent(standing->share).text);
    return chart;
}

static void headline_score(const Statement *statement, Headlines *headlines)
{
    double on_share = figures_score_on_share(statement->figures);
    headlines_add(headlines, words_of("%s", hundredths_text(statement->lab->score->score).text),
                  "fairshare score",
                  isnan(on_share)
                      ? words_of("an estimate")
                      : words_of("estimate; %s is on share", number_grouped(on_share, 2).text));
}

/* What sets the sum apart from hours × price, or from a final bill; "" for nothing. */
static const char *charge_qualifier(const Statement *statement, const LabBill *due)
{
    if (statement->bill->what_if)
        return "in this what-if";
    if (statement->figures->coverage->missing_days > 0)
        return "so far";
    if (due->adjustments.billing != 0)
        return "with adjustments";
    return due->sum.subsidy != 0 ? "after subsidy" : "";
}

static void headline_charges(const Statement *statement, Headlines *headlines, const char *label)
{
    const Bill *bill = statement->bill;
    LabBill due = bill_of_lab(bill, statement->lab->standing->lab->account);
    headlines_add(headlines, words_of("%s", number_scaled(due.sum.net, bill->decimals, true).text),
                  label, words_of("%s", charge_qualifier(statement, &due)));
}

static void add_key_figures(const Statement *statement, Document *document)
{
    const LabFigures *lab = statement->lab;
    Headlines headlines = {0};
    headlines_add_usage(&headlines, statement->figures, &lab->standing->usage, &lab->change);
    if (lab_has_score(lab))
        headline_score(statement, &headlines);
    else
        headlines_add(&headlines,
                      words_of("%s", number_scaled(lab->standing->usage.runs, 0, true).text),
                      lab->standing->usage.runs == 1 ? "run" : "runs", (Words){""});
    Words charged =
        words_of("%s charged", statement->bill->currency ? statement->bill->currency : "");
    if (statement->bill->currency)
        headline_charges(statement, &headlines, charged.text);
    document_add_figures(document, headlines.figures, headlines.count);
}

/* Why the bill is what it is, where this period's usage alone does not explain it. */
static void write_change(const Statement *statement, Draft *draft)
{
    const LabFigures *lab = statement->lab;
    change_explain(statement->figures, &lab->change, lab->standing->usage.billing, draft);
    change_explain_late(statement->figures,
                        bill_of_lab(statement->bill, lab->standing->lab->account), "this bill",
                        draft->rest);
}

static void add_change(const Statement *statement, Document *document)
{
    g_auto(Draft) change = draft_new();
    write_change(statement, &change);
    if (change.rest->len > 0)
        document_add_paragraph(document, draft_remark(&change));
}

static void add_findings(const Findings *findings, Document *document)
{
    Remark remarks[MOST_FINDINGS];
    for (size_t i = 0; i < findings->count; i++)
        remarks[i] = draft_remark(&findings->drafts[i]);
    if (findings->count > 0)
        document_add_callout(document, "Worth knowing", remarks, findings->count);
}

Document *statement_document(const Statement *statement)
{
    const LabFigures *lab = statement->lab;
    const LabStanding *standing = lab->standing;
    Document *document = open_statement(statement);
    g_auto(Draft) verdict = draft_new();
    verdict_write(statement->figures, lab, &verdict);
    document_add_verdict(document, verdict.lead->str, verdict.rest->len ? verdict.rest->str : NULL);
    add_cautions(statement, document);
    if (standing->share > 0)
        document_add_chart(document, share_bars(standing));
    add_key_figures(statement, document);
    add_change(statement, document);
    if (standing->usage.billing > 0)
        document_add_chart(document, statement_daily_chart(statement));
    statement_add_trends(statement, document);
    g_auto(Findings) findings = findings_of(lab);
    if (standing->usage.runs > 0) {
        document_add_table(document, "Where it went",
                           usage_partition_table(lab->partitions, FRONT_PAGE_PARTITIONS,
                                                 &standing->usage, "Of lab total"));
        add_findings(&findings, document);
        document_add_page_break(document);
    }
    statement_add_details(statement, document);
    statement_add_rates(statement, document);
    statement_add_notes(statement, &findings, document);
    return document;
}

static void add_line(GString *lines, const Draft *draft)
{
    if (draft->rest->len == 0)
        return;
    g_autofree char *joined = g_strjoin(" ", draft->lead->str, draft->rest->str, NULL);
    g_autofree char *line = text_printable(g_strchug(joined));
    g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", line);
}

static char *findings_text(const Statement *statement)
{
    const LabFigures *lab = statement->lab;
    GString *lines = g_string_new(NULL);
    g_auto(Draft) change = draft_new();
    write_change(statement, &change);
    add_line(lines, &change);
    g_auto(Findings) findings = findings_of(lab);
    for (size_t i = 0; i < findings.count; i++)
        add_line(lines, &findings.drafts[i]);
    return g_string_free(lines, false);
}

static Words charge_sentence(const Statement *statement)
{
    const Bill *bill = statement->bill;
    LabBill due = bill_of_lab(bill, statement->lab->standing->lab->account);
    if (!bill->currency || due.count == 0)
        return (Words){""};
    const char *qualifier = charge_qualifier(statement, &due);
    return words_of("The %s is %s %s%s%s.", due.sum.net < 0 ? "credit" : "charge", bill->currency,
                    number_scaled(ABS(due.sum.net), bill->decimals, true).text,
                    *qualifier ? " " : "", qualifier);
}

char *statement_summary(const Statement *statement)
{
    const LabStanding *standing = statement->lab->standing;
    g_auto(Draft) verdict = draft_new();
    verdict_write(statement->figures, statement->lab, &verdict);
    g_autofree char *findings = findings_text(statement);
    Words billing = words_hours(standing->usage.billing), gpu = words_hours(standing->usage.gpu);
    Words cpu = words_hours(standing->usage.cpu), used = words_percent(standing->usage_fraction);
    Words share = isnan(standing->share) ? (Words){""} : words_percent(standing->share);
    Words charge = charge_sentence(statement);
    const char *const entries[][2] = {
        {"account", standing->lab->account},
        {"verdict", verdict.lead->str},
        {"detail", verdict.rest->str},
        {"billing_hours", billing.text},
        {"gpu_hours", gpu.text},
        {"core_hours", cpu.text},
        {"usage_percent", used.text},
        {"share_percent", share.text},
        {"charge", charge.text},
        {"findings", findings},
    };
    g_autoptr(GKeyFile) summary = g_key_file_new();
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        g_key_file_set_string(summary, "summary", entries[i][0], entries[i][1]);
    if (standing->usage.billing > 0) /* else it would be an empty frame */
        g_key_file_set_string(summary, "summary", "chart", "");
    return g_key_file_to_data(summary, NULL, NULL);
}
