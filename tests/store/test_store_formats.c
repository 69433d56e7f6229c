/* test_store_formats.c - a store of every released format still opens, with the same books.
 *
 * scripts/keep-store made each of them from fixtures/stores/october.txt. */
#include "fairbill/ingest/undo.h"
#include "store/format/format.h"
#include "support/stores.h"

#define SCHEMA                                                                                     \
    "SELECT m.type, m.name, c.name, c.type FROM sqlite_master m LEFT JOIN "                        \
    "pragma_table_info(m.name) c"                                                                  \
    " ORDER BY 1, 2, 3"

static const char *new_site(void)
{
    const char *site = path_in(scratch_folder(), "site");
    fairbill("init", "--site", site, "--timezone", "America/New_York");
    return site;
}

static void check_books(const char *site)
{
    const char *csv =
        fairbill("usage", "--site", site, "--period", "2026-10..2026-11", "--by", "lab", "--policy",
                 "recorded", "--unit", "seconds", "--format", "csv");
    assert_near(csv_number(csv, "kelp", "billing_seconds"), 4 * 7200 + 100 * 10800, 0);
    assert_near(csv_number(csv, "kelp", "gpu_seconds"), 2 * 10800, 0);
    assert_near(csv_number(csv, "moss", "billing_seconds"), 10 * 9000 + 3600, 0);
    assert_near(csv_number(csv, "moss", "cpu_seconds"), 10 * (6600 + 1500) + 3600, 0);
}

static void every_format_opens(void **state G_GNUC_UNUSED)
{
    const char *fresh = new_site(), *dump = fixture("stores/october.txt");
    fairbill("ingest", "--site", fresh, dump);

    for (int version = 1; version <= current_format.version; version++) {
        const char *site = new_site(), *path = path_in(site, "fairbill.db");
        const char *kept = fixture(keep(g_strdup_printf("stores/format-%d.sql.gz", version)));
        /* The newest format is kept when it is released. */
        if (version == current_format.version && !g_file_test(kept, G_FILE_TEST_EXISTS))
            break;
        query_store(path, read_file(kept));
        check_books(site);
        assert_string_equal(query_store(path, SCHEMA),
                            query_store(path_in(fresh, "fairbill.db"), SCHEMA));
        assert_contains(fairbill("ingest", "--site", site, dump),
                        "0 new, 0 updated, 5 already known");
        assert_contains(fairbill("close", "--site", site, "--list", "--format", "csv"), "2026-10");
        const char *out = scratch_folder();
        fairbill("report", "--site", site, "--period", "2026-10", "--out", out);
        assert_contains(pdf_text(path_in(out, "labs/kelp.pdf")), "kelp");
        assert_string_equal(query_store(path, "SELECT address FROM delivery"),
                            "kelp@example.org\n");
    }
}

enum { EDGE_RUNS = 2000 };

/* On or beside a power of two, where a packed number runs out of bits; or else small. */
static int64_t edgy(GRand *random, int bits)
{
    if (g_rand_int_range(random, 0, 3) > 0)
        return g_rand_int_range(random, 0, 100);
    return (INT64_C(1) << g_rand_int_range(random, 0, bits + 1)) - g_rand_int_range(random, 0, 2);
}

/* Runs in the columns of format 1, and as dumped. */
static void make_edge_runs(GString *inserts, GString *dump)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_string_append(dump, "JobID|Account|Submit|Start|End|Suspended|Timelimit|AllocTRES\n");
    for (long job = 1000; job < 1000 + EDGE_RUNS; job++) {
        long submit = 1800000000 + job, wait = edgy(random, 24) - 5, seconds = edgy(random, 23) + 9;
        long suspended = job % 7 == 0, limit = edgy(random, 21) * 60 + (job % 11 == 0);
        long memory = edgy(random, 39), cpus = edgy(random, 14) + 1, billing = edgy(random, 39);
        long nodes = edgy(random, 11);
        g_string_append_printf(inserts,
                               "INSERT INTO run VALUES (%ld, %ld, 0, 0, %ld, %ld, %ld, 17, 0, %ld,"
                               " %ld, %ld, '', '');",
                               submit, job, wait, (suspended << 32) + seconds, limit,
                               (nodes - 1) * (1L << 32) + cpus, memory, billing);
        g_string_append_printf(
            dump,
            "%ld|kelp|%ld|%ld|%ld|%ld|%ld:%02ld:%02ld|billing=%ld,cpu=%ld,mem=%ldM,node=%ld\n", job,
            submit, submit + wait, submit + wait + seconds, suspended, limit / 3600,
            limit / 60 % 60, limit % 60, billing, cpus, memory, nodes);
    }
}

#define EDGE_FIGURES                                                                               \
    "SELECT job_id, submit_time, start_time, end_time, seconds, suspended_seconds, limit_seconds," \
    " cpus, nodes, memory_mib, billing FROM runs WHERE job_number >= 1000"
