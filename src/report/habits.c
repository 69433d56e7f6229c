/* habits.c - what a lab could ask for next time, in words that can be passed on to a student. */
#include "fairbill/report/scope.h"
#include "report/waste_blocks.h"

enum { MIB_PER_GIB = 1024, MOST_NAME_CHARACTERS = 20 };

Words waste_money(double money, const Bill *bill)
{
    double units = money / pow(10, bill->decimals);
    return words_of("%s %s", bill->currency,
                    number_grouped(units, units >= 100 ? 0 : bill->decimals).text);
}

static void write_memory_option(const JobRequest *request, GString *text)
{
    int64_t mib = (request->memory_mib + request->nodes - 1) / request->nodes;
    bool in_gib = mib % MIB_PER_GIB == 0;
    if (mib > 0)
        say(text, "--mem=%" G_GINT64_FORMAT "%c", in_gib ? mib / MIB_PER_GIB : mib,
            in_gib ? 'G' : 'M');
}

/* Memory is always stated, since by default it shrinks with the cores. */
static void write_options(const JobRequest *asked, const JobRequest *next, GString *text)
{
    bool other_gpus = next->gpus != asked->gpus || next->hardware != asked->hardware;
    if (strcmp(next->partition, asked->partition) != 0)
        say(text, "--partition=%s", next->partition);
    if (next->nodes != asked->nodes)
        say(text, "--nodes=%" G_GINT64_FORMAT, next->nodes);
    if (other_gpus && next->gpus > 0)
        say(text, "--gres=gpu:%s%s%" G_GINT64_FORMAT, next->gpu_type, *next->gpu_type ? ":" : "",
            next->gpus);
    if (next->cpus != asked->cpus && next->gpus > 1) /* which may have a task for each */
        say(text, "--cpus-per-gpu=%" G_GINT64_FORMAT, (next->cpus + next->gpus - 1) / next->gpus);
    else if (next->cpus != asked->cpus)
        say(text, "--ntasks=1 --cpus-per-task=%" G_GINT64_FORMAT, next->cpus);
    write_memory_option(next, text);
    g_string_append(text, other_gpus && next->gpus == 0 ? " and no GPU." : ".");
}

static Words job_name(const Habit *habit)
{
    bool was_cut = strlen(habit->name) == sizeof habit->name - 1;
    Words name = report_short_name(habit->name, MOST_NAME_CHARACTERS, was_cut);
    return *name.text ? words_of(" “%s”", name.text) : name;
}

static void write_jobs(const Habit *habit, const char *member, GString *text)
{
    Words name = job_name(habit);
    if (habit->runs == 1)
        say(text, "%s’s job %s%s", member, job_id_text(habit->job).text, name.text);
    else if (habit->one_job && habit->job.kind == JOB_ARRAY_TASK)
        say(text, "%s tasks of %s’s array %u%s", number_whole(habit->runs).text, member,
            habit->job.number, name.text);
    else
        say(text, "%s of %s’s jobs, such as %s%s,", number_whole(habit->runs).text, member,
            job_id_text(habit->job).text, name.text);
}

/* Rounded up, since it is said to be the most. */
static Words at_most(double number)
{
    return number >= 10 ? words_of("%s", number_grouped(ceil(number), 0).text)
                        : words_number(MAX(ceil(10 * number), 1) / 10);
}

static Words gib(int64_t mib)
{
    return at_most((double)mib / MIB_PER_GIB);
}

static void add_gpu_facts(const Habit *habit, GPtrArray *facts)
{
    const JobRequest *asked = &habit->asked, *next = &habit->suggestion.request;
    const UsePeaks *peaks = &habit->peaks;
    if (next->hardware == asked->hardware && next->gpus >= peaks->gpus) {
        g_ptr_array_add(facts, g_strdup_printf("%" G_GINT64_FORMAT " of %s", peaks->gpus,
                                               words_count(asked->gpus, "GPU", "GPUs").text));
        return;
    }
    Words model = words_hardware(asked->hardware);
    double percent = MAX(ceil(100 * peaks->gpu_work / (double)asked->gpus - 1e-9), 1);
    g_ptr_array_add(facts, asked->gpus > 1
                               ? g_strdup_printf("%.0f%% of %" G_GINT64_FORMAT " %ss", percent,
                                                 asked->gpus, model.text)
                               : g_strdup_printf("%.0f%% of the %s", percent, model.text));
}

/* What the jobs used of each resource that they could ask less of, the dearest first. */
static GPtrArray *facts_of(const Habit *habit)
{
    const JobRequest *asked = &habit->asked, *next = &habit->suggestion.request;
    const UsePeaks *peaks = &habit->peaks;
    GPtrArray *facts = g_ptr_array_new_with_free_func(g_free);
    if (next->gpus > 0 && (next->gpus != asked->gpus || next->hardware != asked->hardware))
        add_gpu_facts(habit, facts);
    if (next->cpus != asked->cpus)
        g_ptr_array_add(facts, g_strdup_printf("%s of %s on average", at_most(peaks->cpus).text,
                                               words_count(asked->cpus, "core", "cores").text));
    bool by_node = next->nodes > 1;
    if (next->memory_mib != asked->memory_mib)
        g_ptr_array_add(
            facts,
            g_strdup_printf(
                "%s of %s GiB of memory%s",
                gib(asked->nodes == 1 || by_node ? peaks->node_memory_mib : peaks->memory_mib).text,
                gib(asked->memory_mib / next->nodes).text, by_node ? " a node" : ""));
    return facts;
}

