/* test_random_dumps.c - invented runs, dumped in random ways, against what was invented. */
#include "fairbill/ingest/undo.h"
#include "support/stores.h"

enum { DAY = 86400, FIRST = 1792972800 /* 26 October 2026, UTC */, WINDOWS = 6, WINDOW = 3 * DAY };

enum { HOUR = 3600, AUTUMN = 1793512800 /* when New York's clocks went back */ };

typedef struct {
    unsigned job, user, cluster, cpus;
    int64_t submit, start, end;
    int64_t pause_start, pause_end;
    bool requeued;
} Truth;

/* Numbers wrap, and all end within the windows. */
static GArray *invent(GRand *random, unsigned count)
{
    GArray *runs = g_array_new(false, false, sizeof(Truth));
    for (unsigned i = 0; i < count; i++) {
        Truth run = {.job = 1 + i % (count / 2), .cluster = i % 3, .cpus = 1U << i % 4};
        run.user = (unsigned)g_rand_int_range(random, 0, 12);
        run.submit = FIRST + (int64_t)i * 12 * DAY / count;
        run.start = run.submit + g_rand_int_range(random, 0, DAY);
        run.end = run.start + g_rand_int_range(random, 1, i % 5 ? 7200 : 4 * DAY);
        run.pause_start = g_rand_int_range(random, (int)run.start, (int)run.end);
        run.pause_end = i % 7 ? run.pause_start : (run.pause_start + run.end) / 2;
        g_array_append_val(runs, run);
    }
    return runs;
}

typedef struct {
    int64_t from, to;
    bool truncated;  /* sacct -T */
    bool taken_then; /* at `to`, when some were still going */
    bool sparse;     /* with few columns */
    bool shuffled;
    bool local; /* with New York's clock for times */
} View;

static int64_t overlap(int64_t from, int64_t to, int64_t other_from, int64_t other_to)
{
    return MAX(0, MIN(to, other_to) - MAX(from, other_from));
}

static char *time_text(int64_t time, const View *view)
{
    if (!view->local)
        return g_strdup_printf("%d", (int)time);
    g_autoptr(GDateTime) clock =
        g_date_time_new_from_unix_utc(time - (time < AUTUMN ? 4 : 5) * HOUR);
    return g_date_time_format(clock, "%FT%T");
}

static char *row_of(const Truth *run, const View *view)
{
    bool is_going = view->taken_then && run->end > view->to;
    int64_t start = view->truncated ? MAX(run->start, view->from) : run->start;
    int64_t end = view->truncated || is_going ? MIN(run->end, view->to) : run->end;
    const char *state = is_going ? "RUNNING" : run->requeued ? "REQUEUED" : "COMPLETED";
    int paused = (int)overlap(start, end, run->pause_start, run->pause_end);
    g_autofree char *submit_text = time_text(run->submit, view);
    g_autofree char *start_text = time_text(start, view);
    g_autofree char *end_text =
        is_going && !view->truncated ? g_strdup("Unknown") : time_text(end, view);
    g_autofree char *more = g_strdup_printf("|c%u|normal|%c%u|job%u", run->cluster,
                                            "cg"[run->job % 2], run -> job % 9, run -> job);
    return g_strdup_printf("%u|lab%u|u%u|%s|%s|%s|%s|%d|billing=%u,cpu=%u%s\n", run->job,
                           run->user / 3, run->user, state, submit_text, start_text, end_text,
                           (int)(end - start) - paused, run->cpus, run->cpus,
                           view->sparse ? "" : more);
}

static IngestCounts ingest_view(Store *store, const GArray *runs, const View *view, GRand *random)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < runs->len; i++) {
        const Truth *run = &g_array_index(runs, Truth, i);
        if (run->start >= view->to || run->end < view->from)
            continue;
        g_ptr_array_add(rows, row_of(run, view));
        unsigned last = rows->len - 1;
        unsigned other = view->shuffled ? g_rand_int(random) % rows->len : last;
        void *row = rows->pdata[last];
        rows->pdata[last] = rows->pdata[other];
        rows->pdata[other] = row;
    }
    g_ptr_array_insert(rows, 0,
                       g_strconcat("JobID|Account|User|State|Submit|Start|End|ElapsedRaw|AllocTRES",
                                   view->sparse ? "\n" : "|Cluster|QOS|NodeList|JobName\n", NULL));
    g_ptr_array_add(rows, NULL);
    g_autofree char *dump = g_strjoinv("", (char **)rows->pdata);
    return ingest_text(store, dump);
}

