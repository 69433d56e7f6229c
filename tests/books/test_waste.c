/* test_waste.c - habits: what is advised, what never is, and what it saves. */
#include "support/measured_site.h"
#include "support/small_site.h"

#include "fairbill/finance/finance.h"
#include "fairbill/finance/net_prices.h"
#include "report/waste_blocks.h"

#define SLICE "nvidia_a100_3g.20gb"

/* Each %s is for a case's own settings: the cluster's, then those of cpu, gpu and mig. */
#define CONF                                                                                       \
    "AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:" SLICE "\n%s\n"                        \
    "NodeName=c[1-4] CPUs=64 RealMemory=512000\n"                                                  \
    "NodeName=t1 CPUs=64 ThreadsPerCore=2 RealMemory=512000\n"                                     \
    "NodeName=g[1-2] CPUs=64 RealMemory=512000 Gres=gpu:a100:4\n"                                  \
    "NodeName=m1 CPUs=64 RealMemory=512000 Gres=gpu:" SLICE ":8\n"                                 \
    "PartitionName=threads Nodes=t1 TRESBillingWeights=\"CPU=1,Mem=0.25G\"\n"                      \
    "PartitionName=cpu Nodes=c[1-4] %s TRESBillingWeights=\"CPU=1,Mem=0.25G\"\n"                   \
    "PartitionName=gpu Nodes=g[1-2] %s TRESBillingWeights=\"CPU=1,Mem=0.25G,GRES/gpu=100\"\n"      \
    "PartitionName=mig Nodes=m1 %s TRESBillingWeights=\"CPU=1,Mem=0.25G,GRES/gpu=30\"\n"
#define INI "[billing]\npolicy = slurm.conf\n[gpu_types]\na100 = a100\n" SLICE " = a100-3g\n"
#define PRICED "[finance]\ncurrency = USD\nprice = 0.1\n"

typedef struct {
    const char *cluster, *cpu, *gpu, *mig, *ini;
    const char *file, *text; /* one more file of the site */
} Settings;

typedef struct {
    Site *site;
    Books *books;
    Coverage *coverage;
    Figures *figures;
    const LabWaste *lab;
} Report;

