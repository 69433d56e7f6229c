/* notes.c - the small print that ends a statement: how to read its first page. */
#include "report/change.h"
#include "report/statement/parts.h"

static void explain_share(const Statement *statement, GString *text)
{
    const LabStanding *standing = statement->lab->standing;
    if (standing->granted > 0)
        say(text, "Hours are granted by the month, and spread evenly over its days.");
    else if (standing->ratio > 0)
        say(text, "The daily chart gives your share of an average day.");
}

static void explain_score(const Statement *statement, GString *text)
{
    const Scores *scores = statement->figures->scores;
    if (!lab_has_score(statement->lab) || scores->weight_fairshare == 0 ||
        statement->lab->standing->left_out)
        return;
    say(text,
        "The fairshare score, from 0 up to 1 at best, is an estimate for %s by Slurm's own weights "
        "and shares and its %s method",
        words_day(scores->as_of).text, scores->algorithm);
    if (scores->half_life > 0)
        g_string_append_printf(text, ", in which usage fades by half in %s",
                               words_duration(scores->half_life).text);
    if (scores->assumed)
        g_string_append(text, " (Slurm's defaults, which this cluster may not keep)");
    g_string_append(text, "; sshare shows the live one.");
    if (scores->lacks_past)
        say(text, "Some usage that would still count is not in the estimate.");
}

static void explain_savings(const Statement *statement, const Advice *advice, GString *text)
{
    const FlatUse *flat = &statement->lab->flat;
    if (advice->of_flat_rates && flat->preempted.runs > 0 && !flat->ordinary_unknown)
        say(text, "Savings at a flat rate count preempted runs as lost; a job that resumes from a "
                  "checkpoint saves more.");
}

static void explain_waits(const Statement *statement, GString *text)
{
    if (statement->lab->waits.runs > 0)
        say(text, "Waits run from submission to start, holds included, and are never billed.");
}

static void explain_adjustments(const Statement *statement, GString *text)
{
    if (statement_due(statement).adjustments.billing != 0)
        say(text, "An adjustment is for jobs that were recorded or corrected after their month was "
                  "closed, at that month's price. As usage, they count in that month.");
}

void notes_add(const Statement *statement, const Advice *advice, Document *document)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (statement->lab->standing->usage.runs == 0)
        return;
    explain_share(statement, text);
    explain_score(statement, text);
    explain_waits(statement, text);
    explain_savings(statement, advice, text);
    explain_adjustments(statement, text);
    change_say_why_none(statement->figures, text);
    say(text, "Policy: %s.", statement->scope->policy);
    g_string_prepend(text, "Notes. ");
    document_add_note(document, text->str);
}
