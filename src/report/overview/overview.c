/* overview.c - the whole cluster's period, for its director. */
#include "report/change.h"
#include "report/overview/labs.h"
#include "report/overview/machine.h"
#include "report/slurm_view.h"
#include "report/usage_charts.h"
#include "report/waste_blocks.h"

/* A longer list of labs goes to the end, where it buries nothing. */
enum { FEW_LABS = 20 };

static int64_t count_labs(const Figures *figures, bool (*counts)(const LabStanding *lab))
{
    int64_t count = 0;
    for (size_t i = 0; i < figures->standings->count; i++)
        count += counts(&figures->standings->labs[i]);
    return count;
}

static bool lab_is_active(const LabStanding *lab)
{
    return lab->usage.runs > 0 && !lab->left_out;
}

static bool lab_is_idle_with_share(const LabStanding *lab)
{
    return !lab_is_active(lab) && lab_is_far_under(lab);
}

/* The fewest labs that account for half of all usage. */
static void write_concentration(const GPtrArray *labs, GString *text)
{
    double part = 0;
    unsigned count = 0;
    while (count < labs->len && part < 0.5)
        part += ((const LabFigures *)labs->pdata[count++])->standing->usage_fraction;
    if (count == 1)
        say(text, "The largest used %s of that.", words_rough_percent(part).text);
    else
        say(text, "The %u largest used %s of that.", count, words_rough_percent(part).text);
}

static void write_allocations(const Figures *figures, GString *text)
{
    const Standings *standings = figures->standings;
    Amount left = standings->granted - standings->shared;
    int64_t over = count_labs(figures, lab_is_far_over);
    if (standings->granted == 0) {
        say(text, "No hours were granted for this period.");
        return;
    }
    say(text, "That is %s of the %s granted, %s %s%s.",
        words_rough_percent(fraction_of(standings->shared, standings->granted)).text,
        words_hours(standings->granted).text, left < 0 ? "or" : "which leaves",
        words_hours(ABS(left)).text, left < 0 ? " over" : "");
    say(text, "%s used more than %s granted.",
        over ? words_count(over, "lab", "labs").text : "No lab", over > 1 ? "they were" : "it was");
}

static void write_shares(const Figures *figures, GString *text)
{
    int64_t over = count_labs(figures, lab_is_far_over);
    int64_t under = count_labs(figures, lab_is_far_under);
    int64_t idle = count_labs(figures, lab_is_idle_with_share);
    say(text, "%s, and %s far under%s.",
        over
            ? words_count(over, "lab was far over its share", "labs were far over their share").text
            : "No lab was far over its share",
        under ? number_whole(under).text : "none",
        idle ? words_of(", counting %s", words_count(idle, "idle lab", "idle labs").text).text
             : "");
}

static void write_slurms_view(const Standings *standings, const Scores *scores, GString *text)
{
    if (!scores->other_weights && !scores->other_shares)
        return;
    int64_t over = 0;
    for (size_t i = 0; i < scores->count; i++) {
        const LabScore *lab = &scores->labs[i];
        over += !standings->labs[i].left_out && far_over_share(lab->usage_fraction, lab->share);
    }
    say(text, "%s; by those, %s far over %s share.", slurm_view_differs(standings, scores).text,
        over ? words_count(over, "lab was", "labs were").text : "no lab was",
        over > 1 ? "their" : "its");
}

static void add_verdict(const Figures *figures, const GPtrArray *labs, Document *document)
{
    const Standings *standings = figures->standings;
    Amount billing = standings->shared;
    int64_t active = count_labs(figures, lab_is_active);
    g_auto(Draft) verdict = draft_new();
    if (standings->sum.runs == 0)
        say(verdict.lead, "No jobs are on record.");
    else
        say(verdict.lead, "%s used %s.", words_count(active, "lab", "labs").text,
            words_billing_hours(billing).text);
    if (active > 1 && billing > 0 && !standings->has_allocations)
        write_concentration(labs, verdict.rest);
    if (!standings->has_shares)
        say(verdict.rest, "Shares are missing, so usage is not set against them.");
    else if (billing > 0)
        (standings->has_allocations ? write_allocations : write_shares)(figures, verdict.rest);
    if (billing > 0)
        write_slurms_view(standings, figures->scores, verdict.rest);
    if (standings->sum.billing > billing)
        say(verdict.rest, "Accounts that are left out of shares used another %s.",
            words_billing_hours(standings->sum.billing - billing).text);
    document_add_verdict(document, verdict.lead->str, verdict.rest->str);
}

