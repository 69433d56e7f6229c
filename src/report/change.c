/* change.c - the change in billing since the period before, in words. */
#include "report/change.h"

#include "fairbill/finance/price.h"

enum { PART_WORK, PART_HARDWARE, PART_PRICES, PART_COUNT };

static const struct {
    const char *up, *down;
} causes[PART_COUNT] = {
    {"more work", "less work"},
    {"dearer hardware", "cheaper hardware"},
    {"higher weights", "lower weights"},
};

/* Each is a whole number of the last digit shown, and they still add up. */
typedef struct {
    int decimals;
    Amount step, before, parts[PART_COUNT], now;
} Rounded;

static Rounded round_change(const BillingChange *change, Amount billing)
{
    const Amount parts[PART_COUNT] = {change->work, change->hardware, change->prices};
    int decimals = words_hours_decimals(billing);
    Rounded rounded = {.decimals = decimals, .step = amount_hour_step(decimals)};
    rounded.before = amount_divide(change->before.billing, rounded.step);
    rounded.now = amount_divide(billing, rounded.step);
    Amount left = rounded.now - rounded.before;
    int largest = PART_WORK;
    for (int part = 0; part < PART_COUNT; part++) {
        rounded.parts[part] = amount_divide(parts[part], rounded.step);
        left -= rounded.parts[part];
        if (ABS(parts[part]) > ABS(parts[largest]))
            largest = part;
    }
    rounded.parts[largest] += left;
    return rounded;
}

static const char *name_before(const Figures *figures)
{
    return period_is_month(figures->before) ? month_name(day_to_date(figures->before.first).month)
                                            : "the period before";
}

static bool prices_matter(const BillingChange *change)
{
    return change->before.billing > 0 && 200 * ABS(change->prices) >= change->before.billing;
}

/* "up 12% on September", or "up 4% at old weights" where they changed. */
static Words change_in_brief(const Figures *figures, const BillingChange *change, Amount billing)
{
    double before = (double)change->before.billing;
    if (figures->compared != COMPARED || (billing == 0 && before == 0))
        return (Words){""};
    if (prices_matter(change) && billing > 0 && billing > change->prices)
        return words_of("%s at old weights",
                        words_change((double)(billing - change->prices), before).text);
    Words words = words_change((double)billing, before);
    bool moved = g_str_has_prefix(words.text, "up") || g_str_has_prefix(words.text, "down");
    return moved && before > 0 && period_is_month(figures->before)
               ? words_of("%s on %s", words.text, name_before(figures))
               : words;
}

static Words change_of(const Figures *figures, Amount now, Amount before)
{
    bool worth_saying = figures->compared == COMPARED && (now != 0 || before != 0);
    return worth_saying ? words_change((double)now, (double)before) : (Words){""};
}

void change_add_figures(const Figures *figures, const BillingChange *change, const Usage *usage,
                        Document *document)
{
    document_add_figure(document, words_hours(usage->billing).text, "billing hours",
                        change_in_brief(figures, change, usage->billing).text);
    if (figures->standings->sum.gpu > 0) /* else Slurm may not even track them */
        document_add_figure(document, words_hours(usage->gpu).text, "GPU hours",
                            change_of(figures, usage->gpu, change->before.gpu).text);
    document_add_figure(document, words_hours(usage->cpu).text, "core hours",
                        change_of(figures, usage->cpu, change->before.cpu).text);
}

/* "More work added 900 and dearer hardware added 300, at the same weights." */
static void explain_parts(const Rounded *rounded, GString *text)
{
    Words clauses[PART_COUNT];
    const char *items[PART_COUNT];
    size_t count = 0;
    for (int part = 0; part < PART_COUNT; part++) {
        Amount steps = rounded->parts[part];
        if (steps == 0)
            continue;
        clauses[count] = words_of("%s %s %s", steps > 0 ? causes[part].up : causes[part].down,
                                  steps > 0 ? "added" : "took off",
                                  number_scaled(ABS(steps), rounded->decimals, true).text);
        items[count] = clauses[count].text;
        count++;
    }
    g_autofree char *list = count ? words_list(items, count, count) : g_strdup("the same work");
    list[0] = g_ascii_toupper(list[0]);
    say(text, "%s%s.", list, rounded->parts[PART_PRICES] == 0 ? ", at the same weights" : "");
}

static Words hours_before(const Rounded *rounded)
{
    if (rounded->before == 0)
        return words_of("almost nothing");
    return words_of("%s billing hour%s",
                    number_scaled(rounded->before, rounded->decimals, true).text,
                    rounded->before == 1 && rounded->decimals == 0 ? "" : "s");
}

static void explain_price(const Figures *figures, GString *text)
{
    const FinanceSettings *finance = &figures->site->finance;
    int64_t before = finance_price_on(finance, figures->before.last);
    int64_t now = finance_price_on(finance, figures->period.last);
    if (before != now && before != NO_PRICE)
        say(text, "The standard price of a billing hour went from %s %s to %s.", finance->currency,
            words_number((double)before / MILLION).text, words_number((double)now / MILLION).text);
}

void change_explain(const Figures *figures, const BillingChange *change, Amount billing,
                    Draft *draft)
{
    Amount before = change->before.billing;
    if (figures->compared != COMPARED || before == 0)
        return;
    if (billing == 0) {
        say(draft->rest, "In %s, the total was %s.", name_before(figures),
            words_billing_hours(before).text);
        return;
    }
    bool mostly_prices = ABS(change->prices) > ABS(change->work + change->hardware) &&
                         (change->prices > 0) == (billing > before) &&
                         200 * ABS(billing - before) >= before;
    Rounded rounded = round_change(change, billing);
    say(draft->lead, "%s %s in %s%s.",
        rounded.now == rounded.before          ? "Level with"
        : 200 * ABS(billing - before) < before ? "About level with" /* as the key figure says */
        : rounded.now > rounded.before         ? "Up from"
                                               : "Down from",
        hours_before(&rounded).text, name_before(figures),
        mostly_prices ? ", mostly through new weights" : "");
    explain_parts(&rounded, draft->rest);
    explain_price(figures, draft->rest);
}

void change_explain_late(const Figures *figures, LabBill due, const char *bill, GString *text)
{
    /* A quarter's usage already holds the adjustments for its own months. */
    Amount late = 0;
    for (size_t i = 0; i < due.count; i++)
        if (due.lines[i].kind == LINE_ADJUSTMENT &&
            (period_is_month(figures->period) || !periods_meet(due.lines[i].days, figures->period)))
            late += due.lines[i].due.billing;
    if (late > 0)
        say(text, "Jobs recorded late for closed months add %s to %s.",
            words_billing_hours(late).text, bill);
    else if (late < 0)
        say(text, "Corrections to closed months take %s off %s.", words_billing_hours(-late).text,
            bill);
}

void change_say_why_none(const Figures *figures, GString *text)
{
    static const char *const reasons[] = {
        [NOT_COMPARED_INCOMPLETE] = "this period has missing days",
        [NOT_COMPARED_UNCOVERED] = "the records do not cover all of it",
        [NOT_COMPARED_UNPRICED] = "this policy cannot price all of it",
    };
    if (figures->compared != COMPARED)
        say(text, "There is no comparison with %s, since %s.", name_before(figures),
            reasons[figures->compared]);
}
