/* test_dump_times.c - spellings of times, runs still going, and the repeated autumn hour.
 *
 * New York's clocks went from 02:00 back to 01:00 on 1 November 2026, at 06:00 UTC. */
#include "support/dump_reading.h"

#define NEW_YORK "America/New_York"
#define TEN_UTC INT64_C(1791194400) /* 2026-10-05T10:00:00Z */
#define CHANGE INT64_C(1793512800)  /* 2026-11-01T06:00:00Z */
#define AT(clock) "2026-11-01T" clock ":00"
#define ALL "Submit|Start|End|ElapsedRaw|Suspended"
#define NO_SUSPENDED "Submit|Start|End|ElapsedRaw"

static DumpResult read_row(const char *zone, const char *names, const char *values)
{
    g_autofree char *text =
        g_strdup_printf("JobID|Account|%s|AllocTRES\n1|kelp|%s|cpu=1,node=1\n", names, values);
    return read_dump_bytes(text_of(text), zone, NULL);
}

typedef struct {
    const char *name, *text;
    const char *cause; /* NULL if it means TEN_UTC */
} Spelling;

static const Spelling spellings[] = {
    {"local", "2026-10-05T06:00:00", NULL},
    {"epoch", "1791194400", NULL},
    {"Z", "2026-10-05T10:00:00Z", NULL},
    {"an offset", "2026-10-05T15:30:00+0530", NULL},
    {"an offset with a colon", "2026-10-05T03:00:00-07:00", NULL},
    {"a space", "2026-10-05 06:00:00", NULL},
    {"a spreadsheet's short hour", "2026/10/5 6:00:00", NULL},
    {"a spreadsheet's empty fraction", "2026-10-05 06:00:00.000", NULL},
    {"dots put the day first", "05.10.2026 06:00:00", NULL},
    {"slashes do not", "10/05/2026 06:00:00", "day or the month first"},
    {"a short year", "05.10.26 06:00:00", "day or the month first"},
    {"no seconds", "2026-10-05 06:00", "lost its seconds"},
    {"no clock", "2026-10-05", "lost its seconds"},
    {"a rounded epoch", "1.79E+09", "is not a time"},
    {"a spreadsheet's day number", "46300", "outside the years"},
    {"milliseconds", "1791194400000", "outside the years"},
    {"no such day", "2026-02-30T06:00:00", "no day of the calendar"},
    {"no such hour", "2026-10-05T24:00:00", "is not a time"},
    {"no such minute", "2026-10-05T06:60:00", "is not a time"},
    {"far off", "2190-10-05T06:00:00", "outside the years"},
    {"relative", "Ystday 06:00", "is not a time"},
    {"skipped in spring", "2026-03-08T02:30:00", "--dump-timezone"},
};

/* Submit is in the same hour, so Start also tries the memo of that hour. */
static void test_spelling(void **state)
{
    const Spelling *row = *state;
    g_autofree char *values = g_strdup_printf("2026-10-05T06:00:00|%s|1791198000", row->text);
    DumpResult result = read_row(NEW_YORK, "Submit|Start|End", values);
    if (row->cause) {
        assert_dump_refused(&result, "dump:2: Start: ");
        assert_dump_refused(&result, row->cause);
        return;
    }
    assert_dump_read(&result);
    assert_int_equal(result.runs[0].run.times.start, TEN_UTC);
}

typedef struct {
    const char *name, *names, *values;
    /* In minutes; the first three from the change of the clocks. */
    int submit, start, end, suspended, submit_dst_shift, start_dst_shift;
    bool unfinished;
} Span;

