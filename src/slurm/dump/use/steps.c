/* steps.c - what a run used, from the steps that sacct prints after it. */
#include "slurm/dump/use/steps.h"

#include "fairbill/slurm/hostlist.h"
#include "fairbill/slurm/tres.h"
#include "slurm/dump/times/clock.h"
#include "slurm/scan.h"

enum { MOST_HOSTS_BYTES = 64 << 10, MOST_HOSTS = 1 << 16, NO_FIGURE = -1 };

/* One step's TRESUsageInTot. */
typedef struct {
    Text cpu_time;
    int64_t memory_kib;
    bool has_gpu_use, has_touched_gpus, is_unreadable;
} StepFigures;

void step_sum_init(StepSum *sum)
{
    *sum = (StepSum){.hosts = g_string_new(NULL)};
}

void step_sum_clear(StepSum *sum)
{
    g_string_free(sum->hosts, true);
}

void step_sum_restart(StepSum *sum, bool needs_cpu)
{
    sum->needs_cpu = needs_cpu;
    sum->totals = (StepTotals){.hosts = {sum->hosts->str, 0}};
}

static int64_t capped_sum(int64_t a, int64_t b)
{
    return MIN(a + b, USE_MOST);
}

/* "MM:SS.mmm" below an hour, and else "[D-]HH:MM:SS". */
int64_t cpu_time_ms(Text text)
{
    Text rest = text;
    int64_t number = 0;
    double seconds = 0;
    if (!take_number(&rest, &number) || number > USE_MOST || rest.length == 0)
        return 0;
    if (text_equals(rest, "ms"))
        return number;
    if (number < 60 && rest.length > 3 && rest.data[3] == '.')
        return take_byte(&rest, ':') && take_decimal(&rest, &seconds) && rest.length == 0
                   ? number * 60000 + (int64_t)(seconds * 1000 + 0.5)
                   : 0;
    return duration_read(text, 1, &number) ? MIN(number * 1000, USE_MOST) : 0;
}

/* "205424K", "100.50M", or bytes. */
static int64_t memory_kib(Text text)
{
    double bytes = 0;
    if (!take_decimal(&text, &bytes))
        return NO_FIGURE;
    take_unit(&text, &bytes);
    return text.length == 0 && bytes / 1024 <= (double)USE_MOST ? (int64_t)((bytes + 1023) / 1024)
                                                                : NO_FIGURE;
}

static void read_usage_item(Text item, StepFigures *figures)
{
    if (take_prefix(&item, "cpu=")) {
        figures->cpu_time = item;
    } else if (take_prefix(&item, "mem=")) {
        figures->memory_kib = memory_kib(item);
    } else if (take_prefix(&item, "gres/gpuutil=")) {
        figures->has_gpu_use = true;
        figures->has_touched_gpus |= memory_kib(item) != 0;
    } else if (take_prefix(&item, "gres/gpumem=")) {
        /* A MIG slice always reads a gpuutil of 0, and only its memory shows that it worked. */
        figures->has_touched_gpus |= memory_kib(item) != 0;
    }
}

/* MaxRSS is the largest task's, so this is the most that all of them can have held. */
static int64_t memory_of_tasks(const Step *step)
{
    int64_t each = memory_kib(step->max_rss);
    int64_t tasks = 1;
    bool is_one_task = step->tasks.length == 0 && !is_digit(step->name.data[0]);
    if (each <= 0)
        return each;
    return (is_one_task || is_number(step->tasks, &tasks)) && tasks <= USE_MOST / each
               ? each * tasks
               : NO_FIGURE;
}

static StepFigures figures_of(const Step *step)
{
    StepFigures figures = {0};
    Text item;
    for (Text rest = step->usage; take_item(&rest, &item);)
        read_usage_item(item, &figures);
    if (figures.memory_kib == 0 && step->max_rss.length > 0)
        figures.memory_kib = memory_of_tasks(step);
    figures.is_unreadable = figures.memory_kib == NO_FIGURE;
    figures.memory_kib = MAX(figures.memory_kib, 0);
    return figures;
}

static void add_hosts(StepSum *sum, Text hosts)
{
    Text *all = &sum->totals.hosts;
    if (hosts.length == 0 || all->length + hosts.length >= MOST_HOSTS_BYTES)
        return;
    /* Most steps run where the one before did. */
    if (all->length >= hosts.length) {
        size_t last = all->length - hosts.length;
        if (texts_equal(text_after(*all, last), hosts) && (last == 0 || all->data[last - 1] == ','))
            return;
    }
    g_string_truncate(sum->hosts, all->length);
    if (all->length > 0)
        g_string_append_c(sum->hosts, ',');
    g_string_append_len(sum->hosts, hosts.data, (gssize)hosts.length);
    *all = (Text){sum->hosts->str, sum->hosts->len};
}

