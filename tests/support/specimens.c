/* specimens.c - invented documents and charts, for the tests of rendering. */
#include "support/specimens.h"

#include <math.h>

enum { FIRST_OF_NOVEMBER = 20758 };

const char *const specimen_names[] = {
    "Nguyễn Thị Hương",
    "李明",
    "مختبر الذكاء الاصطناعي",
    "प्रयोगशाला क्षत्रिय",
    "מעבדת כהן",
    "Ελένη Żółć Иванова",
    "rocket 😀 lab",
    "<b>a->b</b> &amp; (50%) \\n",
    NULL,
};

static const Masthead masthead = {
    .centre = "Example University Research Computing",
    .kind = "Compute statement",
    .title = "Machine Learning Lab",
    .subtitle = "lab_ml · School of Engineering",
    .period = "October 2026",
    .footer = "One billing hour is one baseline core for one hour. Policy: max-category.",
    .date = FIRST_OF_NOVEMBER,
};

static void fill(Series *series, size_t count, GRand *random, double low, double high)
{
    for (size_t i = 0; i < count; i++)
        series->values[i] = g_rand_double_range(random, low, high);
}

static void add_level_guide(Chart *chart, const char *name, double level)
{
    Series *guide = chart_add_guide(chart, name);
    for (size_t i = 0; i < chart->count; i++)
        guide->values[i] = level;
}

static void label_days(Chart *chart)
{
    for (size_t i = 0; i < chart->count; i++)
        chart->points[i].label = g_strdup_printf(i == 0 ? "%zu Oct" : "%zu", i % 31 + 1);
}

Chart *specimen_days(GRand *random, size_t days, size_t partitions)
{
    static const char *const names[] = {"gpu_h200", "gpu", "gpu_requeue", "other"};
    Chart *chart =
        chart_new(CHART_COLUMNS, "Usage against share, day by day", "billing hours", days);
    for (size_t i = 0; i < partitions; i++)
        fill(chart_add_series(chart, names[i % 4], (Tone)(i % 4)), days, random, 1000,
             50000 / (double)(1 + i * i));
    add_level_guide(chart, "your share", 30000);
    label_days(chart);
    return chart;
}

static Chart *score_chart(GRand *random)
{
    Chart *chart = chart_new(CHART_LINE, "Fairshare score", NULL, 31);
    chart->ceiling = 1;
    fill(chart_add_series(chart, NULL, TONE_ACCENT), 31, random, 0.3, 0.4);
    add_level_guide(chart, NULL, 0.5);
    label_days(chart);
    return chart;
}

static Chart *months_chart(GRand *random)
{
    Chart *chart = chart_new(CHART_COLUMNS, "Usage over share, last 12 months", NULL, 12);
    chart->scale = SCALE_RATIO;
    fill(chart_add_series(chart, NULL, TONE_NEUTRAL), 12, random, 0.4, 1.7);
    add_level_guide(chart, NULL, 1);
    for (int i = 0; i < 12; i++)
        chart->points[i].label = g_strndup(month_name((i + 10) % 12 + 1), 3);
    chart->points[11].highlighted = true;
    return chart;
}

static Chart *share_chart(void)
{
    Chart *chart = chart_new(CHART_BARS, NULL, NULL, 2);
    Series *series = chart_add_series(chart, NULL, TONE_NEUTRAL);
    chart->points[0] = (ChartPoint){.label = g_strdup("Used"), .highlighted = true};
    chart->points[1].label = g_strdup("Share");
    series->values[0] = 23.7;
    series->values[1] = 16.9;
    series->notes[0] = g_strdup("23.7% of all usage");
    series->notes[1] = g_strdup("16.9% of all shares");
    return chart;
}

