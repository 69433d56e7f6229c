/* shift.c - old-against-new figures as columns, alike in every table that shows them. */
#include "report/tables/shift.h"
#include "report/tables/finance/money.h"

#include <math.h>

/* A pair for each group, in the order of their bits. */
static const Column COLUMNS[][SIDES] = {
    {{"old_billing", "Old billing", .type = COLUMN_TIME},
     {"new_billing", "New billing", .type = COLUMN_TIME}},
    {{"old_usage_percent", "Old usage", .type = COLUMN_PERCENT, .decimals = 2},
     {"new_usage_percent", "New usage", .type = COLUMN_PERCENT, .decimals = 2}},
    {{"old_share_percent", "Old share", .type = COLUMN_PERCENT, .decimals = 2},
     {"new_share_percent", "New share", .type = COLUMN_PERCENT, .decimals = 2}},
    {{"old_ratio", "Old ratio", .type = COLUMN_RATIO, .decimals = 2},
     {"new_ratio", "New ratio", .type = COLUMN_RATIO, .decimals = 2}},
    {{"price_effect", "By weights", .type = COLUMN_NUMBER, .decimals = 2, .sign = true},
     {"share_effect", "By shares", .type = COLUMN_NUMBER, .decimals = 2, .sign = true}},
    {{"old_net", "Old charge", .type = COLUMN_MONEY},
     {"new_net", "New charge", .type = COLUMN_MONEY}},
};

void shift_table_add_columns(Table *table, const Comparison *comparison, unsigned shown,
                             int decimals)
{
    for (size_t group = 0; group < G_N_ELEMENTS(COLUMNS); group++)
        for (int side = OLD; side < SIDES && (shown & 1U << group); side++) {
            Column column = COLUMNS[group][side];
            if (column.type == COLUMN_TIME)
                column.decimals = decimals;
            if (column.type == COLUMN_MONEY)
                add_currency_column(table, column, comparison->currency, comparison->decimals);
            else
                table_add_column(table, column);
        }
}

static void add_pair(Table *table, double scale, const double figures[SIDES])
{
    table_add_number(table, scale * figures[OLD]);
    table_add_number(table, scale * figures[NEW]);
}

void shift_table_add_cells(Table *table, unsigned shown, const Shift *shift)
{
    if (shown & SHOW_BILLING) {
        table_add_time(table, shift->billing[OLD]);
        table_add_time(table, shift->billing[NEW]);
    }
    if (shown & SHOW_USAGE)
        add_pair(table, 100, shift->fraction);
    if (shown & SHOW_SHARES)
        add_pair(table, 100, shift->share);
    if (shown & SHOW_RATIOS)
        add_pair(table, 1, shift->ratio);
    if (shown & SHOW_EFFECTS)
        add_pair(table, 1, (const double[]){shift->price_effect, shift->share_effect});
    for (int side = OLD; side < SIDES && (shown & SHOW_MONEY); side++)
        table_add_money(table, shift->net[side]);
}

Shift shift_unshared(const Amount billing[SIDES], const Amount all[SIDES])
{
    return shift_of(billing, all, NULL, (const double[]){NAN, NAN});
}
