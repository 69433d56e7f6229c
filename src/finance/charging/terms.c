/* terms.c - the price, funds and subsidies of some use on a day, and the money that they make of
 * its billing hours. */
#include "finance/charging/terms.h"

#include <math.h>

/* In smallest units, on one line. Sums of millions of lines then still fit. */
static const Money MOST_MONEY = (Money)10 * MILLION * MILLION;

static void add_fund(GArray *funds, const char *name, int64_t millionths)
{
    for (unsigned i = 0; i < funds->len; i++) {
        FundPart *part = &g_array_index(funds, FundPart, i);
        if (g_str_equal(part->fund, name)) {
            part->millionths += millionths;
            return;
        }
    }
    FundPart part = {g_intern_string(name), millionths, 0, "", ""};
    if (millionths > 0)
        g_array_append_val(funds, part);
}

static int by_fund(const void *one, const void *other)
{
    return strcmp(((const FundPart *)one)->fund, ((const FundPart *)other)->fund);
}

GArray *lab_funds_on(const FinanceSettings *finance, const Lab *lab, Day day)
{
    GArray *funds = g_array_new(false, false, sizeof(FundPart));
    const GArray *rows = g_hash_table_lookup(finance->funding, lab->account);
    int64_t left = MILLION;
    for (unsigned i = 0; rows && i < rows->len; i++) {
        const Funding *row = &g_array_index(rows, Funding, i);
        if (period_holds(row->period, day)) {
            add_fund(funds, row->fund, row->millionths);
            left -= row->millionths;
        }
    }
    add_fund(funds, lab->fund, left);
    g_array_sort(funds, by_fund); /* so that the order of the file's rows moves no cent */
    return funds;
}

/* The largest subsidy applies. Under the early rules it was the lab's own, else its fund's, else
 * its department's, and lines did not name it. */
static int64_t subsidy_rank(const Subsidy *subsidy, bool early_rules)
{
    const Scope *scope = &subsidy->scope;
    if (!early_rules)
        return subsidy->millionths;
    return scope->lab ? 4 : scope->fund ? 3 : scope->department ? 2 : 1;
}

static void find_subsidy(const Site *site, const UseKind *use, Day day, FundPart *part)
{
    bool early_rules = site->pricing.early_rules;
    int64_t best = 1;
    for (unsigned i = 0; i < site->finance.subsidies->len; i++) {
        const Subsidy *subsidy = &g_array_index(site->finance.subsidies, Subsidy, i);
        int64_t rank = subsidy_rank(subsidy, early_rules);
        if (rank < best || !period_holds(subsidy->period, day) ||
            !scope_holds(&subsidy->scope, use, part->fund))
            continue;
        best = rank;
        part->subsidy = subsidy->millionths;
        part->subsidy_name = early_rules ? "" : subsidy->name;
        part->payer = subsidy->paid_by;
    }
}

Terms terms_on(const Site *site, const UseKind *use, Day day)
{
    Terms terms = {.price = finance_list_price(&site->finance, use, day),
                   .funds = lab_funds_on(&site->finance, use->lab, day)};
    GString *text = g_string_new(terms.price.name);
    g_string_append_printf(text, "\n%" G_GINT64_FORMAT, terms.price.millionths);
    for (unsigned i = 0; i < terms.funds->len; i++) {
        FundPart *part = &g_array_index(terms.funds, FundPart, i);
        if (terms.price.millionths != NO_PRICE)
            find_subsidy(site, use, day, part);
        g_string_append_printf(text, "\n%s\n%s\n%d %d", part->fund, part->subsidy_name,
                               (int)part->millionths, (int)part->subsidy);
    }
    terms.text = g_string_free(text, false);
    return terms;
}

static void add_keys_of_scope(Grouping *grouping, const Scope *scope)
{
    if (scope->partition)
        grouping_add(grouping, KEY_PARTITION);
    if (scope->qos)
        grouping_add(grouping, KEY_QOS);
}

Grouping terms_keys(const FinanceSettings *finance)
{
    Grouping keys = BY_LAB;
    for (unsigned i = 0; i < finance->special_prices->len; i++)
        add_keys_of_scope(&keys, &g_array_index(finance->special_prices, SpecialPrice, i).scope);
    for (unsigned i = 0; i < finance->subsidies->len; i++)
        add_keys_of_scope(&keys, &g_array_index(finance->subsidies, Subsidy, i).scope);
    return keys;
}

void terms_clear(Terms *terms)
{
    g_clear_pointer(&terms->funds, g_array_unref);
    g_clear_pointer(&terms->text, g_free);
}

Money money_between(Money whole, Amount from, Amount to, Amount total)
{
    if (whole == 0 || from == to)
        return 0;
    return llround((double)whole * fraction_of(to, total)) -
           llround((double)whole * fraction_of(from, total));
}

static Amount millionths_between(Amount whole, int64_t from, int64_t to)
{
    return amount_divide(whole * to, MILLION) - amount_divide(whole * from, MILLION);
}

/* The net and each deduction are split, and the list price follows, so that no fund pays a stray
 * cent for use that is free. */
GArray *due_split(const Due *due, const GArray *funds)
{
    GArray *parts = g_array_sized_new(false, false, sizeof(Due), funds->len);
    int64_t to = 0;
    for (unsigned i = 0; i < funds->len; i++) {
        int64_t from = to;
        to += g_array_index(funds, FundPart, i).millionths;
        Due part = {.billing = millionths_between(due->billing, from, to),
                    .net = (Money)millionths_between(due->net, from, to)};
        for (int step = 0; step < DEDUCTIONS; step++)
            part.less[step] = (Money)millionths_between(due->less[step], from, to);
        part.list = part.net + due_deducted(&part);
        g_array_append_val(parts, part);
    }
    return parts;
}

static bool price_billing(Amount billing, int64_t price, int decimals, Money *money, GError **error)
{
    Amount divisor = amount_hour_step(decimals) * MILLION;
    Amount product;
    if (__builtin_mul_overflow(billing, (Amount)price, &product) || product / divisor > MOST_MONEY)
        return fail(error, "a charge is above %s; check the price in fairbill.ini",
                    number_scaled(MOST_MONEY, decimals, true).text);
    *money = (Money)amount_divide(product, divisor);
    return true;
}

GArray *terms_charge(const Terms *terms, const Amount parts[BILLING_PARTS], int decimals,
                     GError **error)
{
    int64_t price = MAX(terms->price.millionths, 0);
    Due due = {0};
    for (int i = 0; i < BILLING_PARTS; i++)
        due.billing += parts[i];
    if (!price_billing(due.billing, price, decimals, &due.list, error))
        return NULL;
    due.net = due.list;
    Amount left = due.billing;
    for (int step = 0; step < RUN_DEDUCTIONS; step++) {
        Money before = due.net;
        left -= parts[step];
        if (!price_billing(left, price, decimals, &due.net, error))
            return NULL;
        due.less[step] = before - due.net;
    }
    GArray *dues = due_split(&due, terms->funds);
    for (unsigned i = 0; i < dues->len; i++) {
        Due *part = &g_array_index(dues, Due, i);
        int64_t subsidy = g_array_index(terms->funds, FundPart, i).subsidy;
        part->less[LESS_SUBSIDY] = (Money)millionths_between(part->net, 0, subsidy);
        part->net -= part->less[LESS_SUBSIDY];
    }
    return dues;
}
