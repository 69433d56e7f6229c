/* machine.c - the overview's sections on the cluster itself: its capacity, hardware, partitions and
 * queues. */
#include "report/overview/machine.h"

#include "report/partition_names.h"
#include "report/tables/finance/money.h"
#include "report/usage_charts.h"

static void add_capacity(const Figures *figures, Document *document)
{
    static const Column columns[] = {
        {.title = "Resource"},
        {.title = "Available", .type = COLUMN_TIME},
        {.title = "Allocated", .type = COLUMN_TIME},
        {.title = "Of capacity", .type = COLUMN_PERCENT, .decimals = 1},
    };
    const Usage *available = &figures->capacity.available, *used = &figures->capacity.used;
    const struct {
        const char *name;
        Amount available, used;
    } rows[] = {
        {"Cores", available->cpu, used->cpu},
        {"GPUs", available->gpu, used->gpu},
        {"Billing, with every node full at ordinary rates", available->billing, used->billing}};
    if (available->cpu == 0)
        return;
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (rows[i].available == 0)
            continue;
        table_add_text(table, rows[i].name);
        table_add_time(table, rows[i].available);
        table_add_time(table, rows[i].used);
        table_add_number(table, 100 * fraction_of(rows[i].used, rows[i].available));
    }
    document_add_table(document, "Use of capacity", table);
    document_add_note(document, "Of the nodes in slurm.conf, on the days that have records. Time "
                                "that a node was down or reserved counts as available.");
}

/* A cluster with no GPU hours gets no column for them. */
static void add_usage_columns(Table *table, const Usage *whole)
{
    table_add_column(table, (Column){.title = "Runs", .type = COLUMN_COUNT});
    if (whole->gpu > 0)
        add_hours_column(table, "GPU", whole->gpu);
    add_hours_column(table, "Core", whole->cpu);
    add_hours_column(table, "Billing", whole->billing);
    table_add_column(table, (Column){NULL, "Of all usage", COLUMN_PERCENT, .decimals = 1});
}

static void add_usage_cells(Table *table, const Usage *usage, const Usage *whole)
{
    table_add_count(table, usage->runs);
    if (whole->gpu > 0)
        table_add_time(table, usage->gpu);
    table_add_time(table, usage->cpu);
    table_add_time(table, usage->billing);
    table_add_number(table,
                     whole->billing > 0 ? 100 * fraction_of(usage->billing, whole->billing) : NAN);
}

static Table *hardware_table(const GPtrArray *kinds, const Usage *whole)
{
    Table *table = table_new(&(Column){.title = "Hardware"}, 1);
    add_usage_columns(table, whole);
    for (unsigned i = 0; i < kinds->len; i++) {
        const NamedUsage *hardware = kinds->pdata[i];
        Words name = words_hardware(hardware->name);
        table_add_text(table, *name.text ? name.text : "(not named)");
        add_usage_cells(table, &hardware->usage, whole);
    }
    table_begin_total(table);
    table_add_text(table, "Total");
    add_usage_cells(table, whole, whole);
    return table;
}

static Table *partition_table(const GPtrArray *partitions, const Usage *whole)
{
    const Column names[] = {{.title = "Partition"}, {.title = "Hardware", .muted = true}};
    Table *table = table_new(names, G_N_ELEMENTS(names));
    add_usage_columns(table, whole);
    for (unsigned i = 0; i < partitions->len; i++) {
        const PartitionUse *partition = partitions->pdata[i];
        table_add_text(table, partition_label(partition));
        table_add_text(table, partition_hardware(partition).text);
        add_usage_cells(table, &partition->usage, whole);
    }
    if (partitions->len > 1) {
        table_begin_total(table);
        table_add_text(table, "Total");
        table_add_blank(table);
        add_usage_cells(table, whole, whole);
    }
    return table;
}

static void add_waits(Table *table, const char *name, const Waits *waits)
{
    table_add_text(table, name);
    table_add_count(table, waits->runs);
    for (int mark = 0; mark < WAIT_MARKS; mark++)
        table_add_number(table, 100 * fraction_of(waits->within[mark], waits->runs));
    table_add_time(table, amount_of(MILLION, waits->seconds) / waits->runs);
    table_add_time(table, amount_of(MILLION, waits->longest));
}

static Table *wait_table(const GPtrArray *partitions, const Waits *all)
{
    static const Column columns[] = {
        {.title = "Partition"},
        {.title = "Runs started", .type = COLUMN_COUNT},
        {.title = "Within 5 min", .type = COLUMN_PERCENT},
        {.title = "Within 1 hour", .type = COLUMN_PERCENT},
        {.title = "Within 1 day", .type = COLUMN_PERCENT},
        {.title = "Average,", .type = COLUMN_TIME, .decimals = 1},
        {.title = "Longest,", .type = COLUMN_TIME, .decimals = 1},
    };

    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (unsigned i = 0; i < partitions->len; i++) {
        const PartitionUse *partition = partitions->pdata[i];
        if (partition->waits.runs > 0)
            add_waits(table, partition_label(partition), &partition->waits);
    }
    if (table_row_count(table) > 1) {
        table_begin_total(table);
        add_waits(table, "All", all);
    }
    return table;
}

static void add_months(const Figures *figures, Document *document)
{
    double hours[TREND_MONTHS];
    for (size_t month = 0; month < TREND_MONTHS; month++)
        hours[month] = amount_hours(figures->trend->months[month].billing);
    document_add_chart(document,
                       usage_monthly_chart(figures, "Usage, by month", "billing hours", hours));
}

void overview_add_machine(const Figures *figures, Document *document)
{
    const Usage *whole = &figures->standings->sum;
    if (whole->runs == 0)
        return;
    add_months(figures, document);
    add_capacity(figures, document);
    if (figures->hardware->len > 1)
        document_add_table(document, "Hardware", hardware_table(figures->hardware, whole));
    document_add_table(document, "Partitions", partition_table(figures->partitions, whole));
    if (figures->waits.runs == 0)
        return;
    document_add_table(document, "Queue waits", wait_table(figures->partitions, &figures->waits));
    document_add_note(
        document,
        "From submission to start, so time on hold or waiting for another job counts too.");
}
