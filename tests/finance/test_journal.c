/* test_journal.c - posting each closed row once gives every fund its true total. */
#include "support/finance_site.h"
#include "support/support.h"

#include "fairbill/base/words.h"
#include "fairbill/finance/budgeting.h"
#include "fairbill/finance/finance.h"

#define MONEY "[finance]\ncurrency = USD\nprice = 1\n"

static const char *journal_of(const char *site, const char *period)
{
    const char *out = scratch_folder();
    fairbill("report", "--site", site, "--period", period, "--only", "finance", "--out", out);
    return read_file(path_in(out, "journal.csv"));
}

static void test_a_row_says_what_to_debit_and_credit(void **state G_GNUC_UNUSED)
{
    const char *site =
        finance_site(MONEY "debit_account = {fund}-6500\ncredit_account = RC-4000\n"
                           "[subsidy start]\nlab = a\npercent = 30\npaid_by = DEAN\n");
    write_file(site, "entries.csv", "date,lab,amount,reason\n2026-10-09,b,-4,Outage\n");
    finance_run(site, "1", "2026-10-05", .hours = 10);
    const char *csv = journal_of(site, "2026-10");
    assert_contains(csv, ",7.00,J202610-draft-001,F-1-6500,RC-4000,7.00,");
    assert_contains(csv, ",-4.00,J202610-draft-002,RC-4000,F-2-6500,4.00,");
    assert_contains(csv, ",3.00,J202610-draft-003,DEAN-6500,RC-4000,3.00,");
}

static void test_closing_again_adds_only_what_changed(void **state G_GNUC_UNUSED)
{
    const char *site = finance_site(MONEY);
    finance_runs(site, (FinanceRun[]){{"1", "2026-10-05", .hours = 10},
                                      {"2", "2026-10-05", .hours = 3, .lab = "b"},
                                      {0}});
    finance_close(site, period_of("2026-10"), NULL);
    const char *first = journal_of(site, "2026-Q4");
    finance_reopen(site, period_of("2026-10"));
    write_file(site, "funds.csv", "lab,fund\nb,F-3\n");
    finance_close(site, period_of("2026-10"), NULL);
    const char *second = journal_of(site, "2026-Q4");
    assert_true(g_str_has_prefix(second, first));
    const char *added = second + strlen(first);
    assert_contains(added, "Correction: Usage, October 2026: "
                           "b\",USD,-3,-3.00,0.00,-3.00,J202610-2-001,income,F-2,3.00");
    assert_contains(added, "J202610-2-002,F-3,income,3.00");
    assert_lacks(added, "F-1");
}

static void test_the_halves_of_a_closed_month_make_the_month(void **state G_GNUC_UNUSED)
{
    const char *site = finance_site(MONEY);
    write_file(site, "entries.csv", "date,lab,amount,reason\n2026-10-02,a,5,Storage\n");
    finance_run(site, "1", "2026-10-15", .hours = 40);
    finance_close(site, period_of("2026-10"), NULL);
    finance_settings(site, "[finance]\ncurrency = USD\nprice = 3\n");
    finance_run(site, "2", "2026-10-20", .hours = 7);
    assert_near(
        csv_sum(finance_csv(site, "charges", "2026-10-01..2026-10-15", "--by", "lab"), "net"),
        24 + 5, 0);
    assert_near(
        csv_sum(finance_csv(site, "charges", "2026-10-16..2026-10-31", "--by", "lab"), "net"), 16,
        0);
    assert_string_equal(csv_text(journal_of(site, "2026-10-01..2026-10-15"), "F-1", "status"),
                        "part-month");
}

