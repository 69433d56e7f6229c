/* value_notes.c - what a reader needs to know of the contributors' figures. */
#include "fairbill/report/value_tables.h"

#include "fairbill/base/words.h"
#include "fairbill/finance/payback.h"

static void say_to_date(GString *note, const ContributionValue *value)
{
    if (value->since == value->period.first) {
        g_string_append(
            note,
            "\nNo complete earlier month is on record, so these are also the figures to date.");
        return;
    }
    g_string_append_printf(note, "\nTo date is from %s", day_words(value->since).text);
    if (value->months_left_out > 0)
        g_string_append_printf(
            note, ", without %s incomplete or not priced",
            words_count(value->months_left_out, "month that is", "months that are").text);
    g_string_append_c(note, '.');
}

static void say_shares(GString *note, const ContributionValue *value)
{
    g_string_printf(
        note,
        "Purchased share is count × weight, pro-rated by day. The base share is %s.\n"
        "The part of the cluster is an average over the days with records, or all if none has.",
        words_number(value->base_share).text);
    if (value->source != SHARES_CONTRIBUTIONS)
        g_string_append(note, "\nStatements take their shares from elsewhere, so these are what "
                              "the ledger would give.");
}

static void say_nodes(GString *note, const ContributionValue *value)
{
    g_string_assign(note, "Core hours or GPU hours of the nodes that the ledger names. Idle "
                          "includes time that they were down.");
    if (value->node_days < period_days(value->period))
        g_string_append_printf(note,
                               "\nThis counts %d of %s. A day needs records that name each job's "
                               "nodes, and nodes in the ledger.",
                               value->node_days,
                               words_count(period_days(value->period), "day", "days").text);
}

char *value_view_note(const ContributionValue *value, ValueView view)
{
    GString *note = g_string_new(NULL);
    if (view == VIEW_SHARES)
        say_shares(note, value);
    else if (view == VIEW_USE)
        g_string_assign(note, "Entitled is a share of the cluster × all billing hours. Taken is "
                              "use beyond that; below 0, given.\nThe share is the one that the "
                              "ledger gives, which may not be the one in statements.");
    else if (view == VIEW_COST)
        g_string_printf(note,
                        "A cost is written off evenly over its days of service, or over %d years "
                        "if they have no end.\nDays with no records are left out. Delivered is the "
                        "part of the lab's billing hours that goes\nwith the share bought.",
                        WRITE_OFF_YEARS);
    else if (view == VIEW_WEIGHTS)
        g_string_printf(note,
                        "Share for each 1,000 spent on hardware in service. Old is the policy "
                        "'%s', and new is '%s'.",
                        value->old_policy, value->new_policy);
    else if (view == VIEW_NODES)
        say_nodes(note, value);
    else
        g_string_printf(note, "Hardware in service on %s whose service ends within a year.",
                        day_words(value->period.last).text);
    if (value->parts & VALUE_TO_DATE)
        say_to_date(note, value);
    return g_string_free(note, false);
}
