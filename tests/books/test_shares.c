/* test_shares.c - standings, scores and trends, mostly through `fairbill shares`. */
#include "support/small_site.h"

#include "fairbill/books/books.h"

#include <math.h>

static const char EVEN[] = "account,shares\na,1\nb,1\n";

static const char *shares(const char *site, const char *period)
{
    return fairbill("shares", "--site", site, "--period", period, "--format", "csv");
}

/* One job for one whole day. The site runs classic fairshare with a half-life of 3 days. */
static void add_day(const char *site, const char *lab, const char *partition, const char *day,
                    const char *tres)
{
    const char *job = keep(g_strdup_printf("%d", lab[0]));
    const SmallRun runs[] = {SMALL_RUN(job, "pi", partition, day, 24, tres, .lab = lab), {0}};
    small_site_ingest(site, runs, keep(g_strconcat("2026-", day, NULL)));
}

/* Lab a uses 30 and lab b 10, on the last day of October. */
static const char *site_of_two(const char *shares_csv)
{
    const char *site = small_site(false);
    add_day(site, "a", "cpu", "10-31", "cpu=30");
    add_day(site, "b", "cpu", "10-31", "cpu=10");
    if (shares_csv)
        write_file(site, "shares.csv", shares_csv);
    return site;
}

/* With a job of site_of_two again, so that no usage is added. */
static void cover_october(const char *site)
{
    const SmallRun runs[] = {SMALL_RUN("97", "pi", "cpu", "10-31", 24, "cpu=30", .lab = "a"), {0}};
    small_site_ingest(site, runs, "2026-10");
}

static void test_history_has_slurms_shares(G_GNUC_UNUSED void **state)
{
    const char *csv = shares(history_site(), "2026-10");
    /* The sums of users' NormShares in live/phase2_max_tres_classic/sshare_aP.txt. */
    assert_near(csv_number(csv, "lab_ml", "share_percent"), 4 * 4.2288, 1e-3);
    assert_near(csv_number(csv, "lab_chem", "share_percent"), 2 * 3.9371, 1e-3);
    assert_near(csv_number(csv, "lab_bio", "share_percent"), 11.8114, 1e-3);
    assert_near(csv_sum(csv, "share_percent"), 100 - 0.0951, 1e-3);
    assert_near(csv_sum(csv, "usage_percent"), 100, 1e-4);
    assert_near(csv_number(csv, "lab_idle", "ratio"), 0, 0);
    assert_lacks(csv, "school_");
    assert_lacks(csv, "root");
}

static void test_without_shares_it_shows_usage(G_GNUC_UNUSED void **state)
{
    Outcome outcome = try_fairbill("shares", "--site", site_of_two(NULL), "--period", "2026-10",
                                   "--format", "csv");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "has no shares");
    assert_near(csv_number(outcome.out, "a", "usage_percent"), 75, 0);
    assert_string_equal(csv_text(outcome.out, "a", "share_percent"), "");
}

static void test_a_change_in_mid_month_is_prorated(G_GNUC_UNUSED void **state)
{
    const char *site = site_of_two(NULL);
    write_file(site, "shares.2026-10-05.csv", EVEN);
    write_file(site, "shares.2026-10-22.csv", "Lab;Share\nA;3\nnew;1\n");
    write_file(site, "shares.2026-11-01.csv", "account,shares\nlater,1\n");
    /* Only the 31st is recorded so far, and on it the lab used exactly its share. */
    assert_near(csv_number(shares(site, "2026-10"), "a", "ratio"), 1, 1e-6);
    cover_october(site);
    const char *csv = shares(site, "2026-10");
    assert_near(csv_number(csv, "a", "share_percent"), (21 * 50 + 10 * 75) / 31.0, 1e-5);
    assert_near(csv_number(csv, "b", "share_percent"), 21 * 50 / 31.0, 1e-5);
    assert_near(csv_number(csv, "new", "share_percent"), 10 * 25 / 31.0, 1e-5);
    assert_lacks(csv, "later");
    assert_near(csv_number(csv, "a", "score"), 0.5, 1e-6);
    assert_string_equal(csv_text(csv, "b", "score"), "");
    assert_string_equal(csv_text(csv, "b", "back_on_share"), "never");
}