static void add_fallbacks(const Figures *figures, Document *document)
{
    enum { MOST_CAUSES = 5 };
    const Totals *causes = figures->fallbacks;
    if (causes->count == 0)
        return;
    g_auto(Draft) draft = draft_new();
    say(draft.lead, "The policy could not price %s.",
        words_count(causes->total->usage.runs, "run", "runs").text);
    say(draft.rest, "The site's fallback, %s, priced %s instead.", figures->site->pricing.fallback,
        causes->total->usage.runs == 1 ? "it" : "them");
    for (size_t i = 0; i < MIN(causes->count, MOST_CAUSES); i++) {
        const TotalsRow *row = totals_row(causes, i);
        say(draft.rest, "%c%s: %s.", g_ascii_toupper(*row->labels[0]), row->labels[0] + 1,
            words_billing_hours(row->usage.billing).text);
    }
    /* The report must not depend on how the site was named. */
    const char *conf = site_path(figures->site, "slurm.");
    g_string_replace(draft.rest, conf, "slurm.", 0);
    say(draft.rest, "The command “fairbill usage --period %s --fallback --by job” lists %s.",
        period_name(figures->period).text,
        causes->count > MOST_CAUSES ? "these and the rest" : "the jobs");
    document_add_paragraph(document, draft_remark(&draft));
}

static void add_key_figures(const Figures *figures, Document *document)
{
    const Usage *sum = &figures->standings->sum;
    change_add_figures(figures, &figures->change, sum, document);
    Words people = words_count((int64_t)figures->member_count, "person", "people");
    document_add_figure(document, number_whole(sum->runs).text, sum->runs == 1 ? "run" : "runs",
                        words_of("by %s", people.text).text);

    const Usage *available = &figures->capacity.available, *used = &figures->capacity.used;
    Words cores = words_rough_percent(fraction_of(used->cpu, available->cpu));
    Words gpus = words_rough_percent(fraction_of(used->gpu, available->gpu));
    if (available->cpu > 0)
        document_add_figure(document, cores.text, "of cores allocated",
                            available->gpu > 0 ? words_of("%s of GPUs", gpus.text).text : "");
}

static void add_change(const Figures *figures, const Bill *bill, Document *document)
{
    g_auto(Draft) change = draft_new();
    change_explain(figures, &figures->change, figures->standings->sum.billing, &change);
    size_t explained = change.rest->len;
    change_explain_late(figures, bill_of_all(bill), "the labs' bills", change.rest);
    if (change.rest->len > explained)
        say(change.rest, "As usage, they count in their own month.");
    if (change.rest->len > 0)
        document_add_paragraph(document, draft_remark(&change));
    g_autoptr(GString) excuse = g_string_new(NULL);
    change_say_why_none(figures, excuse);
    if (excuse->len > 0)
        document_add_note(document, excuse->str);
}

Document *overview_document(const Figures *figures, const Bill *bill, const ReportScope *scope)
{
    g_autoptr(GPtrArray) labs = labs_by_usage(figures);
    Document *document = report_document_new(scope, "Cluster overview", "Usage and shares", NULL);
    add_verdict(figures, labs, document);
    report_add_cautions(scope, document);
    add_fallbacks(figures, document);
    add_key_figures(figures, document);
    add_change(figures, bill, document);
    overview_add_largest(figures, labs, document);
    document_add_chart(
        document, usage_daily_chart(scope->coverage, "Usage, day by day", figures->partitions));
    bool few_labs = labs->len <= FEW_LABS;
    if (few_labs)
        overview_name_outliers(figures, labs, document);
    if (figures->standings->sum.runs > 0)
        document_add_page_break(document);
    if (few_labs)
        overview_add_all_labs(figures, labs, document);
    overview_add_spread(figures, labs, document);
    if (!few_labs)
        overview_add_outliers(figures, labs, document);
    overview_add_departments(figures, labs, document);
    overview_add_idle(figures, bill, document);
    overview_add_machine(figures, document);
    if (!few_labs)
        overview_add_all_labs(figures, labs, document);
    return document;
}
