/* test_revisions.c - what a later dump may change of a stored run: its Start, allocation, id and
 * measured use. */
#include <fcntl.h>
#include <unistd.h>

#include "fairbill/ingest/undo.h"
#include "support/stores.h"

#define ZONE "America/New_York"

static IngestCounts ingest_as(Store *store, const char *dump, IngestRequest request)
{
    g_autoptr(GError) error = NULL;
    request.descriptor = open(dump_file(dump), O_RDONLY);
    request.name = "dump";
    request.dump_zone = store_zone(store);
    request.now = 1800000000;
    IngestCounts counts;
    assert_ok(ingest_dump(store, &request, &counts, &error), &error);
    close(request.descriptor);
    return counts;
}

static void undo_from(Store *store, int64_t first)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) undone = ingest_undo(store, first, INT64_MAX, 0, &error);
    assert_ok(undone, &error);
    check_rollup(store, ZONE);
}

typedef struct {
    const char *name, *first, *second;
    const char *want; /* CPUs, memory, billing and devices */
    int amended;
} AmendCase;

#define FINISHED(tres)                                                                             \
    "JobID|Account|State|Submit|Start|End|AllocTRES\n"                                             \
    "7|kelp|COMPLETED|1791194400|1791194400|1791198007|" tres "\n"

static const AmendCase amend_cases[] = {
    {"fewer CPUs", FINISHED("billing=100,cpu=100"), FINISHED("billing=4,cpu=4"), "4|0|4|\n", 1},
    {"more CPUs", FINISHED("billing=4,cpu=4"), FINISHED("billing=9,cpu=9"), "9|0|9|\n", 1},
    {"billing alone", FINISHED("billing=9,cpu=4"), FINISHED("billing=2,cpu=4"), "4|0|2|\n", 1},
    {"less memory", FINISHED("cpu=4,mem=64G"), FINISHED("cpu=4,mem=2G"), "4|2048||\n", 1},
    {"a GPU taken away", FINISHED("billing=90,cpu=4,gres/gpu=1"), FINISHED("billing=4,cpu=4"),
     "4|0|4|\n", 1},
    {"billing that falls under 1", FINISHED("billing=50,cpu=100"), FINISHED("cpu=1"), "1|0|0|\n",
     1},
    {"memory that is only rounded", FINISHED("cpu=1,mem=10000M"), FINISHED("cpu=1,mem=9.77G"),
     "1|10000||\n", 0},
    {"figures that are left out", FINISHED("billing=4,cpu=4,mem=1G"), FINISHED("cpu=4"),
     "4|1024|4|\n", 0},
};

static void the_later_allocation_stands(void **state)
{
    const AmendCase *test = *state;
    const char *path = new_store_path();
    g_autoptr(Store) store = open_test_store(path);
    ingest_text(store, test->first);
    const char *before = describe_runs(store);
    IngestCounts counts = ingest_text(store, test->second);
    assert_int_equal(counts.amended, test->amended);
    assert_int_equal(counts.amended_jobs[0].number, test->amended ? 7 : 0);
    assert_string_equal(query_store(path, "SELECT cpus, memory_mib, billing, devices FROM runs"),
                        test->want);
    check_rollup(store, ZONE);
    assert_int_equal(ingest_text(store, test->second).known, 1);
    undo_from(store, 2);
    assert_same_lines(describe_runs(store), before);
}

#define TIMES "JobID|Account|State|Submit|Start|End|ElapsedRaw|AllocTRES\n"

/* In a file, a Start on the quarter hour may be where sacct -T cut the run. */
static void a_collected_start_is_never_a_cut(void **state G_GNUC_UNUSED)
{
    for (int collected = 0; collected <= 1; collected++) {
        const char *path = new_store_path();
        g_autoptr(Store) store = open_test_store(path);
        ingest_text(store, TIMES "7|kelp|RUNNING|1791194000|1791194100|Unknown|60|cpu=1\n");
        const char *ended = TIMES "7|kelp|COMPLETED|1791194000|1791194400|1791194420|20|cpu=1\n";
        ingest_as(store, ended, (IngestRequest){.collected = collected});
        assert_string_equal(query_store(path, "SELECT seconds FROM runs"),
                            collected ? "20\n" : "320\n");
        ingest_as(store, ended, (IngestRequest){.collected = true});
        assert_string_equal(query_store(path, "SELECT seconds FROM runs"), "20\n");
    }
}