static void test_score_priority_and_age(G_GNUC_UNUSED void **state)
{
    const char *site = site_of_two(EVEN);
    append_file(site, "slurm.conf", "PriorityWeightFairshare=10000\nPriorityWeightAge=1000\n");
    const char *csv = shares(site, "2026-10");
    assert_near(csv_number(csv, "a", "ratio"), 1.5, 0);
    assert_near(csv_number(csv, "a", "score"), pow(2, -1.5), 1e-6);
    assert_near(csv_number(csv, "a", "priority"), 3535, 0);
    assert_string_equal(csv_text(csv, "a", "age_can_outweigh"), "no"); /* 5000 - 3535 > 1000 */
    /* a: 30, 23.8, 18.9. b: 10, 17.9, 24.2. */
    assert_string_equal(csv_text(csv, "a", "back_on_share"), "2026-11-02");
    assert_string_equal(csv_text(csv, "b", "back_on_share"), "");

    append_file(site, "slurm.conf", "PriorityWeightAge=1500\n");
    assert_string_equal(csv_text(shares(site, "2026-10"), "a", "age_can_outweigh"), "yes");
}

static void test_the_score_is_of_the_last_covered_day(G_GNUC_UNUSED void **state)
{
    const char *site = small_site(true);
    const SmallRun runs[] = {SMALL_RUN("1", "pi", "cpu", "10-05", 72, "cpu=1"), {0}};
    small_site_ingest(site, runs, "2026-10-05");
    assert_contains(fairbill("shares", "--site", site, "--period", "2026-10"), "end of 5 October");
}

static void test_qos_factors_move_the_score_alone(G_GNUC_UNUSED void **state)
{
    const char *site = small_site(false);
    write_file(site, "shares.csv", EVEN);
    add_day(site, "a", "cpu", "10-31", "cpu=30");
    fairbill("ingest", "--site", site,
             write_file(site, "dump.txt",
                        "JobID|Account|User|Partition|QOS|State|Submit|Start|End|AllocTRES\n"
                        "1|b|pi|cpu|premium|COMPLETED|2026-10-31T00:00:00|2026-10-31T00:00:00|"
                        "2026-11-01T00:00:00|cpu=10\n"));
    write_file(site, "qos.txt", "Name|UsageFactor\npremium|100\n");
    write_file(site, "qos.2026-10-20.txt", "Name|UsageFactor\npremium|3\n");
    const char *csv = shares(site, "2026-10");
    assert_near(csv_number(csv, "b", "usage_percent"), 25, 0);
    assert_near(csv_number(csv, "b", "score"), 0.5, 1e-6);
}

static void test_earlier_usage_decays_until_a_reset(G_GNUC_UNUSED void **state)
{
    const char *site = small_site(false);
    write_file(site, "shares.csv", EVEN);
    add_day(site, "a", "cpu", "09-26", "cpu=40");
    add_day(site, "b", "cpu", "10-02", "cpu=10");
    double left = 40 * exp(-0.693 * 2);
    const char *csv = shares(site, "2026-10");
    assert_near(csv_number(csv, "a", "usage_percent"), 0, 0);
    assert_near(csv_number(csv, "a", "score"), pow(2, -2 * left / (left + 10)), 1e-6);

    append_file(site, "slurm.conf", "PriorityUsageResetPeriod=MONTHLY\n");
    assert_near(csv_number(shares(site, "2026-10"), "a", "score"), 1, 0);
}

static void test_fair_tree_gives_the_mean_of_members(G_GNUC_UNUSED void **state)
{
    const char *site = site_of_two(NULL);
    append_file(site, "slurm.conf", "PriorityFlags=FAIR_TREE\n");
    write_file(site, "shares.txt",
               "Account|User|RawShares\nroot||\n a||1\n  a|pi|1\n  a|al|1\n b||1\n  b|pi|1\n");
    const char *csv = shares(site, "2026-10");
    assert_near(csv_number(csv, "b", "score"), 1, 0);
    assert_near(csv_number(csv, "a", "score"), (2 / 3.0 + 1 / 3.0) / 2, 1e-6);
    assert_contains(fairbill("shares", "--site", site, "--period", "2026-10"), "estimates");
}

static void test_a_renamed_lab_keeps_its_share(G_GNUC_UNUSED void **state)
{
    const char *site = site_of_two(EVEN);
    write_file(site, "labs.csv", "account,formerly\nz,a\nlisted,\n");
    const char *csv = shares(site, "2026-10");
    assert_near(csv_number(csv, "z", "ratio"), 1.5, 0);
    assert_near(csv_number(csv, "z", "score"), pow(2, -1.5), 1e-6);
    assert_near(csv_number(csv, "listed", "share_percent"), 0, 0);
    assert_lacks(csv, "\na,");
}

