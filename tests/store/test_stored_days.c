/* test_stored_days.c - a day's sums are kept while the nodes of its runs stand, and no longer. */
#include "fairbill/books/books.h"
#include "fairbill/ingest/undo.h"
#include "support/stores.h"

#include <stdio.h>

#define HEADER "JobID|Account|State|Submit|Start|End|NodeList|AllocTRES\n"

enum { FIRST_DAY = 20727, DAYS = 24, NODE_COUNT = 5, STEPS = 60 }; /* from 2026-10-01 */

static const Period all_days = {FIRST_DAY, FIRST_DAY + DAYS + 3};

static void add_run(GString *dump, int job, Day day, int hours, const char *hosts)
{
    int64_t start = (int64_t)day * SECONDS_PER_DAY + SECONDS_PER_HOUR;
    g_string_append_printf(dump, "%d|kelp|COMPLETED|%ld|%ld|%ld|%s|cpu=1,node=1\n", job, start,
                           start, start + (int64_t)hours * SECONDS_PER_HOUR, hosts);
}

/* Seconds, each weighed by a hash of its run's placement. */
typedef struct {
    Store *store;
    Period days;
    int64_t by_day, by_run;
} Weighing;

static int64_t weight_of(const Weighing *weighing, const Holding *holding)
{
    return g_str_hash(store_venue(weighing->store, holding->venue)->placement) % 1000003;
}

static bool weigh_uses(const DailyUse *uses, size_t count, void *context,
                       GError **error G_GNUC_UNUSED)
{
    Weighing *weighing = context;
    for (size_t i = 0; i < count; i++)
        weighing->by_day += uses[i].held.seconds * weight_of(weighing, &uses[i].holding);
    return true;
}

static bool weigh_run(const StoredRun *run, void *context, GError **error G_GNUC_UNUSED)
{
    Weighing *weighing = context;
    int64_t from = MAX(run->times.start, (int64_t)weighing->days.first * SECONDS_PER_DAY);
    int64_t to = MIN(run->times.end, (int64_t)(weighing->days.last + 1) * SECONDS_PER_DAY);
    weighing->by_run += MAX(to - from, 0) * weight_of(weighing, &run->holding);
    return true;
}

static Weighing weigh(const char *folder, Period days)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Site) site = load_site(folder);
    g_autoptr(Books) books = books_open(site, NULL, NULL);
    Weighing weighing = {books->store, days, 0, 0};
    assert_ok(store_each_day(books->store, days, weigh_uses, &weighing, &error) &&
                  store_each_run(books->store, 0, INT32_MAX, weigh_run, &weighing, &error),
              &error);
    return weighing;
}

static void ingest(const char *folder, const char *dump)
{
    g_autoptr(Site) site = load_site(folder);
    g_autoptr(Books) books = books_open(site, NULL, NULL);
    ingest_text(books->store, dump);
}

static void undo_latest(const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Site) site = load_site(folder);
    g_autoptr(Books) books = books_open(site, NULL, NULL);
    g_autoptr(GPtrArray) dumps = ingested_dumps(books->store, NULL);
    if (dumps->len == 0)
        return;
    int64_t id = ((const Source *)dumps->pdata[dumps->len - 1])->id;
    g_autoptr(GPtrArray) undone = ingest_undo(books->store, id, id, 0, &error);
    assert_ok(undone, &error);
}

static void change_a_copy(const char *folder, GRand *random)
{
    g_autofree char *name = g_strdup_printf(
        "slurm.%s.conf", day_iso(FIRST_DAY + 4 * g_rand_int_range(random, 0, DAYS / 4 + 2)).text);
    g_autoptr(GString) conf = g_string_new("PriorityFlags=\n");
    int part_listed = g_rand_int_range(random, 0, 6); /* in fifths */
    for (int node = 0; node < NODE_COUNT; node++)
        if (g_rand_int_range(random, 0, 5) < part_listed)
            g_string_append_printf(conf, "NodeName=n%d CPUs=4 Gres=gpu:%s:1\n", node,
                                   g_rand_int_range(random, 0, 4) ? "a100" : "h200");
    write_file(folder, name, conf->str);
    if (g_rand_int_range(random, 0, 3) == 0)
        remove(path_in(folder, name));
}

