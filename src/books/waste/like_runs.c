/* like_runs.c - a member's runs that asked for the same, with the most that any of them used. */
#include "books/waste/like_runs.h"

#include "fairbill/base/slots.h"

enum {
    LEAST_SECONDS = 600, /* in less, starting up and the gaps between samples weigh too much */
    /* Past this, a member's run starts a group only if it holds as large a part of their idle
     * billing, so that memory does not grow with a million unlike jobs. */
    MANY_GROUPS = 100,
    BLOCK_BYTES = 1 << 18,
};

struct RunGroups {
    GHashTable *all;   /* a set of LikeRuns */
    GArray *kinds;     /* slots of text, by pricing */
    LikeRuns *latest;  /* an array's tasks come one after another */
    GPtrArray *blocks; /* of memory, that groups and their times are cut from */
    size_t block_used;
};

static unsigned key_hash(const void *data)
{
    const LikeRunsKey *key = data;
    const uint64_t words[] = {(uintptr_t)key->member, (uintptr_t)key->kind,
                              (uint64_t)key->size.memory_mib, key->size.cpus};
    uint64_t hash = key->name_hash;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        hash = (hash ^ words[i]) * UINT64_C(0x9E3779B97F4A7C15);
    return (unsigned)(hash >> 32);
}

static gboolean key_equal(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(LikeRunsKey)) == 0;
}

static void forget_counted_runs(LikeRuns *group)
{
    group->times = NULL;
    group->billing = group->runs = group->longest = 0;
}

/* A large month has half a million groups, too many to allocate and free one by one. */
static void *take_memory(RunGroups *groups, size_t bytes)
{
    bytes = (bytes + sizeof(Amount) - 1) / sizeof(Amount) * sizeof(Amount);
    if (groups->blocks->len == 0 || groups->block_used + bytes > BLOCK_BYTES) {
        g_ptr_array_add(groups->blocks, g_malloc(BLOCK_BYTES));
        groups->block_used = 0;
    }
    char *block = groups->blocks->pdata[groups->blocks->len - 1];
    groups->block_used += bytes;
    return block + groups->block_used - bytes;
}

RunGroups *run_groups_new(void)
{
    RunGroups *groups = g_new(RunGroups, 1);
    *groups = (RunGroups){.all = g_hash_table_new(key_hash, key_equal),
                          .kinds = slots_new(sizeof(char *)),
                          .blocks = g_ptr_array_new_with_free_func(g_free)};
    return groups;
}

void run_groups_free(RunGroups *groups)
{
    g_hash_table_unref(groups->all);
    g_array_unref(groups->kinds);
    g_ptr_array_unref(groups->blocks);
    g_free(groups);
}

static const char *kind_of(RunGroups *groups, const VenuePricing *pricing)
{
    const char **kind = slot_at(groups->kinds, const char *, pricing->index);
    if (G_UNLIKELY(!*kind)) {
        const Venue *venue = pricing->venue;
        g_autofree char *text =
            g_strjoin("|", venue->cluster, venue->partition, venue->qos, venue->devices,
                      pricing->gpus ? pricing->hardware : "", NULL);
        *kind = g_intern_string(text);
    }
    return *kind;
}

/* The same for "fit_07" and "fit_113". */
static uint64_t hash_without_digits(Text name)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        if (!g_ascii_isdigit(name.data[i]))
            hash = hash * 131 + (unsigned char)name.data[i];
    return hash;
}

static LikeRuns *group_of(RunGroups *groups, MemberRuns *member, const StoredRun *run,
                          const Charge *charge, Amount idle)
{
    LikeRunsKey key = {member, kind_of(groups, charge->pricing), hash_without_digits(run->name),
                       run->holding.size};
    if (groups->latest && key_equal(&key, groups->latest))
        return groups->latest;
    LikeRuns *group = g_hash_table_lookup(groups->all, &key);
    if (!group &&
        (member->groups->len < MANY_GROUPS || idle * MANY_GROUPS > member->waste.use.idle)) {
        group = take_memory(groups, sizeof *group);
        *group = (LikeRuns){.key = key, .lab = run->holding.lab, .user = run->holding.user};
        g_hash_table_add(groups->all, group);
        g_ptr_array_add(member->groups, group);
    }
    return groups->latest = group;
}

static int64_t mib_of_kib(int64_t kib)
{
    return (kib + 1023) / 1024;
}

