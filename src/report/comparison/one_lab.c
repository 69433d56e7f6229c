/* one_lab.c - what a change of policy does to one lab, for its statement. */
#include "report/comparison/parts.h"
#include "report/tables/finance/money.h"

#include <math.h>

static bool has_ratios(const Shift *shift)
{
    return isfinite(shift->ratio[OLD]) && isfinite(shift->ratio[NEW]);
}

/* Far under its share, a lab's ratio can double and still be printed the same. */
static bool seems_to_hold(const Shift *shift)
{
    return shift_outcome(shift) == SHIFT_HOLDS ||
           (has_ratios(shift) && strcmp(hundredths_text(shift->ratio[OLD]).text,
                                        hundredths_text(shift->ratio[NEW]).text) == 0);
}

static void say_charges(const Comparison *comparison, const Shift *shift, GString *text)
{
    if (paid_more(shift) != 0)
        say(text, "The same jobs cost %s: %s in place of %s.",
            paid_more(shift) > 0 ? "more" : "less",
            words_money(shift->net[NEW], comparison->currency, comparison->decimals).text,
            words_money(shift->net[OLD], comparison->currency, comparison->decimals).text);
}

static void say_standing(const Shift *shift, GString *text)
{
    bool second = paid_more(shift) != 0;
    const char *jobs = second ? "They" : "The same jobs";
    if (seems_to_hold(shift))
        say(text, second ? "Otherwise, the change leaves your lab about where it was."
                         : "The change leaves your lab about where it was.");
    else if (has_ratios(shift))
        say(text, "%s go from %s to %s times your share.", jobs,
            hundredths_text(shift->ratio[OLD]).text, hundredths_text(shift->ratio[NEW]).text);
    else
        say(text, "%s go from %s to %s of all usage.", jobs,
            words_percent(shift->fraction[OLD]).text, words_percent(shift->fraction[NEW]).text);
}

static void explain_standing(const Comparison *comparison, const Shift *shift, GString *text)
{
    if (comparison->shares_move && fabs(shift->price_effect) + fabs(shift->share_effect) >= 0.01)
        say(text, "New weights %s %s×, and new shares %s %s×.",
            shift->price_effect < 0 ? "take off" : "add",
            number_grouped(fabs(shift->price_effect), 2).text,
            shift->share_effect < 0 ? "take off" : "add",
            number_grouped(fabs(shift->share_effect), 2).text);
    say(text,
        comparison->granted[NEW] > 0
            ? "Here your share is the hours that you are granted."
            : "What counts against a share is your part of all usage, not the number of hours.");
}

static Table *sides_table(const Comparison *comparison, const LabShift *lab)
{
    const Shift *shift = &lab->shift;
    int decimals = words_hours_decimals(MAX(shift->billing[OLD], shift->billing[NEW]));
    const Column columns[] = {
        {"side", "", .type = COLUMN_TEXT},
        {"policy", "Policy", .type = COLUMN_TEXT, .muted = true},
        {"cpu_jobs", "CPU job billing", .type = COLUMN_TIME, .decimals = decimals},
        {"gpu_jobs", "GPU job billing", .type = COLUMN_TIME, .decimals = decimals},
        {"usage_percent", "Of all usage", .type = COLUMN_PERCENT, .decimals = 2},
        {"share_percent", "Share", .type = COLUMN_PERCENT, .decimals = 2},
        {"ratio", "Ratio", .type = COLUMN_RATIO, .decimals = 2},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns) - (comparison->has_shares ? 0 : 2));
    if (comparison->currency)
        add_currency_column(table, (Column){"net", .title = "Charge"}, comparison->currency,
                            comparison->decimals);
    for (int side = OLD; side < SIDES; side++) {
        table_add_text(table, side == OLD ? "Old" : "New");
        table_add_text(table, comparison->names[side]);
        table_add_time(table, lab->work[WORK_CPU][side]);
        table_add_time(table, lab->work[WORK_GPU][side]);
        table_add_number(table, 100 * shift->fraction[side]);
        if (comparison->has_shares) {
            table_add_number(table, 100 * shift->share[side]);
            table_add_number(table, shift->ratio[side]);
        }
        if (comparison->currency)
            table_add_money(table, shift->net[side]);
    }
    return table;
}

void comparison_add_to_statement(const Comparison *comparison, const char *account,
                                 Document *document)
{
    const LabShift *lab = comparison_lab(comparison, account);
    if (!lab || !lab_is_active(lab))
        return;
    g_auto(Draft) draft = draft_new();
    if (!comparison_write_illustration(comparison, &draft)) {
        say_charges(comparison, &lab->shift, draft.lead);
        say_standing(&lab->shift, draft.lead);
        explain_standing(comparison, &lab->shift, draft.rest);
    }
    document_add_table(document, "Old and new billing", sides_table(comparison, lab));
    document_add_paragraph(document, draft_remark(&draft));
}
