/* test_figures.c - a statement's CSV against separate arithmetic, and against other commands. */
#include "fairbill/books/books.h"
#include "support/small_site.h"

#include <math.h>

enum { RUNS = 300, SEPTEMBER_DAYS = 30, OCTOBER_DAYS = 31 };

/* What the test knows of each run, in whole hours since 1 September. */
typedef struct {
    int start, hours, cores, gpus;
    double rate; /* before October's doubling */
} Truth;

typedef struct {
    SmallRun runs[RUNS + 1];
    Truth truths[RUNS];
} History;

static void invent_run(GRand *random, int number, SmallRun *run, Truth *truth)
{
    static const char *const users[] = {"ann", "bob", "cat"};
    static const char *const states[] = {"COMPLETED", "COMPLETED", "FAILED", "TIMEOUT"};
    int day = g_rand_int_range(random, 0, SEPTEMBER_DAYS + OCTOBER_DAYS);
    int gib = g_rand_int_range(random, 1, 64), kind = g_rand_int_range(random, 0, 3);
    *truth = (Truth){24 * day, g_rand_int_range(random, 1, 100), g_rand_int_range(random, 1, 10),
                     .gpus = kind ? g_rand_int_range(random, 1, 3) : 0};
    truth->rate = kind ? truth->gpus * (kind == 1 ? 100 : 300) : truth->cores + gib / 4.0;
    g_autofree char *gpus = g_strdup_printf(",gres/gpu=%d,gres/gpu:%s=%d", truth->gpus,
                                            kind == 1 ? "a100" : "h200", truth->gpus);
    *run = (SmallRun){
        .job = keep(g_strdup_printf("%d_%d", 1 + number / 3, number % 3)),
        .user = users[number / 3 % 3],
        .partition = kind ? "gpu" : "cpu",
        .start = keep(day < SEPTEMBER_DAYS ? g_strdup_printf("09-%02d", day + 1)
                                           : g_strdup_printf("10-%02d", day + 1 - SEPTEMBER_DAYS)),
        .hours = truth->hours,
        .tres = keep(g_strdup_printf("cpu=%d,mem=%dG%s", truth->cores, gib, kind ? gpus : "")),
        .state = states[g_rand_int_range(random, 0, 4)],
    };
}

static int hours_within(const Truth *truth, int first_day, int days)
{
    return MAX(0, MIN(truth->start + truth->hours, 24 * (first_day + days)) -
                      MAX(truth->start, 24 * first_day));
}

static double billed_within(const Truth *truth, int first_day, int days)
{
    bool doubled = truth->start >= 24 * SEPTEMBER_DAYS;
    return hours_within(truth, first_day, days) * truth->rate * (doubled ? 2 : 1);
}

static void expect(const char *csv, const char *row, double hours)
{
    const char *keys = keep(g_strconcat("lab_a,2026-10,", row, NULL));
    assert_near(csv_number(csv, keys, "billing_hours"), hours, 1e-4);
}

static void check_sections(const char *csv, const History *history)
{
    double all = 0, bob = 0, gpu = 0, failed = 0, tenth = 0, jobs[RUNS / 3] = {0};
    int largest = 0;
    for (int i = 0; i < RUNS; i++) {
        const SmallRun *run = &history->runs[i];
        double billed = billed_within(&history->truths[i], SEPTEMBER_DAYS, OCTOBER_DAYS);
        all += billed;
        bob += strcmp(run->user, "bob") == 0 ? billed : 0;
        gpu += strcmp(run->partition, "gpu") == 0 ? billed : 0;
        failed += strcmp(run->state, "FAILED") == 0 ? billed : 0;
        tenth += billed_within(&history->truths[i], SEPTEMBER_DAYS + 9, 1);
        jobs[i / 3] += billed;
        largest = jobs[i / 3] > jobs[largest] ? i / 3 : largest;
    }
    expect(csv, "lab", all);
    expect(csv, "month,2026-10", all);
    expect(csv, "member,bob", bob);
    expect(csv, "partition,gpu", gpu);
    expect(csv, "ending,Failed", failed);
    expect(csv, "day,2026-10-10", tenth);
    expect(csv, keep(g_strdup_printf("job,%d_*", largest + 1)), jobs[largest]);
}