static void test_a_change_of_zone_loses_no_hour(void **state G_GNUC_UNUSED)
{
    static const char *const zones[] = {"America/New_York", "Asia/Tokyo", "Pacific/Kiritimati"};
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        const char *site = finance_site(MONEY);
        finance_runs(site, (FinanceRun[]){{"4", "2026-10-02", .hours = 5},
                                          {"1", "2026-10-31", .hours = 30, 9},
                                          {"2", "2026-11-30", .hours = 40, 5},
                                          {0}});
        finance_close(site, period_of("2026-10"), NULL);
        finance_close(site, period_of("2026-12"), NULL);
        write_file(site, "fairbill.ini",
                   keep(g_strconcat("[site]\ntimezone = ", zones[i],
                                    "\n[billing]\npolicy = slurm.conf\n" MONEY, NULL)));
        finance_close(site, period_of("2026-11"), NULL);
        finance_runs(
            site,
            (FinanceRun[]){{"4", "2026-10-02", .hours = 5}, {"3", "2026-10-31", .hours = 30}, {0}});
        assert_near(csv_sum(finance_csv(site, "charges", "2026-11", "--by", "lab"), "net"), 15 + 19,
                    0);
        assert_near(csv_sum(finance_csv(site, "charges", "2026-10..2027-01", "--by", "job"), "net"),
                    105, 0);
    }
}

enum {
    MONTHS = 4,
    LABS = 2,
    FUNDS = 4,
    PAYER = FUNDS - 1,
    JOBS = 8,
    MOST_ENTRIES = 12,
    STEPS = 70,
    SEEDS = 6,
    HOURS_PRICE = 2
};

/* What a month charges by. Days before the 15th are split between `early` and the lab's own fund.
 */
typedef struct {
    int dollars, subsidy_tenths;
    struct {
        int own, early, early_tenths;
    } labs[LABS];
} Rules;

/* The same books, kept by plain arithmetic. Job i is in month i % MONTHS, early if i < MONTHS. */
typedef struct {
    const char *site;
    GRand *random;
    Rules today, kept[MONTHS];
    bool closed[MONTHS];
    struct {
        int lab, hours;
        bool refunded;
    } jobs[JOBS];
    struct {
        int lab, month, dollars;
        bool early;
    } entries[MOST_ENTRIES];
    int entry_count;
    GHashTable *posted;  /* entry -> "fund cents" */
    Money ledger[FUNDS]; /* with what was prepaid */
    /* Each lab has one prepaid award. With hours, the price stays the same, so money tells them. */
    enum { NO_AWARDS, DEPOSITS, FREE_HOURS } awards;
    int most_granted;
} Twin;

static const char *const lab_names[LABS] = {"a", "b"};

static int roll(const Twin *twin, int sides)
{
    return g_rand_int_range(twin->random, 0, sides);
}

static Period twin_month(int month)
{
    return period_month(day_from_date((Date){2026, 1, 1}), month);
}

static DateText twin_day(int month, bool early)
{
    return day_iso(twin_month(month).first + (early ? 3 : 16));
}

static void change_site(Twin *twin)
{
    Rules *rules = &twin->today;
    *rules = (Rules){.dollars = 1 + roll(twin, 5)};
    rules->dollars = twin->awards == FREE_HOURS ? HOURS_PRICE : rules->dollars;
    rules->subsidy_tenths = roll(twin, 3) * 2;
    g_autoptr(GString) labs = g_string_new("account,fund\n");
    g_autoptr(GString) funds = g_string_new("lab,fund,percent,from,until\n");
    for (int lab = 0; lab < LABS; lab++) {
        rules->labs[lab].own = roll(twin, PAYER);
        rules->labs[lab].early = roll(twin, PAYER);
        rules->labs[lab].early_tenths = roll(twin, 11);
        g_string_append_printf(labs, "%s,%d\n", lab_names[lab], rules->labs[lab].own);
        for (int month = 0; month < MONTHS; month++)
            g_string_append_printf(funds, "%s,%d,%d,%s,%s\n", lab_names[lab],
                                   rules->labs[lab].early, 10 * rules->labs[lab].early_tenths,
                                   day_iso(twin_month(month).first).text,
                                   day_iso(twin_month(month).first + 13).text);
    }
    write_file(twin->site, "labs.csv", labs->str);
    write_file(twin->site, "funds.csv", funds->str);
    /* Other nodes mean another rollup, so closed months are then priced run by run. */
    finance_settings(
        twin->site,
        keep(g_strdup_printf(
            "[finance]\ncurrency = USD\nprice = %d\n[subsidy s]\npercent = %d\npaid_by = %d\n%s",
            rules->dollars, 10 * rules->subsidy_tenths, PAYER,
            rules->dollars % 2 ? "[nodes g1]\ngpu = h200\n" : "")));
}