typedef struct {
    const char *name, *dump;
    const char *seconds; /* of job 7, which was seen going 300 s before its Start in `dump` */
} BootCase;

#define GOING TIMES "7|kelp|RUNNING|1791194000|1791194100|Unknown|60|cpu=1\n"
#define ENDED "7|kelp|COMPLETED|1791194000|1791194400|1791194420|20|cpu=1\n"
#define ACROSS "6|kelp|COMPLETED|1791193000|1791193007|1791195007|2000|cpu=1\n"
#define CUT "6|kelp|COMPLETED|1791193000|1791194400|1791195007|607|cpu=1\n"

static const BootCase boot_cases[] = {
    {"an earlier job runs across the Start", TIMES ACROSS ENDED, "20\n"},
    {"a later job runs across the Start",
     TIMES ENDED "8|kelp|RUNNING|1791194001|1791194002|Unknown|900|cpu=1\n", "20\n"},
    {"it ends in the second of its boot",
     TIMES ACROSS "7|kelp|FAILED|1791194000|1791194400|1791194400|0|cpu=1\n", "0\n"},
    {"every job is cut there", TIMES CUT ENDED, "320\n"},
    {"a piece from an earlier window is joined on",
     TIMES "5|kelp|COMPLETED|1791190000|1791190007|1791190107|100|cpu=1\n" CUT ENDED, "320\n"},
    {"overlapping dumps are joined", TIMES CUT ENDED ACROSS, "320\n"},
    {"overlapping dumps are joined and sorted",
     TIMES ACROSS CUT "7|kelp|RUNNING|1791194000|1791194100|1791194410|310|cpu=1\n" ENDED, "320\n"},
};

static void the_dump_tells_a_boot_from_a_cut(void **state)
{
    const BootCase *test = *state;
    const char *dumps[] = {GOING, test->dump};
    for (int first = 0; first <= 1; first++) {
        const char *path = new_store_path();
        g_autoptr(Store) store = open_test_store(path);
        ingest_text(store, dumps[first]);
        const char *before = describe_runs(store);
        for (int i = 1; i <= 3; i++) {
            IngestCounts counts = ingest_text(store, dumps[(first + i) % 2]);
            assert_true(i == 1 || counts.added + counts.updated == 0);
            assert_string_equal(query_store(path, "SELECT seconds FROM runs WHERE job_id = '7'"),
                                test->seconds);
        }
        check_rollup(store, ZONE);
        undo_from(store, 2);
        assert_same_lines(describe_runs(store), before);
    }
}

static void a_whole_dump_mends_a_billed_boot(void **state G_GNUC_UNUSED)
{
    const char *path = new_store_path();
    g_autoptr(Store) store = open_test_store(path);
    ingest_text(store, GOING);
    ingest_text(store, TIMES ENDED);
    assert_int_equal(ingest_text(store, TIMES ACROSS ENDED).updated, 1);
    assert_int_equal(check_rollup(store, ZONE), 2000 + 20);
}

enum { FIRST = 1791194407, TASKS = 60 };

/* Three arrays, a heterogeneous job and plain jobs, which share Submits and many of their times. */
static const char *tasks_dump(unsigned seed, bool raw, int from, int taken, int64_t *seconds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *dump = g_string_new(raw ? "JobIDRaw" : "JobID");
    g_string_append(dump, "|Account|User|State|Submit|Start|End|ElapsedRaw|AllocTRES\n");
    for (int i = 0; i < TASKS; i++) {
        int group = i / 12, base = 100 + group * 12;
        int start = 1000 * g_rand_int_range(random, 1, 5) + 1;
        int end = start + 1000 * g_rand_int_range(random, 1, 4);
        *seconds += end - start;
        if (start >= taken || end < from)
            continue;
        if (raw || group == 4)
            g_string_append_printf(dump, "%d", 100 + i);
        else
            g_string_append_printf(dump, "%d%c%d", base, group == 3 ? '+' : '_', i % 12);
        bool going = end > taken;
        g_string_append_printf(dump, "|kelp|ines|%s|%d|%d|%s|%d|billing=2,cpu=2\n",
                               going ? "RUNNING" : "COMPLETED", FIRST + group / 3, FIRST + start,
                               going ? "Unknown" : keep(g_strdup_printf("%d", FIRST + end)),
                               MIN(end, taken) - start);
    }
    return keep(g_string_free(dump, false));
}