static void check_change(const char *csv, const History *history)
{
    double before = 0, now = 0, time[2][2] = {{0}}, at_old_prices[2][2] = {{0}};
    for (int i = 0; i < RUNS; i++) {
        const Truth *truth = &history->truths[i];
        const int hours[] = {hours_within(truth, 0, SEPTEMBER_DAYS),
                             hours_within(truth, SEPTEMBER_DAYS, OCTOBER_DAYS)};
        for (int month = 0; month < 2; month++) {
            time[month][truth->gpus > 0] +=
                hours[month] * (truth->gpus ? truth->gpus : truth->cores);
            at_old_prices[month][truth->gpus > 0] += hours[month] * truth->rate;
        }
        before += billed_within(truth, 0, SEPTEMBER_DAYS);
        now += billed_within(truth, SEPTEMBER_DAYS, OCTOBER_DAYS);
    }
    double work = 0, prices = now - at_old_prices[1][0] - at_old_prices[1][1];
    for (int kind = 0; kind < 2; kind++)
        work += at_old_prices[0][kind] * (time[1][kind] / time[0][kind] - 1);
    expect(csv, "before", before);
    expect(csv, "month,2026-09", before);
    expect(csv, "change,work", work);
    expect(csv, "change,prices", prices);
    expect(csv, "change,hardware", now - before - work - prices);
}

typedef struct {
    const char *name;
    guint32 seed;
} Seed;

static const Seed seeds[] = {{"seed 1", 1}, {"seed 2", 2}, {"seed 3", 3}, {"seed 4", 4}};

static void random_runs_add_up(void **state)
{
    const Seed *row = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(row->seed);
    g_autofree History *history = g_new0(History, 1);
    for (int i = 0; i < RUNS; i++)
        invent_run(random, i, &history->runs[i], &history->truths[i]);
    const char *site = small_site(true);
    small_site_ingest(site, history->runs, "2026-09-01..2026-10-31");
    const char *out = small_site_report(site, "2026-10",
                                        (const char *[4]){"--policy", "dated", "--lab", "lab_a"});
    const char *csv = read_file(path_in(out, "labs/lab_a.csv"));
    check_sections(csv, history);
    check_change(csv, history);
}

static void check_rows_agree(const char *csv, const char *site, const char *by, const char *section)
{
    static const char *const columns[] = {"runs", "cpu_hours", "gpu_hours", "billing_hours"};
    const char *usage =
        fairbill("usage", "--site", site, "--period", "2026-10", "--by", by, "--format", "csv");
    g_auto(GStrv) lines = g_strsplit(usage, "\n", -1);
    int checked = 0;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, ",", 3);
        if (g_strcmp0(cells[0], "lab_ml") != 0)
            continue;
        const char *theirs = keep(g_strdup_printf("lab_ml,%s", cells[1]));
        const char *ours = keep(g_strdup_printf("lab_ml,2026-10,%s,%s", section, cells[1]));
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            assert_string_equal(csv_text(csv, ours, columns[i]),
                                csv_text(usage, theirs, columns[i]));
        checked++;
    }
    assert_true(checked > 1);
}

static void agrees_with_usage_and_shares(G_GNUC_UNUSED void **state)
{
    const char *site = history_site();
    const char *out = small_site_report(site, "2026-10", (const char *[4]){"--lab", "lab_ml"});
    const char *csv = read_file(path_in(out, "labs/lab_ml.csv"));
    check_rows_agree(csv, site, "lab,user", "member");
    check_rows_agree(csv, site, "lab,partition", "partition");
    check_rows_agree(csv, site, "lab,day", "day");

    const char *shares =
        fairbill("shares", "--site", site, "--period", "2026-10", "--format", "csv");
    static const char *const columns[] = {"billing_hours", "usage_percent", "share_percent",
                                          "score"};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        assert_near(csv_number(csv, "lab_ml,2026-10,lab", columns[i]),
                    csv_number(shares, "lab_ml", columns[i]), 1e-6);

    const char *text = pdf_prose(out, "labs/lab_ml.pdf");
    long hours = lround(csv_number(shares, "lab_ml", "billing_hours"));
    assert_contains(text, keep(g_strdup_printf("%ld,%03ld", hours / 1000 % 1000, hours % 1000)));
    assert_contains(text, "Sub-accounts. With lab_ml_vision (");
}