static const Span spans[] = {
    {"across the whole hour", ALL, AT("00:00") "|" AT("00:30") "|" AT("02:30") "|10800|0", -120,
     -90, 90, 0, 0, 0, false},
    {"ends on the first pass", ALL, AT("00:00") "|" AT("00:30") "|" AT("01:30") "|3600|0", -120,
     -90, -30, 0, 0, 0, false},
    {"ends on the second", ALL, AT("00:00") "|" AT("00:30") "|" AT("01:30") "|7200|0", -120, -90,
     30, 0, 0, 0, false},
    {"suspension decides", ALL, AT("00:00") "|" AT("00:30") "|" AT("01:30") "|3600|01:00:00", -120,
     -90, 30, 60, 0, 0, false},
    {"End prints before Start", ALL, AT("01:40") "|" AT("01:50") "|" AT("01:10") "|1200|0", -20,
     -10, 10, 0, 0, 0, false},
    {"Submit prints after Start", ALL, AT("01:50") "|" AT("01:10") "|" AT("01:20") "|600|0", -10,
     10, 20, 0, 0, -60, false},
    {"only Submit is in doubt", ALL, AT("01:10") "|" AT("01:30") "|" AT("02:00") "|1800|0", -50, 30,
     60, 0, 60, 0, false},
    {"all inside one pass", ALL, AT("01:10") "|" AT("01:20") "|" AT("01:30") "|600|0", -50, -40,
     -30, 0, 60, 60, false},
    {"a resize row", ALL, AT("01:30") "|" AT("00:30") "|" AT("01:45") "|4500|0", -30, -90, -15, 0,
     0, 0, false},
    {"still going", ALL, AT("00:00") "|" AT("00:30") "|Unknown|600|00:05:00", -120, -90, -75, 5, 0,
     0, true},
    {"still going, from either pass", ALL, AT("00:00") "|" AT("01:30") "|Unknown|600|0", -120, -30,
     -20, 0, 0, 60, true},
    {"-T ends a running row", ALL "|State",
     AT("00:00") "|" AT("00:00") "|" AT("00:10") "|600|0|RUNNING", -120, -120, -110, 0, 0, 0, true},
    {"suspension is what Elapsed lacks", NO_SUSPENDED,
     AT("03:00") "|" AT("03:00") "|" AT("05:00") "|3600", 120, 120, 240, 60, 0, 0, false},
    {"the least suspension that fits", NO_SUSPENDED,
     AT("00:00") "|" AT("00:30") "|" AT("01:30") "|6000", -120, -90, 30, 20, 0, 0, false},
    {"a node's clock is behind", ALL, AT("03:00") "|" AT("03:01") "|" AT("03:00") "|0|0", 120, 121,
     121, 0, 0, 0, false},
};

static void test_span(void **state)
{
    const Span *row = *state;
    DumpResult result = read_row(NEW_YORK, row->names, row->values);
    assert_dump_read(&result);
    const DumpRun *run = &result.runs[0].run;
    assert_int_equal(run->times.submit - CHANGE, row->submit * 60);
    assert_int_equal(run->times.start - CHANGE, row->start * 60);
    assert_int_equal(run->times.end - CHANGE, row->end * 60);
    assert_int_equal(run->times.suspended, row->suspended * 60);
    assert_int_equal(run->submit_dst_shift, row->submit_dst_shift * 60);
    assert_int_equal(run->start_dst_shift, row->start_dst_shift * 60);
    assert_int_equal(run->times.unfinished, row->unfinished);
}

typedef struct {
    const char *name, *zone, *names, *values, *cause;
} BadSpan;

static const BadSpan bad_spans[] = {
    {"New York read as UTC", "UTC", NO_SUSPENDED,
     AT("00:00") "|" AT("00:00") "|" AT("03:00") "|14400", "--dump-timezone"},
    {"UTC read as New York", NEW_YORK, NO_SUSPENDED,
     AT("00:00") "|" AT("00:00") "|" AT("03:00") "|10800", "--dump-timezone"},
    {"the same with Suspended", NEW_YORK, ALL,
     AT("00:00") "|" AT("00:00") "|" AT("03:00") "|9000|1800", "--dump-timezone"},
    {"two lengths and no Elapsed", NEW_YORK, "Submit|Start|End",
     AT("00:00") "|" AT("00:00") "|" AT("01:30"), "two ways"},
    {"running with no Elapsed", "UTC", "Submit|Start|End", AT("00:00") "|" AT("00:00") "|Unknown",
     "no Elapsed"},
    {"backwards", "UTC", ALL, AT("00:00") "|" AT("05:00") "|" AT("04:00") "|60|0",
     "End is before Start"},
    {"no Submit", "UTC", ALL, "Unknown|" AT("04:00") "|" AT("05:00") "|3600|0", "no Submit"},
    {"Start rubbed out", "UTC", ALL, AT("00:00") "||" AT("05:00") "|3600|0", "Start is empty"},
    {"decades long", "UTC", ALL, AT("00:00") "|" AT("00:00") "|Unknown|999999999|0",
     "limit of 10 years"},
    {"Elapsed without seconds", "UTC", ALL, AT("00:00") "|" AT("00:00") "|" AT("01:00") "|1:00|0",
     "Elapsed: '1:00'"},
};

