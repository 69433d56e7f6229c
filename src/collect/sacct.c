/* sacct.c - one answer of sacct into the store. */
#include "collect/sacct.h"

#include <errno.h>
#include <gio/gunixoutputstream.h>
#include <unistd.h>

static const char *const formats[] = {
    [ASK_BILLING] = "--format=" DUMP_COLUMNS,
    [ASK_SUMMARIES] = "--format=" DUMP_COLUMNS ",AdminComment",
    [ASK_STEPS] = "--format=" DUMP_COLUMNS ",TotalCPU,TRESUsageInTot,AdminComment",
};

/* Only admins write AdminComment, but their plugins may copy a user's text into it. That text
 * cannot imitate a row without knowing the delimiter. */
static char *random_delimiter(void)
{
    static const char marks[] = "!#$&*;<>?@^~";
    GString *option = g_string_new("--delimiter=|");
    for (int i = 0; i < 12; i++)
        g_string_append_c(option, marks[g_random_int_range(0, sizeof marks - 1)]);
    return g_string_free(g_string_append_c(option, '|'), false);
}

static GPtrArray *make_arguments(const SacctQuery *query)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    const char *const *fixed = ARGV("sacct", "--local", "--allusers", "--allocations",
                                    "--duplicates", "--parsable2", "--noconvert");
    for (; *fixed; fixed++)
        if (query->columns != ASK_STEPS || !g_str_equal(*fixed, "--allocations"))
            g_ptr_array_add(words, g_strdup(*fixed));
    /* Epoch bounds mean the same in any zone, and in the repeated hour. */
    if (query->to) {
        g_ptr_array_add(words, g_strdup_printf("--starttime=uts%" G_GINT64_FORMAT, query->from));
        g_ptr_array_add(words, g_strdup_printf("--endtime=uts%" G_GINT64_FORMAT, query->to));
    }
    g_ptr_array_add(words, g_strdup(formats[query->columns]));
    if (query->columns != ASK_BILLING)
        g_ptr_array_add(words, random_delimiter());
    if (query->jobs) {
        GString *jobs = g_string_new("--jobs");
        for (unsigned i = 0; i < query->job_count; i++)
            g_string_append_printf(jobs, "%c%s", i ? ',' : '=', job_id_text(query->jobs[i]).text);
        g_ptr_array_add(words, g_string_free(jobs, false));
    }
    g_ptr_array_add(words, NULL);
    return words;
}

static bool rewind_whole(int descriptor, GError **error)
{
    char last = '\0';
    if (lseek(descriptor, -1, SEEK_END) < 0 || read(descriptor, &last, 1) != 1 || last != '\n')
        return fail(error, "sacct's answer was cut short");
    return lseek(descriptor, 0, SEEK_SET) == 0 ||
           fail(error, "cannot read sacct's answer back: %s", g_strerror(errno));
}

bool sacct_fetch(const Collection *collection, const SacctQuery *query, GError **error)
{
    /* The answer waits in a file, so the store is not locked while slurmdbd works, and sees
     * nothing of an answer that then fails. */
    int descriptor = spool_open(error);
    if (descriptor < 0)
        return false;
    g_autoptr(GOutputStream) spool = g_unix_output_stream_new(descriptor, true);
    g_autoptr(GPtrArray) words = make_arguments(query);
    IngestRequest request = {.descriptor = descriptor,
                             .name = query->name,
                             .dump_zone = collection->site->zone,
                             .cluster = collection->site->cluster,
                             .covers = &query->covers,
                             .now = collection->slurm->now,
                             .collected = true,
                             .measures_only = query->columns != ASK_BILLING,
                             .has_every_step = query->columns == ASK_STEPS && !query->to,
                             .has_one_header = true};
    IngestCounts counts;
    store_release(collection->store);
    if (!programs_run(&collection->slurm->programs, (const char *const *)words->pdata, spool,
                      error) ||
        !rewind_whole(descriptor, error) ||
        !ingest_dump(collection->store, &request, &counts, error))
        return false;
    counts.first_bad_summary = 0; /* nobody can look up a line of this answer */
    if (request.measures_only)    /* its runs were counted when they were billed */
        counts.added = counts.updated = counts.known = counts.never_started = 0;
    ingest_counts_add(collection->counts, &counts);
    return true;
}

bool run_is_local(const Collection *collection, const StoredRun *run)
{
    const char *cluster = store_venue(collection->store, run->holding.venue)->cluster;
    return !*cluster || g_ascii_strcasecmp(cluster, collection->slurm->cluster) == 0;
}
