/* efficiency.c - measured use and idle billing as a table. */
#include "fairbill/report/efficiency_table.h"

#include "fairbill/report/usage_table.h"

static const Column columns[] = {
    {"runs", "Runs", .type = COLUMN_COUNT},
    {"billing", "Billing", .type = COLUMN_TIME, .decimals = 1},
    {"measured_percent", "Measured", .type = COLUMN_PERCENT},
    {"cpu_percent", "CPU", .type = COLUMN_PERCENT},
    {"memory_percent", "Memory", .type = COLUMN_PERCENT},
    {"gpu_percent", "GPU", .type = COLUMN_PERCENT},
    {"idle_billing", "Idle billing", .type = COLUMN_TIME, .decimals = 1},
};

static void add_row(Table *table, size_t at, const void *totals)
{
    const TotalsRow *row = keyed_table_add_keys(table, totals, at);
    const Efficiency *sum = row_efficiency(row);
    Amount billing = row->usage.billing;
    table_add_count(table, row->usage.runs);
    table_add_time(table, billing);
    table_add_number(table, billing > 0 ? 100 * fraction_of(sum->measured, billing) : NAN);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        table_add_number(table, 100 * efficiency_part(sum, resource));
    if (efficiency_knows_idle(sum))
        table_add_time(table, sum->idle);
    else
        table_add_blank(table);
}

Table *efficiency_table(Totals *totals)
{
    Table *table = keyed_table_new(&totals->grouping, columns, G_N_ELEMENTS(columns));
    table_make_rows_with(
        table, (RowMaker){totals->count, add_row, totals_ref(totals), (GDestroyNotify)totals_free});
    return table;
}
