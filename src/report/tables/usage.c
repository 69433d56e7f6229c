/* usage.c - totals as a table, under one policy or two. */
#include "fairbill/report/usage_table.h"

#include "report/tables/shift.h"

Table *keyed_table_new(const Grouping *grouping, const Column *figures, size_t count)
{
    Table *table = table_new(NULL, 0);
    for (size_t i = 0; i < grouping->count; i++) {
        GroupKey key = grouping->keys[i];
        table_add_column(table, (Column){key_name(key), key_title(key), .type = COLUMN_TEXT});
    }
    for (size_t i = 0; i < count; i++)
        table_add_column(table, figures[i]);
    return table;
}

const TotalsRow *keyed_table_add_keys(Table *table, const Totals *totals, size_t row)
{
    const TotalsRow *found = totals_row(totals, row);
    for (size_t i = 0; i < totals->grouping.count; i++)
        table_add_text(table, found->labels ? found->labels[i] : i == 0 ? "Total" : "");
    return found;
}

static const Column usage_columns[] = {
    {"runs", "Runs", .type = COLUMN_COUNT},
    {"cpu", "Core", .type = COLUMN_TIME, .decimals = 1},
    {"gpu", "GPU", .type = COLUMN_TIME, .decimals = 1},
    {"billing", "Billing", .type = COLUMN_TIME, .decimals = 1},
};

static void add_usage_row(Table *table, size_t row, const void *context)
{
    const Totals *totals = context;
    const Usage *sum = &totals->total->usage;
    const Usage *usage = &keyed_table_add_keys(table, totals, row)->usage;
    table_add_count(table, usage->runs);
    table_add_time(table, usage->cpu);
    table_add_time(table, usage->gpu);
    table_add_time(table, usage->billing);
    table_add_number(table, sum->billing ? 100 * (double)usage->billing / (double)sum->billing : 0);
}

Table *usage_table(Totals *totals)
{
    Table *table = keyed_table_new(&totals->grouping, usage_columns, G_N_ELEMENTS(usage_columns));
    table_add_column(table, (Column){"usage_percent", totals->filtered ? "Of these" : "Of all",
                                     .type = COLUMN_PERCENT, .decimals = 1});
    table_make_rows_with(table, (RowMaker){totals->count, add_usage_row, totals_ref(totals),
                                           (GDestroyNotify)totals_free});
    return table;
}

static unsigned shown_of(const Comparison *comparison)
{
    unsigned shown =
        SHOW_BILLING | SHOW_USAGE | (comparison_rows_have_money(comparison) ? SHOW_MONEY : 0);
    if (!comparison->rows_have_shares)
        return shown;
    return shown | SHOW_RATIOS | SHOW_EFFECTS |
           (comparison->rows->grouping.count == 1 ? SHOW_SHARES : 0);
}

static void add_compared_row(Table *table, size_t row, const void *context)
{
    const Comparison *comparison = context;
    Shift shift = comparison_row(comparison, keyed_table_add_keys(table, comparison->rows, row));
    shift_table_add_cells(table, shown_of(comparison), &shift);
}

Table *compared_table(const Comparison *comparison)
{
    Table *table = keyed_table_new(&comparison->rows->grouping, NULL, 0);
    shift_table_add_columns(table, comparison, shown_of(comparison), 0);
    table_make_rows_with(table,
                         (RowMaker){comparison->rows->count, add_compared_row, comparison, NULL});
    return table;
}