static void report_clear(Report *report)
{
    figures_free(report->figures);
    coverage_free(report->coverage);
    books_free(report->books);
    site_free(report->site);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

static const char *or_none(const char *text)
{
    return text ? text : "";
}

static Report report_on(const Settings *settings, const MeasuredJob *jobs, const char *covers)
{
    const char *folder =
        utc_site(keep(g_strdup_printf(CONF, or_none(settings->cluster), or_none(settings->cpu),
                                      or_none(settings->gpu), or_none(settings->mig))),
                 keep(g_strconcat(INI, or_none(settings->ini), NULL)));
    if (settings->file)
        write_file(folder, settings->file, settings->text);
    ingest_measured(folder, jobs, covers);
    GError *error = NULL;
    Report report = {.site = load_site(folder)};
    report.books = books_open(report.site, NULL, &error);
    assert_ok(report.books, &error);
    Period october = period_month(day_from_date((Date){2026, 10, 1}), 0);
    report.coverage = books_coverage(report.books, october, &error);
    g_autoptr(Months) months = months_new(report.books, NULL, NULL);
    g_autoptr(NetPrices) prices = net_prices_new(months, october, &error);
    assert_ok(prices, &error);
    FiguresQuery query = {report.coverage, books_policy(report.books, NULL, &error), true,
                          .overview = true};
    report.figures = figures_of(report.books, &query, net_prices_of_runs(prices));
    report.lab = waste_of_lab(report.figures->waste, "lab_a");
    return report;
}

#define GREEDY "cpu", 32, 128, 0, 3, 6     /* 64 an hour, where 4 cores and 8 GiB are 6 */
#define MUCH_MEMORY "cpu", 4, 128, 0, 4, 6 /* 36, and 6 */
#define SERIAL(partition) partition, 16, 40, 0, 1, 30 /* 26, and 11 */
#define LIGHT_GPU                                                                                  \
    "gpu", 2, 8, 1, 2, 7, 1, 15, .gpu_type = "a100" /* 104, and 34 for 1.2 times as long */
#define MOVE "save 6,320 billing hours. Ask for --partition=mig --gres=gpu:" SLICE ":1 --mem=8G."
#define BOUGHT(nodes)                                                                              \
    .ini = PRICED, .file = "contributions.csv",                                                    \
    .text = "lab,model,count,from,until,cost,nodes\nlab_a," nodes "\n"

static const struct {
    const char *name;
    MeasuredJob jobs[4];
    const char *says; /* NULL for no habit */
    Settings settings;
} cases[] = {
    {"cores and memory",
     {{GREEDY}},
     "ana’s job 1 “fit” used at most 3 of 32 cores on average: asking for less would save 5,800 "
     "billing hours. Ask for --ntasks=1 --cpus-per-task=4 --mem=8G. It used at most 6 of 128 GiB "
     "of memory."},
    {"from steps",
     {{GREEDY, .by_steps = true}},
     "5,800 billing hours. Ask for --ntasks=1 --cpus-per-task=4 --mem=8G."},
    {"an array",
     {{MUCH_MEMORY, .id = "7_1"}, {"cpu", 4, 128, 0, 4, 12, .id = "7_2"}},
     "2 tasks of ana’s array 7 “fit” used at most 12 of 128 GiB of memory: asking for less would "
     "save 5,650 billing hours. Ask for --mem=15G."},
    {"like names",
     {{MUCH_MEMORY, .name = "run_1"}, {MUCH_MEMORY, .name = "run_22"}},
     "2 of ana’s jobs, such as 1 “run_1”, used at most 6 of 128 GiB of memory: asking for less "
     "would save 6,000"},
    {"a killed run's peak counts",
     {{MUCH_MEMORY}, {"cpu", 4, 128, 0, 4, 51, .state = "CANCELLED"}},
     "1,600 billing hours. Ask for --mem=64G."},
    {"one ran out of memory",
     {{MUCH_MEMORY, .state = "OUT_OF_MEMORY", .unmeasured = true}, {MUCH_MEMORY}},
     NULL},
    {"careful", {{"cpu", 32, 128, 0, 28, 90}}, NULL},
    {"short", {{"gpu", 64, 500, 4, 1, 1, .nodes = 2, .hours = 0.16}}, NULL},
    {"timed out", {{GREEDY, .state = "TIMEOUT"}}, NULL},
    {"failed", {{GREEDY, .state = "FAILED"}}, NULL},
    {"cut by the window", {{GREEDY, .by_steps = true, .days_later = -6}}, NULL},
    {"nodes with no step", {{GREEDY, .by_steps = true, .nodes = 2}}, NULL},
    {"worth next to nothing", {{GREEDY, .hours = 1}}, NULL},
    {"serial",
     {{SERIAL("cpu")}},
     "1,500 billing hours. Ask for --ntasks=1 --cpus-per-task=1 --mem=40G."},
    {"two threads a core", {{SERIAL("threads")}}, "--cpus-per-task=2 "},
    {"one thread of each core", {{"threads", 16, 40, 0, 8, 30}}, NULL},
    {"MaxMemPerCPU", {{SERIAL("cpu")}}, "--cpus-per-task=10 ", {.cpu = "MaxMemPerCPU=4096"}},
    {"the cluster's MaxMemPerCPU", {{SERIAL("cpu")}}, NULL, {.cluster = "MaxMemPerCPU=2560"}},
    {"whole nodes", {{GREEDY}}, NULL, {.cpu = "OverSubscribe=EXCLUSIVE"}},
    {"select/linear", {{GREEDY}}, NULL, {.cluster = "SelectType=select/linear"}},
    {"--exclusive", {{"cpu", 64, 40, 0, 1, 30}}, "Leave out any --exclusive."},
    {"idle nodes",
     {{"cpu", 64, 100, 0, 60, 70, .nodes = 3}},
     "17,800 billing hours. Ask for --nodes=1 --ntasks=1 --cpus-per-task=64 --mem=100G.",
     {.cpu = "Exclusive=NODE"}},
    {"MinNodes", {{"cpu", 64, 100, 0, 60, 70, .nodes = 3}}, NULL, {.cpu = "MinNodes=2"}},
    {"MAX_TRES passes over the cores",
     {{"cpu", 8, 256, 0, 1, 100}},
     "3,200 billing hours. Ask for --mem=128G.",
     {.cluster = "PriorityFlags=MAX_TRES"}},
    {"MAX_TRES is all for the GPU",
     {{"gpu", 32, 128, 1, 1, 1, 1, 99, .gpu_gib = 60}},
     NULL,
     {.cluster = "PriorityFlags=MAX_TRES"}},
    {"fewer GPUs",
     {{"gpu", 8, 8, 4, 8, 7, 1, 95, 60, .gpu_type = "a100"}},
     "1 of 4 GPUs: asking for less would save 30,000 billing hours. Ask for --gres=gpu:a100:1 "
     "--mem=8G."},
    /* 404 an hour. Two GPUs hold it all; they are 204, for 1 + 0.4 x (1/2 - 1/4) times as long. */
    {"lightly used GPUs",
     {{"gpu", 2, 8, 4, 2, 7, 4, 10, 28, .gpu_type = "a100"}},
     "17,960 billing hours. Ask for --gres=gpu:a100:2 --mem=8G."},
    {"lightly used GPUs that are full",
     {{"gpu", 2, 8, 4, 2, 7, 4, 10, 40, .gpu_type = "a100"}},
     NULL},
    {"GPUs keep cores", {{"gpu", 64, 8, 2, 0.5, 7, 2, 95, .gpu_gib = 60}}, "--cpus-per-gpu=2 "},
    {"no GPU",
     {{"gpu", 2, 8, 1, 2, .used_gib = 7}},
     "never used a GPU: asking for less would save 10,000 billing hours. Ask for "
     "--partition=threads --mem=8G and no GPU."},
    {"a slice", {{LIGHT_GPU, .gpu_gib = 14}}, MOVE},
    {"a slice is slower", {{LIGHT_GPU, .gpu_gib = 14}}, "Allow 20% more time"},
    {"a slice is too small", {{LIGHT_GPU, .gpu_gib = 16}}, NULL},
    {"a slice is too slow", {{"gpu", 2, 8, 1, 2, 7, 1, 90, .gpu_gib = 9}}, NULL},
    {"let in", {{LIGHT_GPU, .gpu_gib = 9}}, MOVE, {.mig = "AllowAccounts=x,LAB_A AllowQos=normal"}},
    {"AllowAccounts", {{LIGHT_GPU, .gpu_gib = 9}}, NULL, {.mig = "AllowAccounts=x"}},
    {"DenyAccounts", {{LIGHT_GPU, .gpu_gib = 9}}, NULL, {.mig = "DenyAccounts=lab_a"}},
    {"AllowQos", {{LIGHT_GPU, .gpu_gib = 9}}, NULL, {.mig = "AllowQos=x"}},
    {"AllowGroups", {{LIGHT_GPU, .gpu_gib = 9}}, NULL, {.mig = "AllowGroups=x"}},
    {"seen to be in the group",
     {{LIGHT_GPU, .gpu_gib = 9}, {"mig", 1, 1, 1, .unmeasured = true}},
     MOVE,
     {.mig = "AllowGroups=x"}},
    {"MaxTime", {{LIGHT_GPU, .gpu_gib = 9}}, NULL, {.mig = "MaxTime=5-0"}},
    {"preempted there",
     {{LIGHT_GPU, .gpu_gib = 9}},
     NULL,
     {.ini = "[partition mig]\nflat = yes\n"}},
    {"money", {{GREEDY}}, "would save USD 580.", {.ini = PRICED}},
    {"a subsidy",
     {{GREEDY}},
     "USD 435.",
     {.ini = PRICED "[subsidy s]\npartition = cpu\npercent = 25\n"}},
    {"a prepaid award",
     {{GREEDY}},
     "USD 580 of prepaid funds",
     {.ini = PRICED,
      .file = "budgets.csv",
      .text = "lab,from,until,amount,prepaid\nlab_a,2026-10-01,2026-12-31,9000,yes\n"}},
    {"a free QOS",
     {{GREEDY, .qos = "free"}},
     "5,800 billing hours, but no money.",
     {.ini = PRICED, .file = "qos.txt", .text = "Name|UsageFactor\nfree|0\n"}},
    {"its own node",
     {{GREEDY, .hosts = "c1"}},
     "5,800 billing hours, but no money.",
     {BOUGHT("xeon-8268,64,2026-01-01,,1,c1")}},
    {"leaving its own node costs money",
     {{LIGHT_GPU, .gpu_gib = 9, .hosts = "g1"}},
     NULL,
     {BOUGHT("a100,4,2026-01-01,,1,g1")}},
    {"a dearer price there",
     {{LIGHT_GPU, .gpu_gib = 9}},
     "USD 224.",
     {.ini = PRICED "[price p]\npartition = mig\nprice = 0.2\n"}},
};

static void habit(void **state)
{
    __typeof__(cases[0]) *test = *state;
    g_auto(Report) report = report_on(&test->settings, test->jobs, "2026-10");
    g_auto(Draft) draft = draft_new();
    g_autoptr(Bill) bill = books_bill(report.books, report.figures->period, NULL, NULL);
    size_t count = report.lab ? report.lab->habit_count : 0;
    if (count > 0)
        habit_write(report.lab->habits, report.site, bill, &draft);
    const char *text = keep(g_strjoin(" ", g_strchomp(draft.lead->str), draft.rest->str, NULL));
    assert_contains(text, or_none(test->says));
    if (count != (test->says != NULL))
        fail_msg("%zu habits: %s", count, text);
}

enum { RANDOM_SITES = 45, KINDS = 8, RUNS_OF_A_KIND = 3, MAX_MIB_PER_CPU = 16384 };

static MeasuredJob random_request(GRand *dice, int kind)
{
    static const char *const names[KINDS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    bool gpu = g_rand_boolean(dice);
    int cpus = 2 << g_rand_int_range(dice, 0, 5);
    return (MeasuredJob){gpu                    ? "gpu"
                         : g_rand_boolean(dice) ? "cpu"
                                                : "threads",
                         cpus,
                         cpus * g_rand_int_range(dice, 1, 15),
                         gpu ? g_rand_int_range(dice, 1, 5) : 0,
                         .gpu_type = gpu ? "a100" : NULL,
                         .name = names[kind]};
}

static MeasuredJob random_run(GRand *dice, MeasuredJob job, double most)
{
    job.busy = job.cpus * g_rand_double_range(dice, 0, most);
    job.used_gib = job.gib * g_rand_double_range(dice, 0.001, most);
    job.busy_gpus = (int)(job.gpus * g_rand_double_range(dice, 0, most) + 0.9);
    job.gpu_percent = g_rand_double_range(dice, 1, 100 * most);
    job.gpu_gib = g_rand_double_range(dice, 1, 40 * most);
    job.hours = g_rand_int_range(dice, 0, 8) ? g_rand_int_range(dice, 10, 200) : 0.1;
    job.state = g_rand_int_range(dice, 0, 8) ? NULL : "CANCELLED";
    return job;
}

/* The three ways in which Slurm combines weights. */
static double rate_of(const JobRequest *request, int mode)
{
    double gpus = (double)request->gpus * (g_str_equal(request->partition, "mig") ? 30 : 100);
    double cpus = (double)request->cpus, memory = (double)request->memory_mib / 4096;
    return mode == 0   ? cpus + memory + gpus
           : mode == 1 ? MAX(MAX(cpus, memory), gpus)
                       : MAX(cpus, memory) + gpus;
}

static void check_habit(const Habit *habit, const MeasuredJob *runs, int mode, bool mig_is_open)
{
    const JobRequest *next = &habit->suggestion.request;
    bool to_mig = g_str_equal(next->partition, "mig");
    int threads = g_str_equal(next->partition, "threads") ? 2 : 1;
    double hours = 0;
    for (const MeasuredJob *run = runs; run < runs + RUNS_OF_A_KIND; run++) {
        assert_true(next->memory_mib == run->gib * 1024 ||
                    (double)next->memory_mib >= 1.249 * 1024 * run->used_gib);
        assert_true(next->cpus == run->cpus || (double)next->cpus >= 0.95 * threads * run->busy);
        assert_true(next->cpus == run->cpus || next->cpus >= 2 * next->gpus);
        assert_true(next->gpus > 0 || run->busy_gpus == 0);
        assert_true(next->gpus >= run->busy_gpus ||
                    (double)next->gpus >= 0.0199 * run->busy_gpus * run->gpu_percent);
        assert_true((!to_mig && next->gpus >= run->busy_gpus) ||
                    run->busy_gpus * run->gpu_gib * 1.25 <=
                        (double)next->gpus * (to_mig ? 20 : 80));
        hours += !run->state && run->hours > 1 ? run->hours : 0;
    }
    const MeasuredJob *named = &runs[(habit->job.number - 1) % RUNS_OF_A_KIND];
    assert_true(!named->state && named->hours > 1);
    assert_true(next->memory_mib <= next->cpus * MAX_MIB_PER_CPU && next->cpus % threads == 0);
    assert_true(!to_mig || (mig_is_open && next->gpus == 1));
    double saved = rate_of(&habit->asked, mode) - rate_of(next, mode) * habit->suggestion.stretch;
    assert_true(saved > 0 && habit->suggestion.stretch >= 1);
    assert_near(amount_hours(habit->suggestion.saved), saved * hours, 0.01);
    assert_near(habit->suggestion.money, 10 * saved * hours, 0.1);
}

static void advice_fits_every_run_and_lowers_the_rate(G_GNUC_UNUSED void **state)
{
    static const char *const modes[] = {"MaxMemPerCPU=16384",
                                        "MaxMemPerCPU=16384\nPriorityFlags=MAX_TRES",
                                        "MaxMemPerCPU=16384\nPriorityFlags=MAX_TRES_GRES"};
    g_autoptr(GRand) dice = g_rand_new_with_seed(17);
    size_t habits = 0, moves = 0;
    for (int site = 0; site < RANDOM_SITES; site++) {
        MeasuredJob jobs[KINDS * RUNS_OF_A_KIND + 1] = {0};
        for (int kind = 0; kind < KINDS; kind++) {
            MeasuredJob request = random_request(dice, kind);
            double most = g_rand_double_range(dice, 0.05, 1);
            for (int run = 0; run < RUNS_OF_A_KIND; run++)
                jobs[kind * RUNS_OF_A_KIND + run] = random_run(dice, request, most);
        }
        bool mig_is_open = site % 4;
        Settings settings = {modes[site % 3], .mig = mig_is_open ? "" : "AllowAccounts=x",
                             .ini = PRICED};
        g_auto(Report) report = report_on(&settings, jobs, "2026-10");
        const Habit *first = report.lab->habits;
        for (const Habit *habit = first; habit < first + report.lab->habit_count; habit++) {
            check_habit(habit, &jobs[(ptrdiff_t)(habit->name[0] - 'a') * RUNS_OF_A_KIND], site % 3,
                        mig_is_open);
            assert_true(habit == first || habit[-1].suggestion.saved >= habit->suggestion.saved);
            habits++;
            moves += habit->suggestion.stretch > 1;
        }
    }
    assert_true(habits > 100 && moves > 5);
}

static void months_and_days_add_up(G_GNUC_UNUSED void **state)
{
    const MeasuredJob jobs[] = {{"cpu", 10, 40, 0, 2, 8, .days_later = -20},
                                {"cpu", 10, 40, 0, 7, 28, .days_later = 3},
                                {"cpu", 10, 40, .unmeasured = true},
                                {0}};
    g_auto(Report) report = report_on(&(Settings){0}, jobs, "2026-09..2026-10");
    const Waste *waste = report.figures->waste;
    assert_true(isnan(waste->months[TREND_MONTHS - 3]) && !waste->months_sampled);
    assert_near(waste->months[TREND_MONTHS - 2], 0.8, 1e-6);
    assert_near(waste->months[TREND_MONTHS - 1], 0.3, 1e-6);
    assert_near(waste->days[8].idle, 24 * 6, 1e-6);
    assert_near(amount_hours(waste->sum.use.idle), 600, 1e-6);
}

static void a_site_with_no_measurements_has_no_waste(G_GNUC_UNUSED void **state)
{
    const MeasuredJob jobs[] = {{GREEDY, .unmeasured = true, .state = "TIMEOUT"}, {0}};
    g_auto(Report) report = report_on(&(Settings){0}, jobs, "2026-10");
    assert_null(report.figures->waste);
}

static void partition_rules_survive_a_copy(G_GNUC_UNUSED void **state)
{
    g_autoptr(SlurmConf) conf = slurm_conf_parse(
        "MaxMemPerCPU=4000\nPartitionName=DEFAULT MaxTime=1-00:00:01 AllowQos=ALL\n"
        "PartitionName=a AllowAccounts=X,y Exclusive=NODE OverSubscribe=NO Hidden=YES MinNodes=1\n"
        "PartitionName=b MaxTime=UNLIMITED MaxMemPerNode=9000 DenyQos=low\n",
        "slurm.conf", NULL);
    const char *text = keep(slurm_conf_text(conf));
    assert_contains(text, "PartitionName=a MaxTime=1441 MaxMemPerCPU=4000 AllowAccounts=x,y "
                          "OverSubscribe=EXCLUSIVE Hidden=YES\n"
                          "PartitionName=b MaxMemPerNode=9000 DenyQos=low\n");
    g_autoptr(SlurmConf) copy = slurm_conf_parse(text, "slurm.conf", NULL);
    assert_string_equal(keep(slurm_conf_text(copy)), text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(advice_fits_every_run_and_lowers_the_rate),
        cmocka_unit_test(months_and_days_add_up),
        cmocka_unit_test(a_site_with_no_measurements_has_no_waste),
        cmocka_unit_test(partition_rules_survive_a_copy),
    };
    return run_cases(cases, habit) + cmocka_run_group_tests(tests, NULL, NULL);
}
