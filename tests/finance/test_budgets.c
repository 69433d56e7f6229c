/* test_budgets.c - what is left of a lab's awards, when they run out, and the year to date. */
#include "support/finance_site.h"
#include "support/support.h"

#include "fairbill/finance/budgeting.h"
#include "fairbill/finance/finance.h"
#include "fairbill/report/budget.h"

#include <math.h>

#define MONEY "[finance]\ncurrency = USD\nprice = 2\n"
#define HEADER "lab,from,until,hours,amount,prepaid\n"

/* Lab a holds one core through October and the first 10 days of November: 24 hours a day. Both
 * months are recorded. */
static const char *busy_site(const char *settings, const char *awards)
{
    const char *site = finance_site(settings);
    finance_run(site, "1", "2026-10-01", .hours = 31 * 24);
    finance_run(site, "2", "2026-11-01", .hours = 10 * 24);
    write_file(site, "budgets.csv", keep(g_strconcat(HEADER, awards, NULL)));
    return site;
}

static const char *budget_csv(const char *site, const char *period)
{
    return finance_csv(site, "budget", period, "--by", "lab");
}

typedef struct {
    const char *name, *awards, *period;
    double used, left;
    const char *runs_out;
} Spent;

static const Spent cases[] = {
    {"it runs out", "a,2026-10-01,2027-09-30,984", "2026-10", 744, 240, "2026-11-10"},
    {"an hour more takes a day more", "a,2026-10-01,2027-09-30,985", "2026-10", 744, 241,
     "2026-11-11"},
    {"it lasts", "a,2026-10-01,2026-11-10,985", "2026-10", 744, 241, ""},
    {"it has no end", "a,2026-10-01,,24744", "2026-10", 744, 24000, "2029-07-27"},
    {"in mid-month", "a,2026-10-01,2027-09-30,480", "2026-10-10", 240, 240, "2026-10-20"},
    {"it begins in mid-month", "a,2026-10-22,2027-09-30,480", "2026-10", 240, 240, "2026-11-10"},
    {"it ended in mid-month", "a,2026-10-01,2026-10-05,200", "2026-10", 120, 80, ""},
    {"it is overdrawn", "a,2026-10-01,2027-09-30,100", "2026-10", 744, -644, "2026-10-05"},
    {"a top-up takes over an overdraft", "a,2026-10-01,2027-09-30,100\na,2026-10-20,2027-09-30,692",
     "2026-10", 744, 48, "2026-11-02"},
    {"next year's award does not", "a,2026-09-01,2026-10-29,100\na,2026-10-30,2027-09-30,96",
     "2026-10", 48, 48, "2026-11-02"},
    {"the earliest to expire is spent first",
     "a,2026-10-01,2027-09-30,744\na,2026-10-01,2026-10-20,500", "2026-10", 264, 480, "2026-11-20"},
    {"what expires is not counted on", "a,2026-10-01,2026-11-02,9000\na,2026-10-01,2027-09-30,48",
     "2026-10", 744, 8304, "2026-11-04"},
    {"what is yet to begin is", "a,2026-10-01,2027-09-30,984\na,2026-11-05,2027-09-30,240",
     "2026-10", 744, 240, "2026-11-20"},
    {"a prepaid one is never overdrawn", "a,2026-10-01,2027-09-30,100,,yes", "2026-10", 100, 0,
     "2026-10-05"},
    /* 10 of the last 30 days had 24 hours: 8 a day. */
    {"the pace is of 30 days", "a,2026-10-01,2027-09-30,1064", "2026-11", 984, 80, "2026-12-10"},
    {"and skips days with no records", "a,2026-10-01,2027-09-30,1064", "2027-01", 984, 80,
     "2026-12-10"},
};

static void test_hours_are_spent(void **state)
{
    const Spent *spent = *state;
    const char *csv =
        budget_csv(busy_site("", keep(g_strconcat(spent->awards, "\n", NULL))), spent->period);
    assert_near(csv_number(csv, "a", "used_hours"), spent->used, 0);
    assert_near(csv_number(csv, "a", "left_hours"), spent->left, 0);
    assert_string_equal(csv_text(csv, "a", "runs_out"), spent->runs_out);
}