static void change_awards(Twin *twin)
{
    if (twin->awards == NO_AWARDS)
        return;
    int granted = 1 + roll(twin, 25);
    twin->most_granted = MAX(twin->most_granted, granted);
    g_autoptr(GString) rows = g_string_new(NULL);
    g_string_printf(rows, "lab,from,until,%s,prepaid\n",
                    twin->awards == DEPOSITS ? "amount" : "hours");
    for (int lab = 0; lab < LABS; lab++)
        g_string_append_printf(rows, "%s,2026-01-01,%d-12-31,%d,yes\n", lab_names[lab],
                               2026 + roll(twin, 2), granted);
    write_file(twin->site, "budgets.csv", rows->str);
}

static void change_job(Twin *twin)
{
    int id = roll(twin, JOBS);
    if (!twin->jobs[id].refunded)
        twin->jobs[id].lab = roll(twin, LABS);
    twin->jobs[id].hours += 1 + roll(twin, 9);
    finance_job(twin->site, id + 1, lab_names[twin->jobs[id].lab], "c1", 1,
                twin_day(id % MONTHS, id < MONTHS).text, twin->jobs[id].hours);
}

static void add_entry(Twin *twin)
{
    int id = roll(twin, JOBS), month = roll(twin, MONTHS), at = twin->entry_count;
    if (roll(twin, 2) && twin->jobs[id].hours > 0 && !twin->jobs[id].refunded) {
        twin->jobs[id].refunded = true;
        append_file(twin->site, "entries.csv",
                    words_of("%s,%s,,Refund,%d\n", twin_day(month, false).text,
                             lab_names[twin->jobs[id].lab], id + 1)
                        .text);
    } else if (at < MOST_ENTRIES) {
        twin->entries[at].lab = roll(twin, LABS);
        twin->entries[at].month = month;
        twin->entries[at].dollars = roll(twin, 2) ? 3 : -2;
        twin->entries[at].early = roll(twin, 2);
        append_file(twin->site, "entries.csv",
                    words_of("%s,%s,%d,By hand,\n", twin_day(month, twin->entries[at].early).text,
                             lab_names[twin->entries[at].lab], twin->entries[at].dollars)
                        .text);
        twin->entry_count++;
    }
}

static void close_month(Twin *twin, int month)
{
    finance_close(twin->site, twin_month(month), NULL);
    twin->closed[month] = true;
    twin->kept[month] = twin->today;
}

static void close_or_reopen(Twin *twin)
{
    int month = roll(twin, MONTHS);
    if (!twin->closed[month]) {
        close_month(twin, month);
        return;
    }
    finance_reopen(twin->site, twin_month(month));
    twin->closed[month] = false;
}

static const Rules *rules_of(const Twin *twin, int month)
{
    return twin->closed[month] ? &twin->kept[month] : &twin->today;
}

static void charge(Money *totals, const Rules *rules, int lab, bool early, Money cents)
{
    Money part = early ? cents * rules->labs[lab].early_tenths / 10 : 0;
    totals[rules->labs[lab].early] += part;
    totals[rules->labs[lab].own] += cents - part;
}

static void find_true_totals(const Twin *twin, Money *totals)
{
    for (int id = 0; id < JOBS; id++) {
        const Rules *rules = rules_of(twin, id % MONTHS);
        Money list = twin->jobs[id].refunded ? 0 : 100 * rules->dollars * twin->jobs[id].hours;
        totals[PAYER] += list * rules->subsidy_tenths / 10;
        charge(totals, rules, twin->jobs[id].lab, id < MONTHS,
               list * (10 - rules->subsidy_tenths) / 10);
    }
    for (int i = 0; i < twin->entry_count; i++)
        charge(totals, rules_of(twin, twin->entries[i].month), twin->entries[i].lab,
               twin->entries[i].early, 100 * (Money)twin->entries[i].dollars);
}