static void a_missing_day_is_blank_and_an_idle_one_zero(G_GNUC_UNUSED void **state)
{
    const char *site = small_site(true);
    small_site_ingest(site, (SmallRun[]){SMALL_RUN("1", "ann", "cpu", "10-02", 1, "cpu=1"), {0}},
                      "2026-10-01..2026-10-20");
    const char *out = small_site_report(site, "2026-10", (const char *[4]){"--only", "labs"});
    const char *csv = read_file(path_in(out, "labs/lab_a.csv"));
    assert_string_equal(csv_text(csv, "lab_a,2026-10,day,2026-10-20", "billing_hours"), "0");
    assert_string_equal(csv_text(csv, "lab_a,2026-10,day,2026-10-21", "billing_hours"), "");
    assert_string_equal(csv_text(csv, "lab_a,2026-10,lab", "complete"), "no");
}

static void the_share_line_steps_with_prices(G_GNUC_UNUSED void **state)
{
    static const SmallRun runs[] = {SMALL_RUN("1", "ann", "cpu", "09-29", 10, "cpu=10"),
                                    SMALL_RUN("2", "ann", "cpu", "10-01", 10, "cpu=10"),
                                    {0}};
    const char *folder = small_site(true);
    small_site_ingest(folder, runs, "2026-09-29..2026-10-02");
    GError *error = NULL;
    g_autoptr(Site) site = site_load(folder, &error);
    assert_ok(site, &error);
    g_autoptr(Books) books = books_open(site, NULL, &error);
    g_autoptr(Policy) policy = policy_open(&site->pricing, "dated", false, &error);
    assert_ok(books && policy, &error);
    Day first = day_from_date((Date){2026, 9, 29});
    g_autoptr(Coverage) coverage = books_coverage(books, (Period){first, first + 4}, &error);
    g_autoptr(Figures) figures =
        figures_of(books, &(FiguresQuery){coverage, policy, true, .lab = NULL}, (HourPrices){0});
    static const double hours[] = {50, 50, 100, 100};
    for (size_t day = 0; day < G_N_ELEMENTS(hours); day++)
        assert_near(figures->average_day[day], hours[day], 1e-9);
    assert_true(isnan(figures->average_day[4]));
}

/* Cores weigh 1 on c1 and c2, and 2 on c3 and c4. */
static void runs_on_unlike_nodes_share_one_mean_rate(G_GNUC_UNUSED void **state)
{
    const char *folder = small_site(true);
    append_file(folder, "fairbill.ini",
                "[nodes c[1-2]]\ncpu = xeon-8268\n[nodes c[3-4]]\ncpu = xeon-8480\n"
                "[policy mixed]\nbase = max-category\nweight xeon-8480 = 2\n");
    fairbill("ingest", "--site", folder,
             write_file(folder, "dump.txt",
                        "JobID|Account|Partition|Submit|Start|End|NodeList|AllocTRES\n"
                        "1|lab_a|cpu|1791194400|1791194400|1791198000|c[2-3]|cpu=2,node=2\n"
                        "2|lab_a|cpu|1791194400|1791194400|1791198000|c[1-3]|cpu=3,node=3\n"));
    g_autoptr(Site) site = load_site(folder);
    g_autoptr(Books) books = books_open(site, NULL, NULL);
    Period october = period_month(day_from_date((Date){2026, 10, 1}), 0);
    g_autoptr(Coverage) coverage = books_coverage(books, october, NULL);
    FiguresQuery query = {coverage, books_policy(books, "mixed", NULL), true, .lab = NULL};
    g_autoptr(Figures) figures = figures_of(books, &query, (HourPrices){0});
    const GPtrArray *rates = ((const LabFigures *)figures->labs->pdata[0])->rates;
    assert_int_equal(rates->len, 1);
    assert_near(((const RateUse *)rates->pdata[0])->core.weight, (3 + 4) / 5.0, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_share_line_steps_with_prices),
        cmocka_unit_test(runs_on_unlike_nodes_share_one_mean_rate),
        cmocka_unit_test(agrees_with_usage_and_shares),
        cmocka_unit_test(a_missing_day_is_blank_and_an_idle_one_zero),
    };
    return run_cases(seeds, random_runs_add_up) + cmocka_run_group_tests(tests, NULL, NULL);
}