typedef struct {
    const char *name, *row, *message;
} Mistake;

static const Mistake mistakes[] = {
    {"an unknown lab", "zz,2026-10-01,2026-12-31,5", "budgets.csv:2: the lab 'zz' is not in"},
    {"no quantity", "a,2026-10-01,2026-12-31", "budgets.csv:2: give either hours or an amount"},
    {"both", "a,2026-10-01,2026-12-31,5,5", "use two rows"},
    {"no currency", "a,2026-10-01,2026-12-31,,5", "an amount needs a currency"},
    {"nothing", "a,2026-10-01,2026-12-31,0", "hours must be above 0"},
    {"too much", "a,2026-10-01,2026-12-31,2000000000000",
     "budgets.csv:2: hours: '2000000000000' is too large"},
    {"backwards", "a,2026-10-01,2026-09-30,5", "ends on 2026-09-30, before it begins"},
    {"unclear", "a,2026-10-01,2026-12-31,5,,half", "prepaid is 'half'"},
};

static void test_a_mistake_is_named(void **state)
{
    const Mistake *mistake = *state;
    const char *site = finance_site("");
    write_file(site, "budgets.csv", keep(g_strconcat(HEADER, mistake->row, "\n", NULL)));
    Outcome outcome = try_fairbill("budget", "--site", site);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, mistake->message);
}

static void test_only_what_would_be_charged_counts(void **state G_GNUC_UNUSED)
{
    const char *site = finance_site("");
    write_file(site, "qos.txt", "Name|UsageFactor\nnormal|1\nlow|0.5\n");
    write_file(site, "budgets.csv", HEADER "a,2026-10-01,2026-12-31,100\n");
    finance_runs(site, (FinanceRun[]){{"1", "2026-10-02", .hours = 10, .suspended_hours = 4},
                                      {"2", "2026-10-03", .hours = 20, .state = "NODE_FAIL"},
                                      {"3", "2026-10-04", .hours = 8, .qos = "low"},
                                      {0}});
    assert_near(csv_number(budget_csv(site, "2026-10"), "a", "used_hours"), 6 + 4, 0);
}

static void test_money_counts_subsidies_entries_and_refunds(void **state G_GNUC_UNUSED)
{
    const char *site =
        busy_site(MONEY "[subsidy s]\npercent = 25\n", "a,2026-10-01,2027-09-30,,2000\n");
    write_file(site, "entries.csv",
               "date,lab,amount,reason,job\n2026-10-09,a,50,Storage,\n"
               "2026-10-10,a,-20,Outage,\n2026-11-12,a,,Refund,2\n");
    for (int closed = 0; closed < 2; closed++) {
        assert_near(csv_number(budget_csv(site, "2026-10-09"), "a", "used_amount"),
                    9 * 24 * 1.5 + 50, 0);
        assert_near(csv_number(budget_csv(site, "2026-11"), "a", "used_amount"), 744 * 1.5 + 30, 0);
        if (!closed)
            finance_close(site, period_of("2026-10"), NULL);
    }
}

static void test_a_closed_month_counts_as_it_was_closed(void **state G_GNUC_UNUSED)
{
    const char *site = busy_site(MONEY, "");
    finance_close(site, period_of("2026-10"), NULL);
    write_file(site, "budgets.csv", HEADER "a,2026-10-22,2027-09-30,5000\n");
    finance_core_weight(site, 3);
    finance_run(site, "3", "2026-10-25", .hours = 7);
    for (int closed = 0; closed < 2; closed++) {
        assert_near(csv_number(budget_csv(site, "2026-10"), "a", "used_hours"), 240, 0);
        assert_near(csv_number(budget_csv(site, "2026-11"), "a", "used_hours"), 240 + 7 + 3 * 240,
                    0);
        if (!closed)
            finance_close(site, period_of("2026-11"), NULL);
    }
}