static void tasks_count_once_under_either_id(void **state G_GNUC_UNUSED)
{
    for (unsigned seed = 1; seed <= 24; seed++) {
        const char *path = new_store_path();
        g_autoptr(Store) store = open_test_store(path);
        int64_t seconds = 0;
        bool raw = seed % 2;
        const char *dumps[] = {
            tasks_dump(seed, raw, 0, 3500, &seconds),
            tasks_dump(seed, !raw, 3500, 9000, &(int64_t){0}),
            tasks_dump(seed, seed % 4 < 2, 0, 9000, &(int64_t){0}),
        };
        ingest_text(store, dumps[seed / 4 % 3]);
        const char *first = describe_runs(store);
        for (unsigned i = 1; i < 6; i++) {
            IngestCounts counts = ingest_text(store, dumps[(seed / 4 + i * (1 + seed / 13)) % 3]);
            if (i < 2)
                continue;
            assert_int_equal(check_rollup(store, ZONE), seconds);
            assert_string_equal(query_store(path, "SELECT count(*), sum(finished) FROM runs"),
                                "60|60\n");
            assert_true(i < 3 || counts.added == 0);
        }
        undo_from(store, 2);
        assert_same_lines(describe_runs(store), first);
    }
}

static void a_piece_under_another_id_is_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Store) store = open_test_store(new_store_path());
    ingest_text(store, TIMES "41_7|kelp|COMPLETED|1791194000|1791194100|1791198007|3907|cpu=1\n");
    const char *piece = dump_file("JobIDRaw|Account|State|Submit|Start|End|AllocTRES\n"
                                  "48|kelp|COMPLETED|1791194000|1791194400|1791198007|cpu=1\n");
    assert_fails(try_ingest_file(store, piece, "", &(IngestCounts){0}, &error), &error,
                 "may be the same as 41_7");
    assert_int_equal(check_rollup(store, ZONE), 3907);
}

/* Job 7 held 4 CPUs and 8 GiB for 1,000 seconds. */
#define STEPS "JobID|Account|State|Submit|Start|End|AllocTRES|TotalCPU|TRESUsageInTot\n"
#define AT_TEN "COMPLETED|1791194400|1791194400|1791195400|"
#define JOB(id, cpu) id "|kelp|" AT_TEN "billing=4,cpu=4,mem=8G,node=1|" cpu "|\n"
#define STEP(id, cpu, memory) id "|kelp|" AT_TEN "cpu=4,mem=8G,node=1|" cpu "|mem=" memory "\n"
#define USE "SELECT job_id, cpu_percent, memory_percent, gpu_percent FROM runs"

static const char no_steps[] = STEPS JOB("7", "00:00:00") JOB("8", "00:00:00");
static const char one_step[] = STEPS JOB("7", "16:40.000") STEP("7.batch", "16:40.000", "2G");
static const char two_steps[] =
    STEPS JOB("7", "50:00.000") STEP("7.batch", "16:40.000", "2G") STEP("7.0", "33:20.000", "4G");

static bool note_run(const StoredRun *run, void *context, GError **error G_GNUC_UNUSED)
{
    g_string_append_printf(context, "%u:%d:%d ", run->job.number, (int)run->use.values[USED_CPU_MS],
                           run->in_step_window);
    return true;
}

static const char *measured_runs(Store *store)
{
    GString *found = g_string_new(NULL);
    assert_true(store_each_measured_run(store, 0, DUMP_LATEST_TIME, 1, note_run, found, NULL));
    return keep(g_string_free(found, false));
}

static void later_dumps_fill_in_use_and_never_erase_it(void **state G_GNUC_UNUSED)
{
    const char *dumps[] = {no_steps, one_step, two_steps};
    for (unsigned order = 0; order < 6; order++) {
        const char *path = new_store_path();
        g_autoptr(Store) store = open_test_store(path);
        for (unsigned i = 0; i < 3; i++)
            ingest_text(store, dumps[(order + i * (1 + order / 3)) % 3]);
        assert_string_equal(query_store(path, USE), "7|75.0|50.0|\n8|||\n");
        assert_string_equal(measured_runs(store), "7:3000000:0 ");
        assert_int_equal(check_rollup(store, ZONE), 2000);
    }
}

static void measured_use_is_undone_with_its_dump(void **state G_GNUC_UNUSED)
{
    g_autoptr(Store) store = open_test_store(new_store_path());
    assert_int_equal(ingest_text(store, no_steps).measured, 0);
    assert_int_equal(ingest_text(store, one_step).measured, 1);
    Day day = day_from_date((Date){2026, 10, 5});
    ingest_as(store, two_steps, (IngestRequest){.covers = &(Period){day, day}});
    assert_string_equal(measured_runs(store), "7:3000000:1 ");
    undo_from(store, 3);
    assert_string_equal(measured_runs(store), "7:1000000:0 ");
    undo_from(store, 2);
    assert_string_equal(measured_runs(store), "");
}

