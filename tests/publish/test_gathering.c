/* test_gathering.c - a report reads each day of the rollup once, as SQLite itself counts, and one
 * figure's fault does not become another's. */
#include "publish/report_data.h"
#include "support/finance_site.h"
#include "support/support.h"

#include <sqlite3.h>

static GHashTable *reads; /* the text of each query for a day's sums -> how often it ran */

static int count_read(G_GNUC_UNUSED unsigned event, G_GNUC_UNUSED void *context, void *statement,
                      G_GNUC_UNUSED void *text)
{
    if (!reads || !g_str_has_prefix(sqlite3_sql(statement), "SELECT packed FROM day_sums"))
        return 0;
    char *query = sqlite3_expanded_sql(statement);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(reads, query));
    g_hash_table_insert(reads, g_strdup(query), GINT_TO_POINTER(count + 1));
    sqlite3_free(query);
    return 0;
}

static int trace_connection(sqlite3 *database, G_GNUC_UNUSED char **error,
                            G_GNUC_UNUSED const sqlite3_api_routines *routines)
{
    return sqlite3_trace_v2(database, SQLITE_TRACE_STMT, count_read, NULL);
}

/* It has money, bought nodes, budgets, a prepaid award and a comparison. */
static const char *example_site(void)
{
    const char *site = path_in(scratch_folder(), "site");
    const char *copy = "cp -R \"$0\" \"$1\" && chmod -R u+w \"$1\" && rm -f \"$1\"/fairbill.db";
    check_success(run_program((const char *[]){"sh", "-c", copy, fixture("example"), site, NULL}),
                  __FILE__, __LINE__);
    fairbill("ingest", "--site", site, path_in(site, "dumps/2026-09.txt.gz"),
             path_in(site, "dumps/2026-10.txt.gz"), path_in(site, "dumps/2026-11.txt.gz"),
             path_in(site, "dumps/2026-12.txt.gz"));
    return site;
}

static void bill_a_late_job(const char *site)
{
    finance_close(site, period_of("2026-10"), NULL);
    fairbill(
        "ingest", "--site", site,
        write_file(site, "late.txt",
                   "JobID|Account|User|Partition|QOS|State|Submit|Start|End|NodeList|AllocTRES\n"
                   "7|lab_solo|u1|shared|normal|COMPLETED|2026-10-09T01:00:00|"
                   "2026-10-09T01:00:00|2026-10-09T09:00:00|c04|billing=9,cpu=8,mem=4G,node=1\n"));
}

typedef struct {
    const char *name, *period;
    unsigned parts;
    const char *policy;
    void (*prepare)(const char *site);
} GatheringCase;

static const GatheringCase cases[] = {
    {"every report of a month", "2026-11", PART_REPORTS, NULL, NULL},
    {"of a quarter", "2026-Q4", PART_REPORTS, NULL, NULL},
    {"of days that cut two months", "2026-10-09..2026-11-20", PART_REPORTS, NULL, NULL},
    {"with the site's own policy named", "2026-11", PART_REPORTS, "current", NULL},
    {"with a late job in the closed month before", "2026-11", PART_REPORTS, NULL, bill_a_late_job},
    {"the finance report alone", "2026-11", PART_FINANCE, NULL, NULL},
    {"the comparison alone", "2026-11", PART_COMPARISON, NULL, NULL},
};

static void reads_each_day_once(void **state)
{
    const GatheringCase *test = *state;
    const char *site = example_site();
    if (test->prepare)
        test->prepare(site);
    g_autoptr(SiteBooks) books = site_books_open(site);
    g_autoptr(GHashTable) counts = reads =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ReportRequest request = {.period = period_of(test->period),
                             .policy = test->policy,
                             .parts = test->parts,
                             .insist = true};
    g_autoptr(GError) error = NULL;
    g_autoptr(ReportData) data = report_data_read(books, &request, &error);
    reads = NULL;
    assert_ok(data, &error);

    assert_true(g_hash_table_size(counts) >= 30); /* each day of November has usage */
    GHashTableIter days;
    void *query, *count;
    for (g_hash_table_iter_init(&days, counts); g_hash_table_iter_next(&days, &query, &count);)
        if (GPOINTER_TO_INT(count) != 1)
            fail_msg("'%s' ran %d times", (const char *)query, GPOINTER_TO_INT(count));
}

static const char *statement_of_a(const char *site, const char *period)
{
    const char *out = scratch_folder();
    fairbill("report", "--site", site, "--period", period, "--only", "labs", "--out", out);
    return read_file(path_in(out, "labs/a.csv"));
}

/* October is priced for the year to date, and cannot be. Job 1 runs for 12 hours in each month. */
static void a_refund_needs_only_its_own_job(G_GNUC_UNUSED void **state)
{
    const char *site = finance_site("[finance]\ncurrency = USD\nprice = 1\n");
    finance_runs(site, (FinanceRun[]){{"1", "2026-10-31", 24, .start_hour = 12},
                                      {"2", "2026-10-05", 1, .lab = "b", .nodes = "x1"},
                                      {0}});
    finance_run(site, "3", "2026-11-05", .hours = 1);
    write_file(site, "entries.csv", "date,lab,amount,reason,job\n2026-11-20,a,,Outage,1\n");
    assert_contains(statement_of_a(site, "2026-11"), "-24.00");
}

static void a_month_with_no_price_is_not_charged_again(G_GNUC_UNUSED void **state)
{
    const char *site = finance_site("[finance]\ncurrency = USD\nprice from 2026-11-01 = 1\n");
    finance_run(site, "1", "2026-10-05", .hours = 7);
    finance_close(site, period_of("2026-10"), NULL);
    append_file(site, "slurm.conf", "NodeName=x1 CPUs=4\nPartitionName=x Nodes=x1\n");
    finance_run(site, "2", "2026-10-06", 30, .nodes = "x1");
    assert_near(csv_number(statement_of_a(site, "2026-10-01..2026-10-15"), "a", "billing_hours"),
                37, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refund_needs_only_its_own_job),
        cmocka_unit_test(a_month_with_no_price_is_not_charged_again),
    };
    sqlite3_auto_extension((void (*)(void))trace_connection);
    return run_cases(cases, reads_each_day_once) + cmocka_run_group_tests(tests, NULL, NULL);
}