static void test_allocations_over_capacity(G_GNUC_UNUSED void **state)
{
    const char *site = site_of_two(NULL);
    cover_october(site);
    append_file(site, "fairbill.ini", "[shares]\nsource = allocations\n");
    write_file(site, "allocations.csv",
               "lab,hours,from,until\na,100000,,\na,31000,2026-10-22,\nb,5,,2026-09-30\n");
    /* The nodes bill 4 x 35 + 2 x 100 + 2 x 300 for each of October's 744 hours. */
    assert_near(csv_number(shares(site, "2026-10"), "a", "share_percent"),
                100 * 110000 / (940 * 744.0), 1e-5);

    append_file(site, "fairbill.ini", "capacity_hours = 43500000\n");
    const char *csv = shares(site, "2026-09");
    assert_near(csv_number(csv, "a", "share_percent"), 100 * 100000 / 43.5e6, 1e-6);

    const char *sound = read_file(path_in(site, "allocations.csv"));
    append_file(site, "allocations.csv", "mistyped,1,,\n");
    assert_contains(try_fairbill("shares", "--site", site).err, "csv:5: the lab 'mistyped' is not");

    write_file(site, "allocations.csv", sound);
    append_file(site, "allocations.csv", "c,1,2026-02-01,2026-01-01\n");
    assert_contains(try_fairbill("shares", "--site", site).err, "allocations.csv:5: until");
}

static void test_contributions_as_shares(G_GNUC_UNUSED void **state)
{
    const char *site = site_of_two(NULL);
    append_file(site, "fairbill.ini", "[shares]\nsource = contributions\nbase_share = 250\n");
    write_file(site, "contributions.csv",
               "lab,model,count,from,until,cost,nodes\na,a100,2,2025-01-01,,,\n");
    const char *csv = fairbill("shares", "--site", site, "--period", "2026-10", "--policy", "fp64",
                               "--format", "csv");
    assert_near(csv_number(csv, "b", "share_percent"), 100 * 250 / (500 + 2 * 209.1), 1e-5);
}

static void test_trend_passes_over_months_without_a_price(G_GNUC_UNUSED void **state)
{
    const char *folder = site_of_two(EVEN);
    add_day(folder, "a", "cpu", "07-10", "cpu=1");
    add_day(folder, "a", "retired", "09-30", "cpu=1");
    assert_contains(fairbill("shares", "--site", folder, "--period", "2026-10"), "has no price");

    g_autoptr(Site) site = site_load(folder, NULL);
    g_autoptr(Books) books = books_open(site, NULL, NULL);
    g_autoptr(Policy) policy = policy_open(&site->pricing, site->policy, false, NULL);
    Period october = period_month(day_from_date((Date){2026, 10, 1}), 0);
    g_autoptr(Coverage) coverage = books_coverage(books, october, NULL);
    g_autoptr(Figures) figures =
        figures_of(books, &(FiguresQuery){coverage, policy, true, .lab = NULL}, (HourPrices){0});
    const Trend *trend = figures->trend;

    enum { JULY = 8, OCTOBER = 11 };
    for (int at = 0; at < TREND_MONTHS; at++)
        assert_int_equal(trend->months[at].known, at == JULY || at == OCTOBER);
    assert_near(amount_hours(trend->labs[0].billing[JULY]), 24, 0);
    assert_near(amount_hours(trend->labs[1].billing[JULY]), 0, 0);
    assert_near(amount_hours(trend->months[JULY].shared), 24, 0);
    assert_int_equal(trend->months[JULY].missing_days, 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_history_has_slurms_shares),
        cmocka_unit_test(test_without_shares_it_shows_usage),
        cmocka_unit_test(test_a_change_in_mid_month_is_prorated),
        cmocka_unit_test(test_score_priority_and_age),
        cmocka_unit_test(test_the_score_is_of_the_last_covered_day),
        cmocka_unit_test(test_qos_factors_move_the_score_alone),
        cmocka_unit_test(test_earlier_usage_decays_until_a_reset),
        cmocka_unit_test(test_fair_tree_gives_the_mean_of_members),
        cmocka_unit_test(test_a_renamed_lab_keeps_its_share),
        cmocka_unit_test(test_allocations_over_capacity),
        cmocka_unit_test(test_contributions_as_shares),
        cmocka_unit_test(test_trend_passes_over_months_without_a_price),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
