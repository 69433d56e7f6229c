/* ingesting.c - dumps into the store, for every command that ingests. */
#include "cli/steps/ingesting.h"

#include "fairbill/base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { REDRAW_MICROSECONDS = 200000 };

typedef struct {
    const char *name;
    int64_t drawn_at;
    bool is_shown;
} Progress;

static void show_progress(int64_t done, int64_t total, void *context)
{
    Progress *progress = context;
    int64_t now = g_get_monotonic_time();
    if (now - progress->drawn_at < REDRAW_MICROSECONDS)
        return;
    progress->drawn_at = now;
    progress->is_shown = true;
    Words part =
        total > 0 ? words_of(", %d%%", (int)(MIN(done, total) * 100 / total)) : (Words){""};
    NumberText megabytes = number_grouped((double)done / MILLION, 0);
    cli_show_progress(words_of("%.50s: %s MB%s", progress->name, megabytes.text, part.text).text);
}

static NumberText count_text(int64_t count)
{
    return number_scaled(count, 0, true);
}

static void warn_of_amended(const char *name, const IngestCounts *counts)
{
    g_autoptr(GString) jobs = g_string_new(NULL);
    for (int64_t i = 0; i < MIN(counts->amended, INGEST_MOST_NAMED); i++)
        g_string_append_printf(jobs, "%s%s", i ? ", " : "",
                               job_id_text(counts->amended_jobs[i]).text);
    if (counts->amended > INGEST_MOST_NAMED)
        g_string_append_printf(jobs, " and %s more",
                               count_text(counts->amended - INGEST_MOST_NAMED).text);
    cli_warn("%s gives another allocation than was stored for finished %s %s; its figures are now "
             "billed",
             name, counts->amended == 1 ? "job" : "jobs", jobs->str);
}

static void warn_of_summaries(const char *name, const IngestCounts *counts)
{
    Words first = counts->first_bad_summary ? words_of(" (the first on line %s)",
                                                       count_text(counts->first_bad_summary).text)
                                            : (Words){""};
    if (counts->bad_summaries)
        cli_warn("%s has %s%s; billing is not affected", name,
                 words_count(counts->bad_summaries,
                             "damaged or oversized jobstats summary that was passed over",
                             "damaged or oversized jobstats summaries that were passed over")
                     .text,
                 first.text);
    if (counts->stray_summaries)
        cli_warn(
            "%s has %s; billing is not affected", name,
            words_count(counts->stray_summaries,
                        "jobstats summary of another run of its job, which was passed over",
                        "jobstats summaries of other runs of their jobs, which were passed over")
                .text);
}

void cli_report_ingest(const char *name, const IngestCounts *counts, bool quiet)
{
    if (!quiet) {
        printf("%s: %s new, %s updated, %s already known, %s steps, %s never started; ", name,
               count_text(counts->added).text, count_text(counts->updated).text,
               count_text(counts->known).text, count_text(counts->steps).text,
               count_text(counts->never_started).text);
        if (counts->measured)
            printf("%s measured; ", count_text(counts->measured).text);
        printf("covers %s\n",
               period_is_empty(counts->covers) ? "no day" : period_name(counts->covers).text);
        fflush(stdout);
    }
    if (counts->amended)
        warn_of_amended(name, counts);
    if (!quiet)
        warn_of_summaries(name, counts);
    if (counts->lacks)
        cli_warn("going by its job numbers, %s lacks %s%s", name, counts->lacks,
                 !period_is_empty(counts->covers)
                     ? ", which go unbilled; take it again with sacct --allusers, "
                       "as a user who may see all jobs"
                     : ", so it covers no day; take it again with sacct --allusers, "
                       "or if it is whole, state its days with --covers");
    if (counts->stops_short)
        cli_warn("%s seems to hold only jobs that had ended by its last day, so those still "
                 "running then go unbilled; take it again without sacct --state",
                 name);
    if (counts->lacks_requeues)
        cli_warn("%s seems taken without --duplicates: it has requeued jobs but not their earlier "
                 "runs, which go unbilled; take it again with sacct --duplicates and ingest that",
                 name);
}

static void warn_of_days_not_covered(const char *name, const Period *stated,
                                     const IngestCounts *counts)
{
    if (stated && counts->covers.last < stated->last) {
        Period rest = {MAX(counts->covers.last + 1, stated->first), stated->last};
        cli_warn(
            "%s cannot cover %s, which was not over when it was taken; ingest a later dump too",
            name, period_name(rest).text);
    } else if (!stated && period_is_empty(counts->covers) && !counts->lacks && counts->added > 0) {
        cli_warn("the runs of %s are billed, but it shows no day to be complete; if it holds every "
                 "job of some days, ingest it again with --covers PERIOD",
                 name);
    }
}

static bool ingest_path(Store *store, IngestRequest request, const char *path, bool quiet,
                        GError **error)
{
    bool is_input = strcmp(path, "-") == 0;
    g_autofree char *name = text_printable(is_input ? "standard input" : path);
    if (is_input && isatty(STDIN_FILENO))
        return fail_as(error, ERROR_USAGE, "'-' reads a dump from a pipe; pipe sacct into it");
    request.descriptor = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (request.descriptor < 0)
        return fail_at(error, name, 0, "cannot open it: %s", g_strerror(errno));

    Progress progress = {name, g_get_monotonic_time(), false};
    request.name = name;
    request.on_progress = !quiet && cli_on_terminal() ? show_progress : NULL;
    request.context = &progress;
    IngestCounts counts;
    bool ok = ingest_dump(store, &request, &counts, error);
    if (progress.is_shown)
        cli_show_progress("");
    if (!is_input)
        close(request.descriptor);
    if (!ok)
        return false;
    cli_report_ingest(name, &counts, quiet);
    if (!quiet)
        warn_of_days_not_covered(name, request.covers, &counts);
    return true;
}

bool cli_ingest(Invocation *call, const char *const *paths, bool quiet, GError **error)
{
    Books *books = cli_books(call, error);
    g_autoptr(Zone) dump_zone = NULL;
    if (!books || !cli_zone(call, "dump-timezone", &dump_zone, error))
        return false;
    const char *covers_text = cli_value(call, "covers");
    Period covers;
    if (covers_text && !period_parse_fiscal(covers_text, zone_day(books->site->zone, cli_now()),
                                            books->site->finance.fiscal_month, &covers, error))
        return cli_blame_option("covers", error);

    IngestRequest request = {
        .dump_zone = dump_zone ? dump_zone : books->site->zone,
        .zone_is_assumed = !dump_zone,
        .columns = cli_value(call, "columns"),
        .cluster = books->site->cluster,
        .rejects_other_clusters = true,
        .covers = covers_text ? &covers : NULL,
        .now = cli_now(),
    };
    for (; *paths; paths++)
        if (!ingest_path(books->store, request, *paths, quiet, error))
            return false;
    return true;
}
