/* payback.c - each contributor's cost against the charges that it saved, as a table. */
#include "fairbill/report/payback.h"

#include "fairbill/base/words.h"
#include "report/tables/finance/money.h"

#include <math.h>

static void add_money_if(Table *table, bool known, Money money)
{
    if (known)
        table_add_money(table, money);
    else
        table_add_blank(table);
}

static void add_row(Table *table, const Payback *payback, const Contributor *lab)
{
    bool judged = lab->has_cost && payback->saves_charges;
    table_add_text(table, lab->account);
    add_money_if(table, lab->has_cost, lab->cost);
    add_money_if(table, payback->saves_charges, lab->saved);
    add_money_if(table, judged, lab->saved - lab->cost);
    table_add_number(table,
                     judged && lab->cost > 0 ? 100 * fraction_of(lab->saved, lab->cost) : NAN);
}

Table *payback_table(const Payback *payback)
{
    Table *table = table_new(&(Column){"lab", "Lab", .type = COLUMN_TEXT}, 1);
    static const Column sums[] = {{"written_off", .title = "Hardware cost"},
                                  {"saved", .title = "Charges saved"},
                                  {"balance", "Balance", .sign = true}};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        add_currency_column(table, sums[i], payback->currency, payback->decimals);
    table_add_column(table, (Column){"returned_percent", "Got back", .type = COLUMN_PERCENT});
    Contributor total = {"Total", .has_cost = true};
    for (unsigned i = 0; i < payback->contributors->len; i++) {
        const Contributor *lab = &g_array_index(payback->contributors, Contributor, i);
        add_row(table, payback, lab);
        total.has_cost &= lab->has_cost;
        total.cost += lab->cost;
        total.saved += lab->saved;
    }
    if (payback->contributors->len > 1) {
        table_begin_total(table);
        add_row(table, payback, &total);
    }
    return table;
}

char *payback_note(const Payback *payback)
{
    GString *note = g_string_new(NULL);
    g_string_printf(
        note,
        "A purchase's cost is spread evenly over its days of service, or over %d years "
        "if they have no end.\nDays with no records are left out.\n%s",
        WRITE_OFF_YEARS,
        payback->saves_charges
            ? "Charges saved are the deduction for the lab's own nodes on its bill. The "
              "priority that its share brings is not counted."
            : "Hardware saves no charges here, which needs a price, nodes in the ledger "
              "and no charge_own_nodes.");
    if (payback->saves_charges && payback->without_nodes > 0)
        g_string_append_printf(
            note, "\n%s no nodes in the ledger, so nothing is saved there.",
            words_count(payback->without_nodes, "purchase has", "purchases have").text);
    return g_string_free(note, false);
}