static const View whole = {.from = FIRST, .to = FIRST + WINDOWS * WINDOW};

static void check_totals(Store *store, const char *path, const GArray *runs)
{
    int64_t seconds = 0, paused = 0;
    for (unsigned i = 0; i < runs->len; i++) {
        const Truth *run = &g_array_index(runs, Truth, i);
        seconds += run->end - run->start;
        paused += run->pause_end - run->pause_start;
    }
    assert_int_equal(check_rollup(store, "America/New_York"), seconds);
    assert_string_equal(
        query_store(path, "SELECT sum(finished), sum(seconds), sum(suspended_seconds) FROM runs"),
        keep(g_strdup_printf("%u|%" G_GINT64_FORMAT "|%" G_GINT64_FORMAT "\n", runs->len, seconds,
                             paused)));
}

static const char *runs_from_one_dump(const GArray *runs)
{
    g_autoptr(Store) store = open_test_store(new_store_path());
    ingest_view(store, runs, &whole, NULL);
    return describe_runs(store);
}

static View random_view(GRand *random)
{
    int first = g_rand_int_range(random, 0, WINDOWS * 3);
    return (View){.from = FIRST + first * DAY,
                  .to = FIRST + (first + g_rand_int_range(random, 1, 6)) * DAY,
                  .truncated = g_rand_boolean(random),
                  .taken_then = g_rand_boolean(random),
                  .sparse = g_rand_boolean(random),
                  .shuffled = g_rand_boolean(random)};
}

/* Windows that tile the time, in a random order, among dumps of any other kind. */
static void any_dumps_give_the_same_runs(void **state G_GNUC_UNUSED)
{
    for (unsigned seed = 1; seed <= 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) runs = invent(random, 300);
        const char *path = new_store_path();
        g_autoptr(Store) store = open_test_store(path);
        for (unsigned i = 0; i < WINDOWS; i++) {
            int64_t from = FIRST + (seed + i * (seed % 2 ? 5 : 1)) % WINDOWS * WINDOW;
            View other = random_view(random);
            ingest_view(store, runs, &other, random);
            ingest_view(store, runs, &(View){from, from + WINDOW, .truncated = true}, random);
            check_rollup(store, "America/New_York");
        }
        check_totals(store, path, runs);
        assert_same_lines(describe_runs(store), runs_from_one_dump(runs));
    }
}

/* Short runs around the repeated hour. Some are requeued, at times exactly an hour after Submit. */
static GArray *invent_autumn(GRand *random)
{
    GArray *runs = g_array_new(false, false, sizeof(Truth));
    for (unsigned job = 1; job <= 150; job++) {
        Truth run = {.job = job, .user = job % 12, .cpus = 1};
        run.submit = AUTUMN + g_rand_int_range(random, -2 * HOUR, HOUR);
        run.start = run.submit + g_rand_int_range(random, 0, HOUR - 1);
        run.end = job % 10 ? run.start + g_rand_int_range(random, 1, 2 * HOUR) : run.submit + HOUR;
        run.requeued = job % 5 == 0;
        g_array_append_val(runs, run);
        if (!run.requeued)
            continue;
        run.requeued = false;
        run.submit = run.end;
        run.start = run.submit + g_rand_int_range(random, 0, HOUR);
        run.end = run.start + g_rand_int_range(random, 1, HOUR);
        g_array_append_val(runs, run);
    }
    return runs;
}

static void the_repeated_hour_loses_and_doubles_nothing(void **state G_GNUC_UNUSED)
{
    for (unsigned seed = 1; seed <= 24; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) runs = invent_autumn(random);
        const char *path = new_store_path();
        g_autoptr(Store) store = open_test_store(path);
        int64_t taken = AUTUMN + g_rand_int_range(random, -HOUR, 2 * HOUR);
        const View views[] = {
            {FIRST, taken, .taken_then = true, .local = true},
            {whole.from, whole.to, .local = true, .shuffled = seed % 4 < 2},
            whole,
        };
        for (unsigned i = 0; i < G_N_ELEMENTS(views); i++)
            ingest_view(store, runs, &views[(seed + i * (1 + seed % 2)) % 3], random);
        assert_same_lines(describe_runs(store), runs_from_one_dump(runs));
        check_totals(store, path, runs);
    }
}