static void add_numbered(StepTotals *totals, const Step *step, int64_t number, int64_t kib)
{
    totals->numbered++;
    totals->highest_number = MAX(totals->highest_number, number);

    bool overlaps = !step->start || step->start < totals->overlap_end;
    totals->overlap_kib = capped_sum(overlaps ? totals->overlap_kib : 0, kib);
    totals->overlap_end = MAX(totals->overlap_end, step->end);
    totals->most_overlap_kib = MAX(totals->most_overlap_kib, totals->overlap_kib);

    int64_t nodes = 0;
    if (step->start && step->end > step->start && hostlist_count(step->hosts, &nodes, NULL))
        totals->numbered_node_seconds =
            capped_sum(totals->numbered_node_seconds, nodes * (step->end - step->start));
}

void step_sum_add(StepSum *sum, const Step *step)
{
    StepTotals *totals = &sum->totals;
    if (step->name.length == 0)
        return;
    StepFigures figures = figures_of(step);
    totals->any_running |= step->is_running;
    if (sum->needs_cpu) {
        totals->cpu_ms = capped_sum(totals->cpu_ms, cpu_time_ms(step->cpu_time));
        totals->polled_cpu_ms = capped_sum(totals->polled_cpu_ms, cpu_time_ms(figures.cpu_time));
    }
    totals->largest_kib = MAX(totals->largest_kib, figures.memory_kib);
    totals->has_unreadable_memory |= figures.is_unreadable;
    totals->has_touched_gpus |= figures.has_touched_gpus;

    Text name = step->name;
    int64_t number = 0;
    if (take_number(&name, &number)) /* "0", or "0+1" for a part of a heterogeneous step */
        add_numbered(totals, step, number, figures.memory_kib);
    else
        totals->lasting_kib = capped_sum(totals->lasting_kib, figures.memory_kib);
    if (text_equals(step->name, "extern"))
        return;

    totals->work_steps++;
    totals->has_memory |= figures.memory_kib > 0;
    /* A step with no memory ended before it was polled, and says nothing of GPUs either. */
    totals->has_idle_gpus |= figures.memory_kib > 0 && figures.has_gpu_use;
    totals->has_unwatched_gpus |= figures.memory_kib > 0 && !figures.has_gpu_use;
    add_hosts(sum, step->hosts);
}

static void note_host(const char *host, void *seen)
{
    if (!g_hash_table_contains(seen, host))
        g_hash_table_add(seen, g_strdup(host));
}

/* Ranks that MPI starts without srun are in no step. A job that does so may still begin with
 * "srun hostname", so its steps must also fill half the time of the nodes after its first. */
static bool covers_every_node(const StepTotals *steps, const DumpRun *run)
{
    int64_t nodes = run->size.nodes;
    if (nodes <= 1)
        return true;
    int64_t elapsed = run->times.end - run->times.start - run->times.suspended;
    if (2 * steps->numbered_node_seconds < (nodes - 1) * elapsed)
        return false;
    if (run->hosts.length > 0 && run->hosts.length <= steps->hosts.length &&
        texts_equal(text_after(steps->hosts, steps->hosts.length - run->hosts.length), run->hosts))
        return true;

    int64_t names = 0;
    if (!hostlist_count(steps->hosts, &names, NULL) || names < nodes || names > MOST_HOSTS)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return hostlist_each(steps->hosts, note_host, seen, NULL) && g_hash_table_size(seen) >= nodes;
}

/* gres/gpuutil is a peak, so it can show that no GPU was touched, and nothing more. */
static void use_gpus(const StepTotals *steps, const DumpRun *run, RunUse *use)
{
    if (steps->has_touched_gpus) {
        use->flags |= USE_GPU_TOUCHED;
        return;
    }
    if (!steps->has_idle_gpus || steps->has_unwatched_gpus || !(use->flags & USE_EVERY_NODE))
        return;
    int64_t gpus = devices_text_gpu_count(run->devices);
    if (gpus == 0)
        return;
    use_set(use, USED_GPU_PERMYRIAD, 0);
    use_set(use, USED_GPUS, 0);
    use->flags |= gpus <= MAX(run->size.nodes, 1) ? USE_EVERY_GPU : 0;
}

RunUse steps_use(const StepTotals *steps, const DumpRun *run, int64_t cpu_ms)
{
    RunUse use = {0};
    if (steps->work_steps == 0 || steps->any_running)
        return use;

    /* A Slurm that gathers nothing prints zeros, and no real process takes no time at all. */
    cpu_ms = cpu_ms ? cpu_ms : steps->cpu_ms ? steps->cpu_ms : steps->polled_cpu_ms;
    if (cpu_ms > 0)
        use_set(&use, USED_CPU_MS, cpu_ms);
    if (steps->has_memory && !steps->has_unreadable_memory) {
        use_set(&use, USED_MEMORY_KIB, steps->largest_kib);
        if (run->size.nodes <= 1)
            use_set(&use, USED_NODE_MEMORY_KIB,
                    capped_sum(steps->lasting_kib, steps->most_overlap_kib));
    }
    if (!use.measured)
        return use;

    use.flags |= covers_every_node(steps, run) ? USE_EVERY_NODE : 0;
    use.flags |=
        steps->numbered == 0 || steps->numbered > steps->highest_number ? USE_NO_STEP_GAP : 0;
    use_gpus(steps, run, &use);
    return use;
}
