/* usage_blocks.c - the tables, charts and figures that statements and the overview share. */
#include "report/usage_blocks.h"

#include "report/change.h"

#include <math.h>

enum { STACKED_PARTITIONS = 4 };

void usage_add_hours_columns(Table *table, const Usage *whole)
{
    const Column columns[] = {
        {.title = "GPU", .type = COLUMN_TIME, .decimals = words_hours_decimals(whole->gpu)},
        {.title = "Core", .type = COLUMN_TIME, .decimals = words_hours_decimals(whole->cpu)},
        {.title = "Billing", .type = COLUMN_TIME, .decimals = words_hours_decimals(whole->billing)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        table_add_column(table, columns[i]);
}

void usage_add_hours(Table *table, const Usage *usage)
{
    table_add_time(table, usage->gpu);
    table_add_time(table, usage->cpu);
    table_add_time(table, usage->billing);
}

void usage_add_columns(Table *table, const Usage *whole, const char *percent_title)
{
    table_add_column(table, (Column){.title = "Runs", .type = COLUMN_COUNT});
    usage_add_hours_columns(table, whole);
    table_add_column(table,
                     (Column){.title = percent_title, .type = COLUMN_PERCENT, .decimals = 1});
}

void usage_add_cells(Table *table, const Usage *usage, const Usage *whole)
{
    table_add_count(table, usage->runs);
    usage_add_hours(table, usage);
    if (whole->billing > 0)
        table_add_number(table, 100 * fraction_of(usage->billing, whole->billing));
    else
        table_add_blank(table);
}

Table *usage_table_new(const char *name_title, const Usage *whole, const char *percent_title)
{
    Table *table = table_new(&(Column){.title = name_title}, 1);
    usage_add_columns(table, whole, percent_title);
    return table;
}

void usage_add_row(Table *table, const char *name, const Usage *usage, const Usage *whole)
{
    table_add_text(table, *name ? name : "(not named)");
    usage_add_cells(table, usage, whole);
}

void usage_add_total(Table *table, const Usage *whole)
{
    if (table_row_count(table) < 2)
        return;
    table_begin_total(table);
    usage_add_row(table, "Total", whole, whole);
}

static const char *partition_label(const PartitionUse *partition)
{
    return *partition->name ? partition->name : "(not named)";
}

static Words partition_hardware(const PartitionUse *partition)
{
    if (partition->flat)
        return words_of("flat rate");
    return partition->hardware ? words_hardware(partition->hardware) : words_of("mixed");
}

/* Those that keep their own row or colour; one alone is never called "other". */
static size_t named_partitions(const GPtrArray *partitions, size_t most)
{
    return partitions->len <= most ? partitions->len : most - 1;
}

Table *usage_partition_table(const GPtrArray *partitions, size_t most_rows, const Usage *whole,
                             const char *percent_title)
{
    const Column names[] = {{.title = "Partition"}, {.title = "Hardware", .muted = true}};
    Table *table = table_new(names, G_N_ELEMENTS(names));
    usage_add_columns(table, whole, percent_title);
    size_t named = named_partitions(partitions, most_rows);
    Usage others = {0};
    for (size_t i = 0; i < partitions->len; i++) {
        const PartitionUse *partition = partitions->pdata[i];
        if (i >= named) {
            usage_add(&others, &partition->usage);
            continue;
        }
        table_add_text(table, partition_label(partition));
        table_add_text(table, partition_hardware(partition).text);
        usage_add_cells(table, &partition->usage, whole);
    }
    if (named < partitions->len) {
        table_add_text(table, words_of("%zu others", partitions->len - named).text);
        table_add_blank(table);
        usage_add_cells(table, &others, whole);
    }
    if (partitions->len < 2)
        return table;
    table_begin_total(table);
    table_add_text(table, "Total");
    table_add_blank(table);
    usage_add_cells(table, whole, whole);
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

Table *usage_wait_table(const GPtrArray *partitions, size_t most_rows, const Waits *all)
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
    if (all->runs == 0)
        return NULL;
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    size_t named = named_partitions(partitions, most_rows);
    Waits others = {0};
    for (size_t i = 0; i < partitions->len; i++) {
        const PartitionUse *partition = partitions->pdata[i];
        if (i >= named)
            waits_add(&others, &partition->waits);
        else if (partition->waits.runs > 0)
            add_waits(table, partition_label(partition), &partition->waits);
    }
    if (others.runs > 0)
        add_waits(table, words_of("%zu others", partitions->len - named).text, &others);
    if (table_row_count(table) < 2)
        return table;
    table_begin_total(table);
    add_waits(table, "All", all);
    return table;
}

Chart *usage_daily_chart(const Imprint *imprint, const char *title, const GPtrArray *partitions)
{
    static const Tone tones[STACKED_PARTITIONS] = {TONE_ACCENT, TONE_LIGHT, TONE_CONTRAST,
                                                   TONE_NEUTRAL};
    Chart *chart = imprint_daily_chart(imprint, CHART_COLUMNS, title, "billing hours");
    size_t named = named_partitions(partitions, STACKED_PARTITIONS);
    Series *series = partitions->len ? NULL : chart_add_series(chart, NULL, TONE_ACCENT);
    for (size_t i = 0; i < partitions->len; i++) {
        const PartitionUse *partition = partitions->pdata[i];
        if (i <= named)
            series =
                chart_add_series(chart, i < named ? partition_label(partition) : "other", tones[i]);
        for (size_t day = 0; day < chart->count; day++)
            series->values[day] += partition->daily_hours[day];
    }
    return chart;
}

double usage_peak(const double *values, size_t count)
{
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = fmax(peak, values[i]);
    return peak;
}

/* The first dump also holds the start of jobs that began in the month before it. */
static bool has_records(const TrendMonth *month)
{
    return month->known && month->missing_days < period_days(month->period);
}

Chart *usage_monthly_chart(const Figures *figures, const char *title, const char *unit,
                           const double values[TREND_MONTHS])
{
    size_t first = 0;
    while (first < TREND_MONTHS && !has_records(&figures->trend->months[first]))
        first++;
    if (TREND_MONTHS - first < 2 || usage_peak(values, TREND_MONTHS) == 0)
        return NULL;
    Chart *chart = chart_new(CHART_COLUMNS, title, unit, TREND_MONTHS - first);
    Series *series = chart_add_series(chart, NULL, TONE_NEUTRAL);
    for (size_t i = 0; i < chart->count; i++) {
        const TrendMonth *month = &figures->trend->months[first + i];
        chart->points[i] =
            (ChartPoint){.label = g_strdup(words_short_month(month->period.last).text),
                         .missing = !month->known || month->missing_days > 0,
                         .highlighted = month->period.last >= figures->period.first};
        series->values[i] = values[first + i];
    }
    return chart;
}

void headlines_add(Headlines *headlines, Words value, const char *label, Words detail)
{
    size_t at = headlines->count++;
    g_assert(at < MOST_HEADLINES);
    headlines->values[at] = value;
    headlines->details[at] = detail;
    headlines->figures[at] = (KeyFigure){headlines->values[at].text, label,
                                         *detail.text ? headlines->details[at].text : NULL};
}

static Words change_of(const Figures *figures, Amount now, Amount before)
{
    bool worth_saying = figures->compared == COMPARED && (now != 0 || before != 0);
    return worth_saying ? words_change((double)now, (double)before) : (Words){""};
}

void headlines_add_usage(Headlines *headlines, const Figures *figures, const Usage *usage,
                         const Change *change)
{
    headlines_add(headlines, words_hours(usage->billing), "billing hours",
                  change_in_brief(figures, change, usage->billing));
    headlines_add(headlines, words_hours(usage->gpu), "GPU hours",
                  change_of(figures, usage->gpu, change->before.gpu));
    headlines_add(headlines, words_hours(usage->cpu), "core hours",
                  change_of(figures, usage->cpu, change->before.cpu));
}
