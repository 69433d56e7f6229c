/* value.c - the finance report's part on whether contributors got their money's worth.
 *
 * It gives one measure. Where hardware saves its buyer charges, that is the saving against the
 * cost. Where it earns only a share, it is the cost of each billing hour that the share brought. */
#include "report/finance/parts.h"

#include "fairbill/report/payback.h"
#include "fairbill/report/value_tables.h"
#include "report/draft.h"

static Words money_words(const Payback *payback, Money money)
{
    return words_money(money, payback->currency, payback->decimals);
}

static void say_savings(const Payback *payback, Draft *draft)
{
    Money cost = 0, saved = 0;
    unsigned judged = 0, repaid = 0;
    for (unsigned i = 0; i < payback->contributors->len; i++) {
        const Contributor *lab = &g_array_index(payback->contributors, Contributor, i);
        if (!lab->has_cost)
            continue;
        judged++;
        repaid += lab->saved >= lab->cost;
        cost += lab->cost;
        saved += lab->saved;
    }
    if (cost == 0)
        return;
    say(draft->lead, "Contributors got back %s of what their hardware cost.",
        words_rough_percent(fraction_of(saved, cost)).text);
    say(draft->rest, "Its cost for this period is %s, and it saved them %s in charges.",
        money_words(payback, cost).text, money_words(payback, saved).text);
    if (judged > 1)
        say(draft->rest, "%s of the %u saved as much as the cost.",
            repaid ? number_whole(repaid).text : "None", judged);
    if (judged < payback->contributors->len)
        say(draft->rest, "This leaves out %s, for a purchase with no cost in the ledger.",
            words_count(payback->contributors->len - judged, "lab", "labs").text);
}

static void say_cost_of_an_hour(const FinanceFigures *figures, Draft *draft)
{
    const ContributionValue *value = figures->value;
    ShareHours sum = {0};
    for (const LabWorth *lab = value->labs; lab < value->labs + value->lab_count; lab++) {
        sum.delivered += lab->worth.in_period.delivered;
        sum.written_off += lab->worth.in_period.written_off;
    }
    if (sum.written_off == 0)
        return;
    if (sum.delivered > 0)
        say(draft->lead, "Contributors paid %s for each billing hour that they got.",
            price_words(figures, value_whole_units(value, sum.written_off) / sum.delivered).text);
    else
        say(draft->lead, "Contributors used none of what they paid for.");
    say(draft->rest, "Their hardware's cost for this period is %s. It earns them a share%s.",
        money_words(figures->payback, sum.written_off).text,
        figures->bill->currency ? ", but takes nothing off their charges" : "");
}

/* Where there is no measure to give. */
static void say_what_is_missing(const FinanceFigures *figures, Draft *draft)
{
    if (figures->payback->contributors->len == 0) {
        say(draft->lead, "No contributed hardware was in service.");
        return;
    }
    say(draft->lead, "Contributions are not valued.");
    if (figures->coverage->missing_days == period_days(figures->period))
        say(draft->rest, "No usage is recorded to set against them.");
    else if (!figures->value && !figures->payback->saves_charges)
        say(draft->rest,
            "The policy '%s' gives no weight to some of this hardware; 'fairbill "
            "contributions' says which.",
            policy_name(figures->policy));
    else
        say(draft->rest, "The ledger has no cost to set against this period's use.");
}

static void say_verdict(const FinanceFigures *figures, Draft *draft)
{
    if (figures->payback->saves_charges)
        say_savings(figures->payback, draft);
    else if (figures->value)
        say_cost_of_an_hour(figures, draft);
    if (draft->lead->len == 0)
        say_what_is_missing(figures, draft);
}

void finance_summarise_value(const Finance *finance)
{
    g_auto(Draft) draft = draft_new();
    say_verdict(finance->figures, &draft);
    document_add_paragraph(finance->report->document,
                           (Remark){draft.lead->str, "The details follow the charges."});
}

static void add_measure(const Finance *finance)
{
    const FinanceFigures *figures = finance->figures;
    Document *document = finance->report->document;
    if (figures->payback->saves_charges) {
        g_autofree char *note = payback_note(figures->payback);
        finance_show(finance, "Money's worth",
                     finance_keep(finance, "Worth", payback_table(figures->payback)), "");
        document_add_note(document, g_strdelimit(note, "\n", ' '));
    } else if (figures->value) {
        g_autofree char *note = value_view_note(figures->value, VIEW_COST);
        Table *table = value_table(figures->value, VIEW_COST, ROWS_LAB, figures->payback->currency);
        if (finance_show(finance, "Money's worth", finance_keep(finance, "Cost by lab", table), ""))
            document_add_note(document, g_strdelimit(note, "\n", ' '));
    }
}

static void say_expiring(const FinanceFigures *figures, GString *text)
{
    int count = 0;
    Day first = DAY_LATEST;
    for (size_t i = 0; i < figures->ledger->count; i++) {
        const Purchase *purchase = &figures->ledger->purchases[i];
        if (purchase_expires_soon(purchase, figures->period.last)) {
            count++;
            first = MIN(first, purchase->service.last);
        }
    }
    if (count > 0)
        say(text, "%s service within a year, %son %s.",
            words_count(count, "purchase leaves", "purchases leave").text,
            count > 1 ? "the first " : "", day_words(first).text);
}

static void add_ledger(const Finance *finance)
{
    enum { MOST_PRINTED = 40 };
    const FinanceFigures *figures = finance->figures;
    const char *currency = figures->payback->currency;
    const Table *table = finance_keep(
        finance, "Ledger",
        figures->value ? value_table(figures->value, VIEW_SHARES, ROWS_PURCHASE, currency)
                       : ledger_table(figures->ledger, currency));
    if (figures->value)
        finance_keep(finance, "Shares",
                     value_table(figures->value, VIEW_SHARES, ROWS_LAB, currency));
    g_autoptr(GString) text = g_string_new(NULL);
    say_expiring(figures, text);
    if (figures->ledger->count > MOST_PRINTED)
        say(text, "The ledger's %s are attached as ledger.csv.",
            words_count((int64_t)figures->ledger->count, "purchase", "purchases").text);
    else
        finance_show(finance, "The ledger", table, figures->value ? "" : "purchased_share");
    document_add_paragraph(finance->report->document, (Remark){NULL, text->str});
}

void finance_add_value(const Finance *finance)
{
    g_auto(Draft) draft = draft_new();
    say_verdict(finance->figures, &draft);
    document_add_verdict(finance->report->document, draft.lead->str, draft.rest->str);
    add_measure(finance);
    if (finance->figures->value)
        finance_add_share_gaps(finance);
    add_ledger(finance);
}
