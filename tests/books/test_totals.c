/* test_totals.c - filters, and the keys that need single runs. */
#include "support/finance_site.h"
#include "support/small_site.h"

#include <string.h>

/* Job 1 is preempted, and runs again after job 2. Job 3 crosses midnight. */
static const char *shared_site(void)
{
    static const SmallRun runs[] = {
        SMALL_RUN("1", "ann", "cpu", "10-01", 2, "cpu=10", .state = "PREEMPTED"),
        SMALL_RUN("2", "bob", "cpu", "10-02", 1, "cpu=4", .state = "FAILED", .lab = "lab_b"),
        SMALL_RUN("1", "ann", "cpu_requeue", "10-03", 6, "cpu=10"),
        SMALL_RUN("3_7", "bob", "cpu", "10-04", 30, "cpu=2"),
        {0}};
    static const char *site;
    if (!site)
        small_site_ingest(site = small_site(true), runs, "2026-10");
    return site;
}

typedef struct {
    const char *name, *by, *option, *value;
    const char *rows; /* labels, runs and billing hours */
} TotalsCase;

static const TotalsCase cases[] = {
    {"a requeued job is one row", "job", "--unit", "hours", "1,2,50 2,1,4 3_7,1,60"},
    {"each of its states is a row", "job,state", "--lab", "lab_a",
     "1,PREEMPTED,1,20 1,COMPLETED,1,30 3_7,COMPLETED,1,60"},
    {"states", "state", "--unit", "hours", "COMPLETED,2,90 FAILED,1,4 PREEMPTED,1,20"},
    {"a job is cut at midnight", "job,day", "--user", "bob",
     "2,2026-10-02,1,4 3_7,2026-10-04,1,48 3_7,2026-10-05,1,12"},
    {"a partition", "lab", "--partition", "cpu_requeue", "lab_a,1,30"},
    {"a list, in any case", "user", "--lab", "LAB_B, lab_a", "ann,2,50 bob,2,64"},
};

static void gives_rows(void **state)
{
    const TotalsCase *row = *state;
    const char *csv = fairbill("usage", "--site", shared_site(), "--period", "2026-10", "--format",
                               "csv", "--by", row->by, row->option, row->value);
    g_autoptr(GRegex) others = g_regex_new(",[^,]*,[^,]*(,[^,]*),[^,\n]*\n", 0, 0, NULL);
    char *rows = g_regex_replace(others, strchr(csv, '\n') + 1, -1, 0, "\\1 ", 0, NULL);
    assert_string_equal(keep(g_strchomp(rows)), row->rows);
}

static void a_mistyped_filter_is_named(G_GNUC_UNUSED void **state)
{
    Outcome outcome = try_fairbill("usage", "--site", shared_site(), "--period", "2026-10",
                                   "--user", "ann,bobb", "--lab", "lab_b");
    assert_string_equal(outcome.err,
                        "fairbill: user 'bobb' has no usage in 2026-10; did you mean 'bob'?\n");
}

typedef struct {
    const char *name, *command, *words[4], *warning;
} FilterCase;

static const FilterCase filters[] = {
    {"an idle lab is not taken for a misspelling",
     "usage",
     {"--lab", "a,c", "--unit", "hours"},
     "fairbill: lab 'c' has no usage in 2026-10\n"},
    {"a comma too many is nothing", "usage", {"--lab", "a,", "--unit", "hours"}, ""},
    {"filters that no run passes together",
     "usage",
     {"--lab", "a", "--user", "bob"},
     "fairbill: no run in 2026-10 passes all of the filters\n"},
    {"charges names a misspelt user among others",
     "charges",
     {"--user", "ann,bobb", "--by", "user"},
     "fairbill: user 'bobb' has no usage in 2026-10; did you mean 'bob'?\n"},
    {"a key is no option",
     "usage",
     {"--state", "FAILED", "--unit", "hours"},
     "fairbill: usage has no option --state; did you mean '--by state'?\n"},
    {"a month is a period",
     "usage",
     {"--month", "2026-10", "--unit", "hours"},
     "fairbill: usage has no option --month; did you mean '--period'?\n"},
    {"sacct's word for a lab",
     "usage",
     {"--account", "a", "--unit", "hours"},
     "fairbill: usage has no option --account; did you mean '--lab'?\n"},
};

static void says_what_a_filter_missed(void **state)
{
    const FilterCase *row = *state;
    const char *site = finance_site("[finance]\ncurrency = USD\nprice = 1\n");
    finance_runs(site, (FinanceRun[]){{"1", "2026-10-02", 1, .user = "ann"},
                                      {"2", "2026-10-02", 1, .lab = "b", .user = "bob"},
                                      {0}});
    Outcome outcome = try_fairbill(row->command, "--site", site, "--period", "2026-10",
                                   row->words[0], row->words[1], row->words[2], row->words[3]);
    assert_string_equal(outcome.err, row->warning);
}