/* A job's start is fixed by its number, so some runs are replaced by longer ones. */
static void ingest_some_runs(const char *folder, GRand *random)
{
    static const char *const hosts[] = {"n0", "n1", "n2", "n3", "n4", "n[0-1]"};
    g_autoptr(GString) dump = g_string_new(HEADER);
    for (int job = g_rand_int_range(random, 1, 40); job < 80;
         job += g_rand_int_range(random, 1, 40))
        add_run(dump, job, FIRST_DAY + job % DAYS, g_rand_int_range(random, 1, 60),
                hosts[job / 7 % G_N_ELEMENTS(hosts)]);
    ingest(folder, dump->str);
}

static void an_outdated_day_is_never_used(void **state G_GNUC_UNUSED)
{
    int64_t weighed = 0;
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const char *folder = utc_site(NULL, "");
        for (int step = 0; step < STEPS; step++) {
            int choice = g_rand_int_range(random, 0, 10);
            if (choice < 5)
                change_a_copy(folder, random);
            else if (choice < 9)
                ingest_some_runs(folder, random);
            else
                undo_latest(folder);
            Day first = FIRST_DAY + g_rand_int_range(random, 0, DAYS);
            Weighing weighing = weigh(folder, step % 3 ? (Period){first, first + 2} : all_days);
            if (weighing.by_day != weighing.by_run)
                fail_msg("seed %u, step %d: the days are not the sum of the runs", seed, step);
            weighed += weighing.by_run;
        }
    }
    assert_true(weighed > 0);
}

/* With the runs gone behind its back, the store has usage only on days that it does not sum again.
 */
static void a_change_leaves_earlier_days_alone(void **state G_GNUC_UNUSED)
{
    const char *folder = utc_site("NodeName=n0 CPUs=4\n", "");
    g_autoptr(GString) dump = g_string_new(HEADER);
    add_run(dump, 1, FIRST_DAY, 1, "n0");
    add_run(dump, 2, FIRST_DAY + 10, 1, "n1");
    ingest(folder, dump->str);
    add_run(dump, 3, FIRST_DAY + 20, 1, "n0");
    ingest(folder, dump->str);
    undo_latest(folder);

    query_store(path_in(folder, "fairbill.db"), "DELETE FROM run");
    write_file(folder, "slurm.2026-11-01.conf", "NodeName=n[0-1] CPUs=4\n");
    assert_true(weigh(folder, (Period){FIRST_DAY, FIRST_DAY}).by_day > 0);
    assert_int_equal(weigh(folder, (Period){FIRST_DAY + 1, all_days.last}).by_day, 0);
}

static void runs_added_under_a_passing_change_are_counted(void **state G_GNUC_UNUSED)
{
    const char *folder = utc_site("NodeName=n0 CPUs=4\n", "");
    g_autoptr(GString) dump = g_string_new(HEADER);
    add_run(dump, 1, FIRST_DAY, 1, "n0");
    ingest(folder, dump->str);
    int64_t one_hour = weigh(folder, all_days).by_day;

    const char *copy = write_file(folder, "slurm.2026-09-01.conf", "NodeName=n0 CPUs=8\n");
    add_run(dump, 2, FIRST_DAY, 2, "n0");
    ingest(folder, dump->str);
    remove(copy);
    assert_int_equal(weigh(folder, all_days).by_day, 3 * one_hour);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outdated_day_is_never_used),
        cmocka_unit_test(a_change_leaves_earlier_days_alone),
        cmocka_unit_test(runs_added_under_a_passing_change_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
