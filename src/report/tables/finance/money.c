/* money.c - the columns that tables of money share. */
#include "report/tables/finance/money.h"

#include "fairbill/base/words.h"

#include <math.h>

static const struct {
    const char *name, *heading, *title;
} deductions[DEDUCTIONS] = {
    [LESS_SUSPENDED] = {"suspended", "Suspended", "Time spent suspended"},
    [LESS_NODE_FAILURE] = {"node_failure", "Node failure", "Runs ended by a node failure"},
    [LESS_QOS_DISCOUNT] = {"qos_discount", "QOS discount", "Discount for runs in a cheaper QOS"},
    [LESS_QOS_PREMIUM] = {"qos_premium", "QOS premium", "Premium for runs in a dearer QOS"},
    [LESS_OWN_NODES] = {"own_nodes", "Own nodes", "Use of the lab's own nodes"},
    [LESS_SUBSIDY] = {"subsidy", "Subsidy", "Subsidy"},
    [LESS_PREPAID] = {"prepaid", "Prepaid", "Covered by a prepaid award"},
    [LESS_CREDIT] = {"credit", "Credit", "Credits and refunds"},
};

const char *deduction_name(Deduction step)
{
    return deductions[step].name;
}

const char *deduction_title(Deduction step)
{
    return deductions[step].title;
}

void add_deduction_columns(Table *table, int decimals)
{
    for (Deduction step = 0; step < DEDUCTIONS; step++)
        if (step != LESS_SUBSIDY)
            table_add_column(table, (Column){deductions[step].name, deductions[step].heading,
                                             COLUMN_MONEY, decimals, .summed = true});
}

void add_deductions(Table *table, const Due *due)
{
    for (Deduction step = 0; step < DEDUCTIONS; step++) {
        if (step == LESS_SUBSIDY)
            continue;
        if (due)
            table_add_money(table, due->less[step]);
        else
            table_add_blank(table);
    }
}

void add_text_column(Table *table, const char *name, const char *title, bool muted)
{
    table_add_column(table, (Column){name, title, COLUMN_TEXT, .muted = muted});
}

void add_hours_column(Table *table, const char *title, Amount whole)
{
    table_add_column(table,
                     (Column){NULL, title, COLUMN_TIME, .decimals = words_hours_decimals(whole)});
}

void add_billing_column(Table *table)
{
    table_add_column(table, (Column){"billing", "Billing", COLUMN_TIME, 2, .summed = true});
}

void add_currency_column(Table *table, Column column, const char *currency, int decimals)
{
    g_autofree char *title = g_strjoin(", ", column.title, currency, NULL);
    column.title = title;
    column.type = COLUMN_MONEY;
    column.decimals = decimals;
    table_add_column(table, column);
}

void add_money_column(Table *table, const Bill *bill, const char *name, const char *title)
{
    add_currency_column(table, (Column){name, title, .summed = true}, bill->currency,
                        bill->decimals);
}

void add_due_columns(Table *table, const Bill *bill, Audience audience)
{
    if (!bill->currency)
        return;
    add_money_column(table, bill, "list", "List");
    if (audience == FOR_PEOPLE)
        add_money_column(table, bill, "deductions", "Deducted");
    else
        add_money_column(table, bill, "subsidy", "Subsidy");
    add_money_column(table, bill, "net", "Net");
}

void add_due(Table *table, const Bill *bill, Audience audience, const Due *due)
{
    if (!bill->currency)
        return;
    table_add_money(table, due->list);
    table_add_money(table, audience == FOR_PEOPLE ? due_deducted(due) : due->less[LESS_SUBSIDY]);
    table_add_money(table, due->net);
}

void add_price_column(Table *table, const Bill *bill, const BillLine *lines, size_t count)
{
    int decimals = bill->decimals;
    for (size_t i = 0; i < count; i++)
        if (lines[i].price != NO_PRICE)
            decimals = MAX(decimals, words_decimals((double)lines[i].price / MILLION));
    g_autofree char *title = g_strdup_printf("%s per billing hour", bill->currency);
    table_add_column(table, (Column){"price", title, COLUMN_NUMBER, .decimals = decimals});
}

void add_price(Table *table, int64_t price)
{
    table_add_number(table, price == NO_PRICE ? NAN : (double)price / MILLION);
}