static void a_filter_is_checked_without_prices(G_GNUC_UNUSED void **state)
{
    const char *site = finance_site("[finance]\ncurrency = USD\nprice = 1\n");
    finance_run(site, "1", "2026-10-02", .hours = 1);
    finance_close(site, period_of("2026-10"), NULL);
    write_file(site, "slurm.conf", "NodeName=x1 CPUs=4\nPartitionName=x Nodes=x1\n");
    const char *err =
        try_fairbill("charges", "--site", site, "--period", "2026-10", "--partition", "c,d").err;
    assert_contains(err, "partition 'd' has no usage");
    assert_lacks(err, "partition 'c'");
}

/* The first GPU to be tracked is that of job 1, which was submitted first but waited for weeks. */
static void untracked_gpus_stop_every_grouping(G_GNUC_UNUSED void **state)
{
    const char *site = finance_site("[finance]\ncurrency = USD\nprice = 1\n");
    GString *dump = g_string_new(
        "JobID|Account|User|Partition|NodeList|State|Submit|Start|End|AllocTRES\n"
        "1|a|u|g|g1|COMPLETED|2026-10-01T00:00:00|2026-10-21T00:00:00|2026-10-21T01:00:00|"
        "cpu=1,gres/gpu=1\n");
    for (int job = 2; job < 100; job++)
        g_string_append_printf(dump,
                               "%d|a|u|g|g1|COMPLETED|2026-10-02T00:00:00|2026-10-02T00:00:00|"
                               "2026-10-02T01:00:00|cpu=1\n",
                               job);
    fairbill("ingest", "--site", site, write_file(site, "dump", keep(g_string_free(dump, false))));
    const char *const keys[] = {"lab", "user", "state", "job"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_contains(
            try_fairbill("charges", "--site", site, "--period", "2026-10", "--by", keys[i]).err,
            "seems not yet to have tracked them");
}

/* Each later run has the id of a preempted one, and differs from it in one thing. */
static void jobs_that_share_an_id_stay_apart(G_GNUC_UNUSED void **state)
{
    const char *site = utc_site(NULL, "");
    GString *dump =
        g_string_new("JobID|Cluster|Account|User|Partition|State|Submit|Start|End|AllocTRES\n");
    const char *const owners[] = {"one|a|ann", "two|a|ann", "one|b|ann", "one|a|bob", "one|a|ann"};
    for (int day = 1; day <= 5; day++)
        g_string_append_printf(dump,
                               "100|%s|p|PREEMPTED|2026-10-0%dT00:00:00|2026-10-0%dT00:00:00|"
                               "2026-10-0%dT01:00:00|billing=%d,cpu=1\n",
                               owners[day - 1], day, day, day, day);
    fairbill("ingest", "--site", site, write_file(site, "dump", keep(g_string_free(dump, false))));
    const char *csv =
        fairbill("usage", "--site", site, "--period", "2026-10", "--by", "job", "--format", "csv");
    assert_string_equal(strchr(csv, '\n') + 1, "100,2,2,0,6,40\n100,1,1,0,2,13.333333\n"
                                               "100,1,1,0,3,20\n100,1,1,0,4,26.666667\n");
}

static void jobs_need_a_temporary_folder(G_GNUC_UNUSED void **state)
{
    Outcome outcome = run_program((const char *[]){
        "env", keep(g_strconcat("TMPDIR=", path_in(shared_site(), "absent"), NULL)),
        fairbill_path(), "usage", "--site", shared_site(), "--period", "2026-10", "--by", "job",
        NULL});
    assert_int_equal(outcome.status, 1);
    assert_string_equal(outcome.out, "");
    assert_contains(outcome.err, "set TMPDIR");
}

/* The rollup and the runs are separate records of the same usage. */
static void runs_add_up_to_the_rollup(G_GNUC_UNUSED void **state)
{
    const char *site = history_site();
    const char *const pairs[][2] = {
        {"lab", "job"}, {"lab", "state,user"}, {"day", "day,job"}, {"month", "state,month"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const char *csv[2];
        for (int side = 0; side < 2; side++)
            csv[side] = fairbill("usage", "--site", site, "--period", "2026-10-20..2026-11-10",
                                 "--by", pairs[i][side], "--unit", "seconds", "--format", "csv");
        assert_near(csv_sum(csv[1], "runs"), csv_sum(csv[0], "runs"), 0);
        assert_near(csv_sum(csv[1], "cpu_seconds"), csv_sum(csv[0], "cpu_seconds"), 0);
        assert_near(csv_sum(csv[1], "billing_seconds"), csv_sum(csv[0], "billing_seconds"), 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistyped_filter_is_named),
        cmocka_unit_test(a_filter_is_checked_without_prices),
        cmocka_unit_test(untracked_gpus_stop_every_grouping),
        cmocka_unit_test(jobs_that_share_an_id_stay_apart),
        cmocka_unit_test(jobs_need_a_temporary_folder),
        cmocka_unit_test(runs_add_up_to_the_rollup),
    };
    return run_cases(cases, gives_rows) + run_cases(filters, says_what_a_filter_missed) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