static void test_cached_months_follow_the_runs_and_the_site(void **state G_GNUC_UNUSED)
{
    const char *site = busy_site("", "a,2026-10-01,2027-09-30,5000\n");
    for (int again = 0; again < 2; again++)
        assert_near(csv_number(budget_csv(site, "2026-11"), "a", "used_hours"), 984, 0);
    finance_run(site, "3", "2026-10-15", .hours = 6);
    assert_near(csv_number(budget_csv(site, "2026-11"), "a", "used_hours"), 990, 0);
    finance_core_weight(site, 2);
    assert_near(csv_number(budget_csv(site, "2026-11"), "a", "used_hours"), 1980, 0);
    fairbill("ingest", "--site", site, "--undo", "3");
    assert_near(csv_number(budget_csv(site, "2026-11"), "a", "used_hours"), 1968, 0);
}

static void test_today_counts_running_jobs_and_names_missing_days(void **state G_GNUC_UNUSED)
{
    const char *site = finance_site("");
    write_file(site, "budgets.csv", HEADER "a,2026-09-29,2027-09-30,1000\n");
    fairbill("ingest", "--site", site, "--covers", "2026-10-01..2026-10-03",
             write_file(
                 site, "running.txt",
                 "JobID|Account|User|Partition|NodeList|State|Submit|Start|End|Elapsed|AllocTRES\n"
                 "1|a|u|c|c1|RUNNING|2026-10-01T00:00:00|2026-10-01T00:00:00|Unknown|3-05:00:00|"
                 "cpu=2,node=1\n"));
    g_setenv("SOURCE_DATE_EPOCH", "1791097200", true); /* 07:00 on 4 October */
    Outcome outcome = try_fairbill("budget", "--site", site, "--format", "csv");
    g_unsetenv("SOURCE_DATE_EPOCH");
    assert_near(csv_number(outcome.out, "a", "used_hours"), 2 * 77, 0);
    assert_near(csv_number(outcome.out, "a", "daily_hours"), 48, 0);
    assert_string_equal(csv_text(outcome.out, "a", "as_of"), "2026-10-04");
    assert_string_equal(csv_text(outcome.out, "a", "missing_days"), "2");
    assert_contains(outcome.err, "no dump covers 2026-09-29..2026-09-30,");
}

static Budgets *report_budgets(Books *books, const char *name)
{
    g_autoptr(GError) error = NULL;
    Period period = period_of(name);
    g_autoptr(Bill) bill = books_bill(books, period, NULL, &error);
    g_autoptr(Coverage) coverage = books_coverage(books, period, NULL);
    g_autoptr(Standings) standings = NULL;
    g_autoptr(Scores) scores =
        books_scores(books, coverage, books_policy(books, NULL, NULL), &standings, &error);
    g_autoptr(Months) months = months_new(books, NULL, NULL);
    Budgets *budgets = months_budgets(months, coverage, true, &error);
    assert_ok(bill && scores && budgets &&
                  budgets_add_year(budgets, months, coverage, bill, standings, &error),
              &error);
    return budgets;
}

static void test_a_report_has_the_balance_by_day(void **state G_GNUC_UNUSED)
{
    g_autoptr(SiteBooks) books = site_books_open(busy_site("", "a,2026-10-01,2027-01-08,1000\n"));
    g_autoptr(Budgets) budgets = report_budgets(books, "2026-10");
    const AwardBalance *balance = budget_of_lab(budgets, "a")->balances[IN_HOURS];
    assert_int_equal(period_days(balance->span), 100);
    for (int day = 0; day < 100; day++) {
        assert_near(balance->even_by_day[day], 990 - 10 * day, 1e-9);
        if (day < 31)
            assert_near(balance->left_by_day[day], 976 - 24 * day, 1e-9);
        else
            assert_true(isnan(balance->left_by_day[day]));
    }
    assert_true(period_is_empty(budgets->year));
}

typedef struct {
    const char *name, *awards, *words;
} Worded;