Table *specimen_members(GRand *random, size_t rows, const char *prefix)
{
    static const Column columns[] = {
        {"name", "Name", .type = COLUMN_TEXT},
        {"hardware", "Hardware", COLUMN_TEXT, .muted = true},
        {"runs", "Runs", COLUMN_COUNT, .summed = true},
        {"gpu", "GPU", COLUMN_TIME, .summed = true},
        {"core", "Core", COLUMN_TIME, .summed = true},
        {"billing", "Billing", COLUMN_TIME, .summed = true},
        {"percent", "Of lab total", COLUMN_PERCENT, .decimals = 1, .summed = true},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (size_t row = 0; row < rows; row++) {
        g_autofree char *name = g_strdup_printf("%s%03zu", prefix, row + 1);
        table_add_text(table, name);
        table_add_text(table, row % 3 ? "A100" : "H200");
        table_add_count(table, g_rand_int_range(random, 1, 2000));
        for (int32_t most = 1000; most <= 100000; most *= 10)
            table_add_time(table,
                           amount_of(MILLION, g_rand_int_range(random, 0, most) * (int64_t)3600));
        table_add_number(table, 100 / (double)rows);
    }
    table_add_total(table, "Total");
    return table;
}

Document *specimen_first_page(guint32 seed)
{
    static const Remark findings[] = {
        {"Failed and timed-out runs cost 173,000 billing hours,",
         "13% of the month. Most were one array on gpu_h200."},
        {"The requeue partition saved 240,000 billing hours,",
         "after the 31,000 spent on runs that were preempted."},
        {"Of the 12% rise, 9 points are more work and 3 dearer hardware.",
         "Prices did not change."},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Document *document = document_new(&masthead);
    document_add_verdict(document, "Your lab used 1.4 times its share.",
                         "Its jobs queue behind those of labs under their share. With no new jobs, "
                         "that would end about 3 November.");
    document_add_chart(document, share_chart());
    document_add_figure(document, "1,284,300", "billing hours", "up 12% on September");
    document_add_figure(document, "1,196", "GPU hours", "up 9%");
    document_add_figure(document, "38,410", "core hours", "down 4%");
    document_add_figure(document, "0.31", "fairshare score", "0.5 is on share");
    document_add_chart(document, specimen_days(random, 31, 4));
    Chart *score = score_chart(random);
    document_add_chart_pair(document, score, months_chart(random));
    document_add_table(document, "Where it went", specimen_members(random, 4, "gpu_h"));
    document_add_callout(document, "Worth knowing", findings, G_N_ELEMENTS(findings));
    return document;
}

Document *specimen_statement(guint32 seed)
{
    const char *sentence =
        "A run is billed from its start to its end, at the rate that was in force "
        "when it started, and only for the hours that fall inside the month.";
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Document *document = specimen_first_page(seed);
    document_add_page_break(document);
    document_add_table(document, "Members", specimen_members(random, 12, "u"));
    document_add_table(document, "Largest jobs", specimen_members(random, 10, "1840"));
    document_add_note(document, sentence);
    document_add_table(document, "Queue waits", specimen_members(random, 5, "gpu_h"));
    document_add_page_break(document);
    document_add_paragraph(document, (Remark){"Rates.", sentence});
    document_add_table(document, "Rates", specimen_members(random, 6, "gpu_h"));
    document_add_paragraph(document, (Remark){NULL, sentence});
    return document;
}

static Chart *labs_chart(GRand *random, ChartKind kind, size_t labs, const char *title)
{
    Chart *chart = chart_new(kind, title, "billing hours", labs);
    Series *before = chart_add_series(chart, "Old weights", TONE_NEUTRAL);
    Series *after = chart_add_series(chart, "New weights", TONE_LIGHT);
    for (size_t i = 0; i < labs; i++) {
        chart->points[i].label = g_strdup_printf("lab_%03zu", i);
        chart->points[i].highlighted = i == 2;
        before->values[i] = i % 11 == 7 ? 0 : 4e6 / pow((double)i + 1, 1.6);
        after->values[i] = before->values[i] * g_rand_double_range(random, 0.3, 3) + 40;
    }
    return chart;
}

static Chart *changes_chart(GRand *random)
{
    size_t count = g_strv_length((char **)specimen_names);
    Chart *chart = chart_new(CHART_BARS, "Winners and losers", NULL, count);
    chart->scale = SCALE_PERCENT;
    fill(chart_add_series(chart, NULL, TONE_ACCENT), count, random, -40, 60);
    for (size_t i = 0; i < count; i++)
        chart->points[i].label = g_strdup(specimen_names[i]);
    return chart;
}

static Chart *patchy_year(GRand *random)
{
    Chart *chart = specimen_days(random, 366, 2);
    for (size_t day = 100; day < 140; day++) {
        chart->points[day].missing = true;
        for (unsigned i = 0; i < chart->series->len; i++)
            ((Series *)chart->series->pdata[i])->values[day] = NAN;
    }
    return chart;
}

Document *specimen_sampler(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Masthead badged = masthead;
    badged.title = "Nguyễn 李明 Laboratory for Computational Astrophysics and Cosmology";
    badged.badge = "Provisional";
    Document *document = document_new(&badged);
    for (const char *const *name = specimen_names; *name; name++)
        document_add_paragraph(document, (Remark){*name, *name});
    document_add_chart(document, changes_chart(random));
    document_add_chart(document, patchy_year(random));
    Chart *single = specimen_days(random, 1, 1);
    document_add_chart_pair(document, single, specimen_days(random, 7, 0));
    document_add_chart(document, labs_chart(random, CHART_SCATTER, 500, "Old against new"));
    document_add_chart(document, labs_chart(random, CHART_COLUMNS, 500, "Every lab"));
    document_add_chart(document, labs_chart(random, CHART_LINE, 9, "Lines"));
    document_add_chart(document, labs_chart(random, CHART_BARS, 24, "The largest labs"));
    document_add_table(document, "No rows", specimen_members(random, 0, ""));
    document_add_table(document, "Long names",
                       specimen_members(random, 40,
                                        "a_very_long_name_that_goes_on_and_on_and_on_"
                                        "for_a_good_deal_more_than_sixty_characters_"));
    return document;
}