static void test_bad_span(void **state)
{
    const BadSpan *row = *state;
    DumpResult result = read_row(row->zone, row->names, row->values);
    assert_dump_refused(&result, row->cause);
}

static void no_start_means_never_started(G_GNUC_UNUSED void **state)
{
    static const char *const starts[] = {"None",
                                         "Unknown",
                                         "0",
                                         "1970-01-01T01:00:00",
                                         "1969-12-31T19:00:00",
                                         "2106-02-07T01:28:14"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *values = g_strdup_printf("1791194400|%s|1791194460|0", starts[i]);
        DumpResult result = read_row(NEW_YORK, NO_SUSPENDED, values);
        assert_dump_read(&result);
        assert_int_equal(result.summary.never_started, 1);
        assert_int_equal(result.summary.latest_submit, TEN_UTC);
        assert_int_equal(result.summary.earliest_end, TEN_UTC + 60);
    }
}

static void time_limits_are_in_seconds(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *column, *text;
        int64_t seconds;
    } limits[] = {{"Timelimit", "2-03:04:05", 183845},
                  {"TimelimitRaw", "90", 5400},
                  {"Timelimit", "UNLIMITED", 0},
                  {"TimelimitRaw", "Partition_Limit", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autofree char *names = g_strconcat("Submit|Start|End|", limits[i].column, NULL);
        g_autofree char *values =
            g_strconcat("1791194400|1791194400|1791194460|", limits[i].text, NULL);
        DumpResult result = read_row("UTC", names, values);
        assert_dump_read(&result);
        assert_int_equal(result.runs[0].run.times.time_limit, limits[i].seconds);
    }
}

static void append_local(GString *text, GTimeZone *zone, int64_t time)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
    g_autofree char *printed = g_date_time_format(local, "%Y-%m-%dT%H:%M:%S|");
    g_string_append(text, printed);
}

/* Zones that change by half an hour, at midnight and at a quarter to the hour. */
static void printed_times_lead_back_to_the_truth(G_GNUC_UNUSED void **state)
{
    static const char *const zones[] = {NEW_YORK, "Australia/Lord_Howe", "America/Havana",
                                        "America/Santiago", "Pacific/Chatham"};
    enum { ROWS = 12000, STEP = 2700 };
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(zones[i]);
        g_autoptr(GString) text = g_string_new("JobID|Account|" ALL "|AllocTRES\n");
        for (int64_t job = 0; job < ROWS; job++) {
            int64_t start = TEN_UTC + job * STEP;
            int64_t length = job * 7919 % 9000;
            g_string_append(text, "1|kelp|");
            append_local(text, zone, start - job % 4000);
            append_local(text, zone, start);
            append_local(text, zone, start + length);
            g_string_append_printf(text, "%d|0|cpu=1\n", (int)length);
        }
        DumpResult result = read_dump_bytes((Text){text->str, text->len}, zones[i], NULL);
        assert_dump_read(&result);
        for (int64_t job = 0; job < ROWS; job++) {
            const DumpRun *run = &result.runs[job].run;
            int64_t start_error = TEN_UTC + job * STEP - run->times.start;
            int64_t submit_error = TEN_UTC + job * STEP - job % 4000 - run->times.submit;
            assert_true(start_error == 0 || start_error == run->start_dst_shift);
            assert_true(submit_error == 0 || submit_error == run->submit_dst_shift);
            assert_int_equal(run->times.end - run->times.start, job * 7919 % 9000);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_start_means_never_started),
        cmocka_unit_test(time_limits_are_in_seconds),
        cmocka_unit_test(printed_times_lead_back_to_the_truth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_cases(spellings, test_spelling) +
           run_cases(spans, test_span) + run_cases(bad_spans, test_bad_span);
}