/* No lab has more prepaid than it was ever granted, and its balance shows what it had. */
static void check_awards(const Twin *twin, Books *books, const Bill *bill)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Months) months = months_new(books, NULL, NULL);
    g_autoptr(Coverage) coverage = books_coverage(books, bill->period, NULL);
    g_autoptr(Budgets) budgets = months_budgets(months, coverage, false, &error);
    assert_ok(budgets, &error);
    bool in_hours = twin->awards == FREE_HOURS;
    for (int lab = 0; twin->awards != NO_AWARDS && lab < LABS; lab++) {
        const AwardBalance *balance =
            budget_of_lab(budgets, lab_names[lab])->balances[in_hours ? IN_HOURS : IN_MONEY];
        Due sum = bill_of_lab(bill, lab_names[lab]).sum;
        double prepaid = (double)sum.less[LESS_PREPAID] / 100 / (in_hours ? HOURS_PRICE : 1);
        double used = in_hours ? amount_hours(balance->used) : (double)balance->used / 100;
        assert_true(prepaid >= 0 && prepaid <= twin->most_granted);
        if (balance->left > 0)
            assert_near(used, prepaid, 1e-9);
        else
            assert_true(prepaid >= used);
    }
}

/* Posts the closed rows that are new. What is still open must make up the true totals. */
static void post_and_check(Twin *twin, bool all_closed)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SiteBooks) books = site_books_open(twin->site);
    g_autoptr(Bill) bill =
        books_bill(books, (Period){twin_month(0).first, twin_month(MONTHS + 1).last}, NULL, &error);
    g_autoptr(Journal) journal = bill ? books_journal(books, bill, false, &error) : NULL;
    assert_ok(journal, &error);
    Money totals[FUNDS] = {0}, open[FUNDS] = {0};
    unsigned closed = 0;
    for (unsigned i = 0; journal && i < journal->rows->len; i++) {
        const JournalRow *row = &g_array_index(journal->rows, JournalRow, i);
        int fund = *row->fund - '0';
        if (!row->closed) {
            assert_false(all_closed);
            open[fund] += row->due.net + row->due.less[LESS_PREPAID];
            continue;
        }
        Words text = words_of("%s %" G_GINT64_FORMAT, row->fund, row->due.net);
        if (!g_hash_table_contains(twin->posted, row->entry)) {
            g_hash_table_insert(twin->posted, g_strdup(row->entry), g_strdup(text.text));
            twin->ledger[fund] += row->due.net + row->due.less[LESS_PREPAID];
        }
        assert_string_equal(g_hash_table_lookup(twin->posted, row->entry), text.text);
        closed++;
    }
    assert_int_equal(closed, g_hash_table_size(twin->posted));
    find_true_totals(twin, totals);
    /* Free hours also spare the fund that pays the subsidy, so then only the sum is known. */
    Money gap = 0;
    for (int fund = 0; fund < FUNDS; fund++) {
        gap += twin->ledger[fund] + open[fund] - totals[fund];
        if (twin->awards != FREE_HOURS || fund == FUNDS - 1)
            assert_int_equal(gap, 0);
    }
    check_awards(twin, books, bill);
}

static void test_any_order_of_events_posts_each_fund_its_true_total(void **state G_GNUC_UNUSED)
{
    static void (*const events[])(Twin *) = {change_site,    change_awards, change_job,
                                             change_job,     add_entry,     close_or_reopen,
                                             close_or_reopen};
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GHashTable) posted =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        Twin twin = {
            .site = finance_site(""), .random = random, .posted = posted, .awards = seed % 3};
        write_file(twin.site, "entries.csv", "date,lab,amount,reason,job\n");
        change_site(&twin);
        change_awards(&twin);
        for (int step = 0; step < STEPS; step++) {
            events[roll(&twin, G_N_ELEMENTS(events))](&twin);
            post_and_check(&twin, false);
        }
        for (int month = 0; month < MONTHS; month++)
            if (!twin.closed[month])
                close_month(&twin, month);
        finance_close(twin.site, twin_month(MONTHS), NULL);
        post_and_check(&twin, true);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_row_says_what_to_debit_and_credit),
        cmocka_unit_test(test_closing_again_adds_only_what_changed),
        cmocka_unit_test(test_the_halves_of_a_closed_month_make_the_month),
        cmocka_unit_test(test_a_change_of_zone_loses_no_hour),
        cmocka_unit_test(test_any_order_of_events_posts_each_fund_its_true_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