static void raise_peaks(UsePeaks *peaks, const StoredRun *run, const Charge *charge)
{
    const RunUse *use = &run->use;
    const int64_t *values = use->values;
    int64_t seconds = run->times.end - run_billed_start(&run->times) - run->times.suspended;
    /* Steps do not tell nodes apart, but no node held more than all of them did. */
    int64_t node_kib =
        values[use_has(use, USED_NODE_MEMORY_KIB) ? USED_NODE_MEMORY_KIB : USED_MEMORY_KIB];
    int64_t gpus = charge->pricing->gpus;
    double work = (double)gpus * (double)values[USED_GPU_PERMYRIAD] / USE_FULL_GPU;
    bool touched = !use_has(use, USED_GPUS) && (use->flags & USE_GPU_TOUCHED);

    peaks->seconds = MAX(peaks->seconds, seconds);
    peaks->cpus = MAX(peaks->cpus, (double)values[USED_CPU_MS] / 1000 / (double)MAX(seconds, 1));
    peaks->node_memory_mib = MAX(peaks->node_memory_mib, mib_of_kib(node_kib));
    peaks->memory_mib = MAX(peaks->memory_mib, mib_of_kib(MAX(values[USED_MEMORY_KIB], node_kib)));
    peaks->gpu_work = MAX(peaks->gpu_work, work);
    peaks->gpus = MAX(peaks->gpus, touched ? gpus : values[USED_GPUS]);
    if (touched || (use_is_by_jobstats(use, RESOURCE_GPU) && !use_has(use, USED_GPU_MEMORY_MIB)))
        peaks->gpu_memory_mib = -1;
    else if (peaks->gpu_memory_mib >= 0)
        peaks->gpu_memory_mib = MAX(peaks->gpu_memory_mib, values[USED_GPU_MEMORY_MIB]);
}

/* The resources of which a run gives a fair picture. The row after a resize starts before it was
 * submitted, and its figures may be of either size. */
static unsigned sound_figures(const StoredRun *run, const MeteredRun *metered)
{
    const RunTimes *times = &run->times;
    if (run->state != STATE_COMPLETED || times->end - times->start < LEAST_SECONDS ||
        times->suspended > 0 || times->start < times->submit || !metered->weights)
        return 0;
    unsigned known = 0;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (!isnan(metered->used[resource]) &&
            use_is_whole(&run->use, resource, run->in_step_window))
            known |= 1U << resource;
    return known;
}

static void add_time(RunGroups *groups, LikeRuns *group, const StoredRun *run, const Charge *charge,
                     const MeteredRun *metered, double price)
{
    TariffTime *time = group->times;
    while (time && time->pricing != charge->pricing)
        time = time->next;
    if (!time) {
        time = take_memory(groups, sizeof *time);
        *time = (TariffTime){charge->pricing,     metered->weights,       metered->policy,
                             run->holding.venue,  run->holding.start_day, charge->rate,
                             .next = group->times};
        group->times = time;
    }
    time->seconds += charge->billed_seconds;
    time->money +=
        price * (double)charge->rate * (double)charge->billed_seconds / MILLION / SECONDS_PER_HOUR;
}

void run_groups_add(RunGroups *groups, MemberRuns *member, const StoredRun *run,
                    const Charge *charge, const MeteredRun *metered, double price)
{
    LikeRuns *group = group_of(groups, member, run, charge, metered->efficiency.idle);
    if (!group)
        return;
    raise_peaks(&group->peaks, run, charge);
    group->ran_out_of_memory |= run->state == STATE_OUT_OF_MEMORY;
    group->ran_out_of_time |= run->state == STATE_TIMEOUT;

    /* The runs that count are those that are measured best, in whatever order they come. */
    unsigned known = sound_figures(run, metered);
    if (known == 0 || known < group->known)
        return;
    if (known > group->known)
        forget_counted_runs(group);
    group->known = (uint8_t)known;
    group->one_job = group->runs == 0 || (group->one_job && group->job.number == run->job.number);
    group->runs++;
    group->billing += charge->usage.billing;
    add_time(groups, group, run, charge, metered, price);
    if (charge->billed_seconds > group->longest || group->runs == 1) {
        group->longest = charge->billed_seconds;
        group->job = run->job;
        memset(group->name, 0, sizeof group->name);
        if (run->name.length > 0)
            memcpy(group->name, run->name.data, MIN(run->name.length, sizeof group->name - 1));
    }
}