static bool drops_gpus(const Habit *habit)
{
    return habit->suggestion.request.gpus == 0 && habit->asked.gpus > 0;
}

static const char *cure_of(const Habit *habit)
{
    const JobRequest *asked = &habit->asked, *next = &habit->suggestion.request;
    return next->hardware != asked->hardware && next->gpus > 0 ? "a cheaper GPU"
                                                               : "asking for less";
}

static void write_cautions(const Habit *habit, GString *text)
{
    const Suggestion *suggestion = &habit->suggestion;
    const JobRequest *asked = &habit->asked, *next = &suggestion->request;
    if (habit->held_whole_nodes && next->cpus * asked->nodes < asked->cpus * next->nodes)
        say(text, "Leave out any --exclusive.");
    if (next->gpus == 0 && asked->gpus > 0)
        say(text, "If the code should use a GPU, find out why it does not.");
    if (suggestion->stretch > 1)
        say(text, "Allow %.0f%% more time%s.", ceil(100 * (suggestion->stretch - 1) - 1e-9),
            suggestion->weak_in_fp64 ? ", and avoid that GPU for double precision" : "");
    else if (suggestion->weak_in_fp64)
        say(text, "Avoid that GPU for double precision.");
}

/* Whether the lab was charged less than the habit cost, because an award covered it. */
static bool is_prepaid(const Habit *habit, const Bill *bill)
{
    Due due = bill_of_lab(bill, habit->account).sum;
    return due.less[LESS_PREPAID] > 0 && (double)due.net < habit->suggestion.money;
}

static Words saving_words(const Habit *habit, const Bill *bill)
{
    const Suggestion *suggestion = &habit->suggestion;
    if (bill->currency && suggestion->money > 0)
        return words_of("%s%s", waste_money(suggestion->money, bill).text,
                        is_prepaid(habit, bill) ? " of prepaid funds" : "");
    return words_of("%s%s", words_billing_hours(suggestion->saved).text,
                    bill->currency ? ", but no money" : "");
}

void habit_write(const Habit *habit, const Site *site, const Bill *bill, Draft *draft)
{
    g_autoptr(GPtrArray) facts = facts_of(habit);
    unsigned told = !drops_gpus(habit) && facts->len > 0;
    write_jobs(habit, site_member_name(site, habit->user), draft->lead);
    if (told)
        say(draft->lead, "used at most %s:", (const char *)facts->pdata[0]);
    else
        say(draft->lead, drops_gpus(habit) ? "never used a GPU:" : "held too much:");
    say(draft->lead, "%s would save %s.\n", cure_of(habit), saving_words(habit, bill).text);

    say(draft->rest, "Ask for");
    write_options(&habit->asked, &habit->suggestion.request, draft->rest);
    write_cautions(habit, draft->rest);
    if (facts->len == told)
        return;
    g_autofree char *list =
        words_list((const char *const *)facts->pdata + told, facts->len - told, facts->len);
    say(draft->rest, "%s at most %s.", habit->runs == 1 ? "It used" : "They used", list);
}

void waste_add_habits(const LabWaste *lab, size_t first, const Site *site, const Bill *bill,
                      Document *document)
{
    if (!lab || lab->habit_count == 0)
        return;
    Draft drafts[WASTE_MOST_HABITS];
    Remark remarks[WASTE_MOST_HABITS];
    size_t count = 0;
    for (size_t i = first; i < lab->habit_count; i++, count++) {
        drafts[count] = draft_new();
        habit_write(&lab->habits[i], site, bill, &drafts[count]);
        remarks[count] = draft_remark(&drafts[count]);
    }
    if (count > 0)
        document_add_callout(document, first > 0 ? "More to change" : "What to ask for next time",
                             remarks, count);
    for (size_t i = 0; i < count; i++)
        draft_clear(&drafts[i]);
    document_add_note(
        document, "The sbatch options advised leave room over the most that any like run used, but "
                  "try one job first. For MPI, give the cores to --ntasks. Savings are for "
                  "this period’s completed runs, and allow for slower hardware.");
}

void waste_write_coverage(const Efficiency *use, const Usage *usage, GString *text)
{
    Amount known = use->measured - use->unweighed;
    double runs = fraction_of(known, usage->billing);
    /* Steps measure a GPU job's cores, and so the job, but hardly ever its GPUs. */
    double gpus = fraction_of(use->measured_gpu, usage->gpu);
    Words but = {""};
    if (usage->gpu > 0 && gpus == 0)
        but = words_of(", but no GPU was");
    else if (usage->gpu > 0 && gpus < 0.8 * runs)
        but = words_of(", but only %s of GPU hours were", words_rough_percent(gpus).text);
    if (known >= usage->billing)
        say(text, "Every run was measured%s.", but.text);
    else
        say(text, "Runs with %s of the billing were measured%s; the rest count as fully used.",
            words_rough_percent(runs).text, but.text);
}