#define EDGE_COLUMNS "SELECT times, size FROM run WHERE job >= 1000"

/* Format 1's own view, with a column for nearly every number, says what they should be. */
static void numbers_of_any_size_come_through_whole(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) inserts = g_string_new(read_file(fixture("stores/format-1.sql.gz")));
    g_autoptr(GString) dump = g_string_new(NULL);
    make_edge_runs(g_string_append(inserts, "BEGIN;"), dump);
    const char *old = new_store_path(), *fresh = new_store_path();
    query_store(old,
                g_string_append(inserts, "INSERT INTO replaced SELECT 9, * FROM run; COMMIT")->str);
    const char *figures = query_store(old, EDGE_FIGURES);

    store_close(open_test_store(old));
    g_autoptr(Store) store = open_test_store(fresh);
    assert_int_equal(ingest_text(store, dump->str).added, EDGE_RUNS);
    assert_int_equal(ingest_text(store, dump->str).known, EDGE_RUNS);
    assert_same_lines(query_store(old, EDGE_FIGURES), figures);
    assert_same_lines(query_store(fresh, EDGE_FIGURES), figures);
    assert_same_lines(query_store(old, EDGE_COLUMNS), query_store(fresh, EDGE_COLUMNS));
    assert_same_lines(query_store(old, "SELECT times, size FROM replaced WHERE job >= 1000"),
                      query_store(fresh, EDGE_COLUMNS));
    assert_string_equal(
        query_store(fresh, "SELECT count(DISTINCT typeof(times) || typeof(size)) FROM run"), "4\n");
}

static void the_view_compares_numbers_with_their_text(void **state G_GNUC_UNUSED)
{
    const char *path = new_store_path();
    g_autoptr(Store) store = open_test_store(path);
    ingest_text(store, "JobID|Account|Submit|Start|End|AllocTRES|JobName\n"
                       "7|kelp|1790000000|1790000000|1790000060|cpu=2,mem=3M,node=1|41\n");
    assert_string_equal(query_store(path, "SELECT job_id FROM runs WHERE job_number = '7'"
                                          " AND submit_time = '1790000000' AND job_name = 41"
                                          " AND cpus = '2' AND memory_mib = '3' AND nodes = '1'"),
                        "7\n");
}

#define MEASURED_JOB(peak)                                                                         \
    "JobID|Account|Submit|Start|End|AllocTRES|TotalCPU|MaxRSS|NTasks\n"                            \
    "7|kelp|1790000000|1790000000|1790000060|cpu=2,mem=3M,node=1|00:30.000||\n"                    \
    "7.batch|kelp|1790000000|1790000000|1790000060|cpu=2,mem=3M,node=1|00:30.000|" peak "|1\n"

/* As from a release that lacked one of today's quantities, and had one that today's lacks. */
static const char *store_with_other_quantities(void)
{
    const char *path = new_store_path();
    g_autoptr(Store) store = open_test_store(path);
    ingest_text(store, MEASURED_JOB("100K"));
    query_store(path, "ALTER TABLE run RENAME COLUMN used_cpu_ms TO used_other;"
                      "ALTER TABLE replaced RENAME COLUMN used_cpu_ms TO used_other");
    return path;
}

static bool copy_use(const StoredRun *run, void *use, GError **error G_GNUC_UNUSED)
{
    *(RunUse *)use = run->use;
    return true;
}

static void a_quantity_with_no_column_reads_as_not_measured(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    const char *path = store_with_other_quantities(), *before = query_store(path, SCHEMA);
    g_autoptr(Store) store = open_test_store(path);
    RunUse use = {0};
    assert_ok(store_each_run(store, 1790000000, 1790000060, copy_use, &use, &error), &error);
    assert_false(use_has(&use, USED_CPU_MS));
    assert_int_equal(use.values[USED_MEMORY_KIB], 100);
    assert_string_equal(query_store(path, SCHEMA), before);
}

static void a_change_adds_the_column_of_a_new_quantity(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    const char *path = store_with_other_quantities();
    const char *figures = "SELECT coalesce(used_cpu_ms, 'none'), used_memory_kib FROM runs";
    g_autoptr(Store) store = open_test_store(path);
    g_autoptr(Store) opened_before = open_test_store(path);
    assert_int_equal(ingest_text(store, MEASURED_JOB("200K")).measured, 1);
    assert_string_equal(query_store(path, figures), "30000|200\n");

    g_autoptr(GPtrArray) undone = ingest_undo(opened_before, 2, 2, 1800000000, &error);
    assert_ok(undone, &error);
    assert_string_equal(query_store(path, figures), "none|100\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_opens),
        cmocka_unit_test(numbers_of_any_size_come_through_whole),
        cmocka_unit_test(the_view_compares_numbers_with_their_text),
        cmocka_unit_test(a_quantity_with_no_column_reads_as_not_measured),
        cmocka_unit_test(a_change_adds_the_column_of_a_new_quantity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