static void undoing_brings_back_each_earlier_state(void **state G_GNUC_UNUSED)
{
    for (unsigned seed = 1; seed <= 8; seed++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) runs = seed % 2 ? invent_autumn(random) : invent(random, 300);
        const char *path = new_store_path();
        g_autoptr(Store) store = open_test_store(path);
        int64_t taken = seed % 2 ? AUTUMN + g_rand_int_range(random, 0, HOUR) : FIRST + WINDOW;
        const View views[] = {
            {FIRST, taken, .taken_then = seed % 4 > 0, .truncated = seed % 4 == 0, .local = true},
            {taken, whole.to, .truncated = seed % 2 == 0, .local = true},
            whole,
        };
        const char *states[G_N_ELEMENTS(views)];
        for (unsigned i = 0; i < G_N_ELEMENTS(views); i++) {
            states[i] = describe_runs(store);
            ingest_view(store, runs, &views[i], random);
        }
        for (unsigned first = 3 - seed / 5; first > 0; first--) {
            g_autoptr(GPtrArray) undone = ingest_undo(store, first, 3, 0, &error);
            assert_ok(undone, &error);
            assert_same_lines(describe_runs(store), states[first - 1]);
            check_rollup(store, "America/New_York");
        }
        ingest_view(store, runs, &whole, random);
        check_totals(store, path, runs);
    }
}

static void many_shuffled_rows_give_the_same_runs(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) runs = invent(random, 20000);
    const char *path = new_store_path();
    g_autoptr(Store) store = open_test_store(path);
    View shuffled = whole;
    shuffled.shuffled = true;
    assert_int_equal(ingest_view(store, runs, &shuffled, random).added, runs->len);
    assert_int_equal(ingest_view(store, runs, &shuffled, random).known, runs->len);
    assert_int_equal(ingest_view(store, runs, &whole, random).known, runs->len);
    check_totals(store, path, runs);

    g_autoptr(GArray) few = g_array_new(false, false, sizeof(Truth));
    for (unsigned i = 0; i < runs->len; i += 97)
        g_array_append_val(few, g_array_index(runs, Truth, i));
    assert_int_equal(ingest_view(store, few, &whole, random).known, few->len);
}

typedef struct {
    int64_t count, submits, last_submit;
} Found;

static bool note_run(const StoredRun *run, void *context, GError **error G_GNUC_UNUSED)
{
    Found *found = context;
    assert_true(run->times.submit >= found->last_submit);
    *found = (Found){found->count + 1, found->submits + run->times.submit, run->times.submit};
    return true;
}

static void searches_miss_no_run(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GArray) runs = invent(random, 2000);
    g_autoptr(Store) store = open_test_store(new_store_path());
    ingest_view(store, runs, &(View){FIRST, FIRST + 2 * WINDOW, .taken_then = true}, random);
    ingest_view(store, runs, &whole, random);

    for (int trial = 0; trial < 100; trial++) {
        const Truth *picked = &g_array_index(runs, Truth, g_rand_int(random) % runs->len);
        int64_t from = picked->end - trial % 2, to = from + g_rand_int_range(random, 1, 2 * DAY);
        Found by_time = {0}, by_job = {0}, want_by_time = {0}, want_by_job = {0};
        for (unsigned i = 0; i < runs->len; i++) {
            const Truth *run = &g_array_index(runs, Truth, i);
            StoredRun stored = {.times.submit = run->submit};
            if (overlap(from, to, run->start, run->end) > 0)
                note_run(&stored, &want_by_time, NULL);
            if (run->job == picked->job)
                note_run(&stored, &want_by_job, NULL);
        }
        assert_ok(store_each_run(store, from, to, note_run, &by_time, &error) &&
                      store_each_run_of_job(store,
                                            (JobId){.number = picked->job, .kind = JOB_PLAIN},
                                            note_run, &by_job, &error),
                  &error);
        assert_memory_equal(&by_time, &want_by_time, sizeof(Found));
        assert_memory_equal(&by_job, &want_by_job, sizeof(Found));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_dumps_give_the_same_runs),
        cmocka_unit_test(the_repeated_hour_loses_and_doubles_nothing),
        cmocka_unit_test(undoing_brings_back_each_earlier_state),
        cmocka_unit_test(many_shuffled_rows_give_the_same_runs),
        cmocka_unit_test(searches_miss_no_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
