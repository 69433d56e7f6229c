/* small_site.c - a site in UTC whose figures can be worked out in the head. */
#include "support/small_site.h"

#include "fairbill/books/pricer.h"

static const char *conf_text(int times)
{
    return keep(g_strdup_printf(
        "ClusterName=small\n"
        "AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:h200\n"
        "PriorityType=priority/multifactor\nPriorityWeightFairshare=1000\n"
        "PriorityDecayHalfLife=3-0\nPriorityFlags=NO_FAIR_TREE\n"
        "NodeName=c[1-4] CPUs=10 RealMemory=102400\n"
        "NodeName=a1 CPUs=10 RealMemory=102400 Gres=gpu:a100:2\n"
        "NodeName=h1 CPUs=10 RealMemory=102400 Gres=gpu:h200:2\n"
        "PartitionName=cpu Nodes=c[1-4] TRESBillingWeights=\"CPU=%d,Mem=%de-3G\"\n"
        "PartitionName=cpu_requeue Nodes=c[1-4] TRESBillingWeights=\"CPU=%de-3,Mem=%de-3G\"\n"
        "PartitionName=gpu Nodes=a1,h1 "
        "TRESBillingWeights=\"CPU=0,GRES/gpu:a100=%d,GRES/gpu:h200=%d\"\n",
        times, 250 * times, 500 * times, 125 * times, 100 * times, 300 * times));
}

const char *small_site(bool with_shares)
{
    const char *site = scratch_folder();
    write_file(site, "slurm.conf", conf_text(1));
    write_file(site, "double.conf", conf_text(2));
    write_file(site, "fairbill.ini",
               "[site]\nname = Small Centre\ntimezone = UTC\ncluster = small\n"
               "[billing]\npolicy = plain\n"
               "[gpu_types]\na100 = a100\nh200 = h200\n"
               "[partition cpu_requeue]\nflat = yes\n"
               "[policy plain]\nbase = ./slurm.conf\n"
               "[policy dated]\nbase = ./slurm.conf\nfrom 2026-10-01 = ./double.conf\n");
    if (with_shares)
        write_file(site, "shares.txt",
                   "Account|User|RawShares\nroot||\n lab_a||25\n lab_b||50\n lab_idle||25\n");
    return site;
}

static void add_row(GString *dump, const SmallRun *run)
{
    g_autofree char *midnight = g_strdup_printf("2026-%sT00:00:00Z", run->start);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(midnight, NULL);
    long long start = g_date_time_to_unix(moment), seconds = (long long)(run->hours * 3600);
    bool running = g_strcmp0(run->state, "RUNNING") == 0;
    g_autofree char *end = running ? g_strdup("Unknown") : g_strdup_printf("%lld", start + seconds);
    const char *node = strstr(run->tres, "h200") ? "h1" : strstr(run->tres, "a100") ? "a1" : "c1";
    g_string_append_printf(dump, "%s|%s|%s|%s|%s|%lld|%lld|%s|%lld|%s|%s|%s,node=1\n", run->job,
                           run->lab ? run->lab : "lab_a", run->user, run->partition,
                           run->state ? run->state : "COMPLETED", start - run->wait, start, end,
                           seconds, running ? "01:00:00" : "UNLIMITED", node, run->tres);
}

void small_site_ingest(const char *site, const SmallRun *runs, const char *covers)
{
    g_autoptr(GString) dump = g_string_new("JobID|Account|User|Partition|State|Submit|Start|End|"
                                           "ElapsedRaw|Timelimit|NodeList|AllocTRES\n");
    for (const SmallRun *run = runs; run->job; run++)
        add_row(dump, run);
    fairbill("ingest", "--site", site, "--covers", covers,
             write_file(scratch_folder(), "dump.txt", dump->str));
}

const char *small_site_report(const char *site, const char *period, const char *const words[4])
{
    const char *out = scratch_folder();
    fairbill("report", "--site", site, "--period", period, "--out", out, words[0], words[1],
             words[2], words[3]);
    return out;
}

static const char *on_one_line(const char *text)
{
    g_autoptr(GRegex) space = g_regex_new("\\s+", 0, 0, NULL);
    return keep(g_regex_replace_literal(space, text, -1, 0, " ", 0, NULL));
}

const char *pdf_prose(const char *folder, const char *file)
{
    return on_one_line(pdf_text(path_in(folder, file)));
}

const char *pdf_reading(const char *folder, const char *file)
{
    const char *words[] = {"pdftotext", "-raw", path_in(folder, file), "-", NULL};
    return on_one_line(check_success(run_program(words), __FILE__, __LINE__));
}

Figures *figures_of(Books *books, const FiguresQuery *query, HourPrices prices)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) readers = readers_new();
    g_autoptr(FiguresReading) reading = figures_begin(books, query, readers, &error);
    assert_ok(reading && books_each_day(books, readers, &error), &error);
    Figures *figures = figures_finish(reading, prices, &error);
    assert_ok(figures, &error);
    return figures;
}
