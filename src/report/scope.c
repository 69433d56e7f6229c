/* scope.c - what every report says of itself: whose it is, for when, and how far it holds. */
#include "fairbill/report/scope.h"

#include "fairbill/policy/policy.h"
#include "report/draft.h"

static const char *badge_of(const ReportScope *scope)
{
    bool provisional = scope->coverage->missing_days > 0;
    if (scope->what_if)
        return provisional ? "Provisional what-if" : "What-if";
    return provisional ? "Provisional" : NULL;
}

Words report_unit_sentence(const ReportScope *scope)
{
    const PricingSettings *pricing = &scope->site->pricing;
    if (pricing->core_weight > 0 && pricing->core_weight != 1)
        return words_of("One standard CPU core for one hour is %s billing hours.",
                        words_number(pricing->core_weight).text);
    if (pricing->core_weight == 1 || pricing_counts_in_cores(pricing, scope->coverage->period.last))
        return (Words){"One billing hour is one standard CPU core for one hour."};
    return (Words){"Billing hours are each run's rate times the hours that it ran."};
}

Document *report_document_new(const ReportScope *scope, const char *kind, const char *title,
                              const char *subtitle)
{
    Period period = scope->coverage->period;
    DateText when = period_words(period);
    g_autoptr(GString) footer = g_string_new(report_unit_sentence(scope).text);
    if (scope->policy)
        g_string_append_printf(footer, " Policy: %s.", scope->policy);
    return document_new(&(Masthead){.centre = scope->site->name,
                                    .kind = kind,
                                    .title = title,
                                    .subtitle = subtitle,
                                    .period = when.text,
                                    .badge = badge_of(scope),
                                    .footer = footer->str,
                                    .date = period.last});
}

static char *missing_days(const Coverage *coverage)
{
    enum { MOST_GAPS_NAMED = 3 };
    g_autoptr(GArray) gaps = coverage_gaps(coverage);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < gaps->len; i++)
        g_ptr_array_add(names, g_strdup(period_words(g_array_index(gaps, Period, i)).text));
    return words_list((const char *const *)names->pdata, names->len, MOST_GAPS_NAMED);
}

/* For readers who have never heard of a dump. */
static void write_cautions(const Coverage *coverage, GString *text)
{
    if (coverage->missing_days > 0) {
        g_autofree char *days = missing_days(coverage);
        say(text, "Records are missing for %s, so these figures may change.", days);
    }
    if (coverage->days_lacking_requeues > 0)
        say(text, "The records seem to lack the earlier runs of requeued jobs, so usage may be "
                  "understated.");
    if (coverage->runaways > 0)
        say(text, "%s left out: Slurm shows %s still running, far past the time limit.",
            words_count(coverage->runaways, "runaway job is", "runaway jobs are").text,
            coverage->runaways == 1 ? "it" : "them");
}

/* What a closed month issued is never drawn again, so whatever is drawn of it is from today. */
static void add_closing(const ReportScope *scope, Document *document)
{
    g_auto(Draft) draft = draft_new();
    const char *which =
        period_is_month(scope->coverage->period) ? "The month" : "Part or all of this period";
    say(draft.lead, "%s is closed.", which);
    say(draft.rest,
        "Usage here follows today's records and settings, and can differ from what was issued.");
    document_add_paragraph(document, draft_remark(&draft));
}

void report_add_cautions(const ReportScope *scope, Document *document)
{
    bool closed = scope->coverage->any_closed;
    if (scope->what_if)
        document_add_paragraph(
            document,
            (Remark){
                "This is a what-if.",
                closed ? "What was issued under another policy stands. Late jobs count here."
                       : "The period is billed under another policy, so nothing here is charged."});
    else if (closed && !scope->tells_of_closing)
        add_closing(scope, document);
    g_autoptr(GString) text = g_string_new(NULL);
    write_cautions(scope->coverage, text);
    const char *lead = scope->coverage->missing_days ? "Provisional." : "Please note.";
    if (text->len > 0)
        document_add_paragraph(document, (Remark){lead, text->str});
}

const char *report_contact(const Site *site)
{
    return site->contact && *site->contact ? site->contact : site->mail.reply_to;
}

Words report_short_name(const char *name, long most_characters, bool was_cut)
{
    const char *end;
    bool cut = !g_utf8_validate(name, -1, &end) || was_cut;
    if (g_utf8_strlen(name, end - name) > most_characters) {
        end = g_utf8_offset_to_pointer(name, most_characters - 1);
        cut = true;
    }
    return words_of("%.*s%s", (int)(end - name), name, cut ? "…" : "");
}