static const Worded wordings[] = {
    {"running out", "a,2026-10-01,2027-09-30,984\n",
     "240 of 984 billing hours are left. At the recent pace of 24.0 billing hours a day, the "
     "budget runs out on 10 November 2026, before its end on 30 September 2027."},
    {"lasting", "a,2026-10-01,2026-11-05,,2000\n",
     "USD 512.00 of USD 2,000.00 is left. At the recent pace of USD 48.00 a day, the budget lasts "
     "to its end on 5 November 2026."},
    {"ended", "a,2026-10-01,2026-10-05,300\n",
     "180 of 300 billing hours went unused. The budget ended on 5 October 2026, and does not carry "
     "over."},
    {"overdrawn", "a,2026-10-01,2027-09-30,100\n",
     "The budget of 100 billing hours is overdrawn by 644 billing hours. It ran out on 5 October "
     "2026, and was to last until 30 September 2027."},
    {"prepaid, with days missing", "a,2026-09-29,,100,,yes\n",
     "The prepaid balance of 100 billing hours is spent. It ran out on 5 October 2026. Use beyond "
     "it is charged. Records are missing for 2 of its days, so more may have been used."},
};

static void test_a_balance_is_worded(void **state)
{
    const Worded *worded = *state;
    g_autoptr(SiteBooks) books = site_books_open(busy_site(MONEY, worded->awards));
    g_autoptr(Budgets) budgets = report_budgets(books, "2026-10");
    AwardBalance *const *balances = budget_of_lab(budgets, "a")->balances;
    g_assert(balances);
    const AwardBalance *balance = balances[balances[IN_HOURS] ? IN_HOURS : IN_MONEY];
    assert_string_equal(keep(g_strjoin(" ", keep(balance_lead(budgets, balance)),
                                       keep(balance_outlook(budgets, balance)), NULL)),
                        worded->words);
}

typedef struct {
    const char *name, *settings, *period;
    bool closed;
    double hours, net; /* 0 where there is no year to date */
} Year;

/* With a late job of 6 hours in October, a charge of 50 by hand, and 100 hours prepaid. */
static const Year years[] = {
    {"with no money", "", "2026-11", false, 990, 0},
    {"with no money, closed", "", "2026-11", true, 990, 0},
    {"open", MONEY, "2026-11", false, 990, 2 * 890 + 50},
    {"closed", MONEY, "2026-11", true, 990, 2 * 890 + 50},
    {"a month with nothing", MONEY, "2026-12", true, 990, 2 * 890 + 50},
    {"part of a month", MONEY, "2026-11-03..2026-11-05", false, 750 + 120, 2 * 770 + 50},
    {"January", MONEY, "2027-01", false, 0, 0},
    {"January of a fiscal year", MONEY "fiscal_year_starts = November\n", "2027-01", false, 240,
     480},
};

static void test_the_year_to_date_is_the_sum_of_its_bills(void **state)
{
    const Year *year = *state;
    const char *site = busy_site(year->settings, "a,2026-10-01,2027-09-30,100,,yes\n");
    if (*year->settings)
        write_file(site, "entries.csv", "date,lab,amount,reason\n2026-10-09,a,50,Storage\n");
    if (year->closed)
        finance_close(site, period_of("2026-10"), NULL);
    finance_run(site, "3", "2026-10-15", .hours = 6);
    g_autoptr(SiteBooks) books = site_books_open(site);
    g_autoptr(Budgets) budgets = report_budgets(books, year->period);
    assert_int_equal(period_is_empty(budgets->year), year->hours == 0);
    assert_near(amount_hours(budget_of_lab(budgets, "a")->year_billing), year->hours, 0);
    assert_int_equal(budget_of_lab(budgets, "a")->year_net, 100 * year->net);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_what_would_be_charged_counts),
        cmocka_unit_test(test_money_counts_subsidies_entries_and_refunds),
        cmocka_unit_test(test_a_closed_month_counts_as_it_was_closed),
        cmocka_unit_test(test_cached_months_follow_the_runs_and_the_site),
        cmocka_unit_test(test_today_counts_running_jobs_and_names_missing_days),
        cmocka_unit_test(test_a_report_has_the_balance_by_day),
    };
    return run_cases(cases, test_hours_are_spent) + run_cases(mistakes, test_a_mistake_is_named) +
           run_cases(wordings, test_a_balance_is_worded) +
           run_cases(years, test_the_year_to_date_is_the_sum_of_its_bills) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