static void a_dump_for_measures_changes_nothing_else(void **state G_GNUC_UNUSED)
{
    const char *path = new_store_path();
    g_autoptr(Store) store = open_test_store(path);
    ingest_text(store, no_steps);
    const char *before = describe_runs(store);
    IngestCounts counts =
        ingest_as(store,
                  STEPS "7|moss|" AT_TEN
                        "billing=1,cpu=1,node=1|16:40.000|\n" STEP("7.batch", "16:40.000", "2G")
                            JOB("9", "16:40.000") STEP("9.batch", "16:40.000", "2G"),
                  (IngestRequest){.measures_only = true, .collected = true});
    assert_int_equal(counts.measured, 1);
    assert_int_equal(counts.added + counts.amended, 0);
    assert_same_lines(describe_runs(store), before);
    assert_string_equal(query_store(path, USE), "7|25.0|25.0|\n8|||\n");
    assert_string_equal(
        query_store(path, "SELECT count(*) FROM sources UNION ALL SELECT count(*) FROM replaced"),
        "1\n0\n");
}

enum { NIGHTS = 14, NIGHT = 86400, JOBS = 40 };

/* Some nights' dumps have only every other job, and some were taken at the same second. */
static const char *night_dump(GRand *random, int night)
{
    GString *dump = g_string_new(TIMES);
    int taken = FIRST + night * NIGHT, stride = random ? g_rand_int_range(random, 1, 3) : 1;
    for (int job = JOBS; job > 0; job -= stride) {
        int start = FIRST + job * 9000, end = start + (2 + job % 9) * NIGHT;
        if (start < taken)
            g_string_append_printf(dump, "%d|kelp|%s|%d|%d|%s|%d|billing=1,cpu=1\n", job,
                                   end > taken ? "RUNNING" : "COMPLETED", start, start,
                                   end > taken ? "Unknown" : keep(g_strdup_printf("%d", end)),
                                   MIN(end, taken) - start);
    }
    return keep(g_string_free(dump, false));
}

static void running_jobs_are_not_copied_each_night(void **state G_GNUC_UNUSED)
{
    const char *path = new_store_path();
    g_autoptr(Store) store = open_test_store(path);
    for (int night = 1; night <= NIGHTS + 1; night++)
        ingest_text(store, night_dump(NULL, night));
    assert_string_equal(
        query_store(path, "SELECT sum(finished) FROM runs UNION ALL SELECT count(*) FROM replaced"),
        "40\n40\n");
}

static void any_night_can_be_undone_exactly(void **state G_GNUC_UNUSED)
{
    for (unsigned seed = 1; seed <= 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const char *path = new_store_path();
        g_autoptr(Store) store = open_test_store(path);
        const char *states[2 * NIGHTS + 2];
        int next = 1;
        for (int i = 0, night = 1; i < 2 * NIGHTS; i++) {
            states[next] = describe_runs(store);
            night += g_rand_int_range(random, seed % 2 && night > 1 ? -1 : 0, 3) / (1 + i % 2);
            ingest_text(store, night_dump(random, night));
            next =
                (int)g_ascii_strtoll(query_store(path, "SELECT max(id) + 1 FROM source"), NULL, 10);
        }
        for (int first = next - 1; first > 0; first -= g_rand_int_range(random, 1, 4)) {
            undo_from(store, first);
            assert_same_lines(describe_runs(store), states[first]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_collected_start_is_never_a_cut),
        cmocka_unit_test(a_whole_dump_mends_a_billed_boot),
        cmocka_unit_test(tasks_count_once_under_either_id),
        cmocka_unit_test(a_piece_under_another_id_is_refused),
        cmocka_unit_test(later_dumps_fill_in_use_and_never_erase_it),
        cmocka_unit_test(measured_use_is_undone_with_its_dump),
        cmocka_unit_test(a_dump_for_measures_changes_nothing_else),
        cmocka_unit_test(running_jobs_are_not_copied_each_night),
        cmocka_unit_test(any_night_can_be_undone_exactly),
    };
    return run_cases(amend_cases, the_later_allocation_stands) +
           run_cases(boot_cases, the_dump_tells_a_boot_from_a_cut) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
