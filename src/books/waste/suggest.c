/* suggest.c - the cheapest request that would have served all of some like runs.
 *
 * It tries each choice of cuts, where the runs were and on all other hardware that would do, and
 * prices each by the policy. So under MAX_TRES it names only the cuts that lower the rate. */
#include "books/waste/suggest.h"

#include "fairbill/slurm/tres.h"

static const double HEADROOM = 1.25;       /* over the peak of every run */
static const double ONE_THREAD = 1.05;     /* busy CPUs; a serial job needs no spare one */
static const double MOST_KEPT = 0.7;       /* a smaller cut is not worth a change of script */
static const double MOST_GPU_LOAD = 0.5;   /* on GPUs that take over the work of others */
static const double MOST_STRETCH = 2;      /* nobody wants a job that takes longer still */
static const double LEAST_SAVED = 0.1;     /* of what the runs were billed */
static const double WORTH_OF_A_CUT = 0.02; /* of the same: what each option must save */
static const double WORTH_OF_A_MOVE = 0.15;

enum {
    CORES_PER_GPU = 2,       /* one to drive it and one to feed it */
    UNTOUCHED_GPU_MIB = 1024 /* the driver alone holds nearly this much */
};

enum {
    CUT_CPUS = 1,
    CUT_MEMORY = 2,
    CUT_UNUSED_GPUS = 4,
    CUT_BUSY_GPUS = 8, /* so that each of the rest has more to do */
    CUT_NODES = 16,
    ALL_CUTS = 31
};

/* Where the runs would go. */
typedef struct {
    const Offer *offer; /* NULL for the hardware that they had */
    const PartitionRules *rules;
    int64_t cpus_per_core;
    int64_t gpu_memory_mib; /* 0 where it is not known */
    double slowdown;        /* of its GPUs against theirs */
} Target;

typedef struct {
    const SuggestContext *context;
    const LikeRuns *group;
    const Venue *venue;
    const ConfPartition *partition;
    JobRequest asked;
    const Model *gpu; /* NULL where it is not known */
    Target own;
    Suggestion best;
    double best_score;
} Search;

static bool knows(const LikeRuns *group, Resource resource)
{
    return group->known & (1U << resource);
}

static int64_t round_up(int64_t number, int64_t step)
{
    return (number + step - 1) / step * step;
}

/* In whole GiB, and past 16 in steps of an eighth or less: 18, 20 ... 32, 36 ... */
static int64_t memory_for(int64_t peak_mib)
{
    int64_t mib = MAX((int64_t)ceil((double)peak_mib * HEADROOM), 1), step = 1024;
    while (mib > 16 * step)
        step *= 2;
    return round_up(mib, step);
}

/* A thread may want a core to itself, where Slurm counts each core as two CPUs. */
static int64_t cpus_for(const UsePeaks *peaks, int64_t gpus, int64_t cpus_per_core)
{
    int64_t cores = peaks->cpus <= ONE_THREAD ? 1 : (int64_t)ceil(peaks->cpus * HEADROOM);
    return round_up(MAX(cores, gpus * CORES_PER_GPU), MAX(gpus, 1)) * cpus_per_core;
}

static bool cut(int64_t *count, int64_t to)
{
    bool is_worth_it = (double)to <= MOST_KEPT * (double)*count;
    *count = to;
    return is_worth_it;
}

/* Work that one node's share would have covered most likely ran on the first node alone. */
static bool cut_nodes(const Search *search, JobRequest *request)
{
    const LikeRuns *group = search->group;
    const UsePeaks *peaks = &group->peaks;
    int64_t nodes = request->nodes;
    if (nodes == 1 || request->cpus % nodes || request->gpus % nodes ||
        !knows(group, RESOURCE_CPU) || !knows(group, RESOURCE_MEMORY) || group->ran_out_of_memory ||
        (request->gpus > 0 && !knows(group, RESOURCE_GPU)))
        return false;
    request->nodes = 1;
    request->cpus /= nodes;
    request->memory_mib /= nodes;
    request->gpus /= nodes;
    return peaks->cpus * (double)search->own.cpus_per_core <= (double)request->cpus &&
           peaks->gpus <= request->gpus && memory_for(peaks->memory_mib) <= request->memory_mib;
}

/* Each GPU that is left must hold all that those which it stands in for held. */
static int64_t fewest_gpus(const UsePeaks *peaks, const Target *target)
{
    if (peaks->gpu_memory_mib <= 0)
        return peaks->gpus;
    int64_t holds = (int64_t)((double)target->gpu_memory_mib / HEADROOM) / peaks->gpu_memory_mib;
    int64_t for_work = (int64_t)ceil(peaks->gpu_work / MOST_GPU_LOAD);
    return holds > 0 ? MAX(for_work, round_up(peaks->gpus, holds) / holds) : peaks->gpus;
}

static bool cut_gpus(const LikeRuns *group, unsigned cuts, const Target *target,
                     JobRequest *request)
{
    const UsePeaks *peaks = &group->peaks;
    if (request->nodes > 1 || !knows(group, RESOURCE_GPU) || request->gpus == 0)
        return false;
    int64_t before = cuts & CUT_BUSY_GPUS ? MIN(peaks->gpus, request->gpus) : request->gpus;
    request->gpus = MAX(cuts & CUT_BUSY_GPUS ? fewest_gpus(peaks, target) : peaks->gpus, 1);
    return request->gpus < before && !(cuts & CUT_BUSY_GPUS && group->ran_out_of_time);
}

/* Only the time in which GPUs were busy grows. The work may have been all on one of them, or spread
 * evenly, so this is the worse of the two. */
static double stretch_of(const UsePeaks *peaks, const Target *target, int64_t gpus)
{
    double on_one = MIN(peaks->gpu_work, 1) * (target->slowdown - 1);
    if (gpus == 0 || gpus >= peaks->gpus)
        return 1 + on_one;
    double spread = peaks->gpu_work * (target->slowdown / (double)gpus - 1 / (double)peaks->gpus);
    return 1 + MAX(on_one, spread);
}

/* False where the figures do not bear out one of the cuts. Nothing shows how CPUs and GPUs were
 * used node by node, so those are cut only on one node. */
static bool make_cuts(const Search *search, unsigned cuts, const Target *target,
                      JobRequest *request)
{
    const LikeRuns *group = search->group;
    const UsePeaks *peaks = &group->peaks;
    if ((cuts & CUT_NODES && !cut_nodes(search, request)) ||
        (cuts & (CUT_UNUSED_GPUS | CUT_BUSY_GPUS) && !cut_gpus(group, cuts, target, request)))
        return false;
    bool one_node = request->nodes == 1;
    if (cuts & CUT_CPUS &&
        !(one_node && knows(group, RESOURCE_CPU) && !group->ran_out_of_time &&
          cut(&request->cpus, cpus_for(peaks, request->gpus, target->cpus_per_core))))
        return false;
    int64_t node_mib = memory_for(cuts & CUT_NODES ? peaks->memory_mib : peaks->node_memory_mib);
    return !(cuts & CUT_MEMORY) || (knows(group, RESOURCE_MEMORY) && !group->ran_out_of_memory &&
                                    cut(&request->memory_mib, node_mib * request->nodes));
}

static bool is_within(const PartitionRules *rules, PartitionLimit limit, double wanted)
{
    return !rules->limits[limit] || wanted <= (double)rules->limits[limit];
}

/* Slurm would add the CPUs that the memory calls for, so the request has them already. */
static bool fit_to_rules(const Search *search, const Target *target, JobRequest *request)
{
    const PartitionRules *rules = target->rules;
    int64_t mib_per_cpu = rules->limits[LIMIT_MAX_MIB_PER_CPU];
    int64_t step = target->cpus_per_core * MAX(request->gpus, 1);
    if (mib_per_cpu && request->memory_mib > request->cpus * mib_per_cpu)
        request->cpus = round_up((request->memory_mib - 1) / mib_per_cpu + 1, step);
    double nodes = (double)request->nodes;
    return request->cpus <= search->asked.cpus &&
           request->nodes >= rules->limits[LIMIT_MIN_NODES] &&
           is_within(rules, LIMIT_MAX_CPUS_PER_NODE, (double)request->cpus / nodes) &&
           is_within(rules, LIMIT_MAX_MIB_PER_NODE, (double)request->memory_mib / nodes);
}

/* As the lab would pay off any nodes of its own. */
static double price_in(const Search *search, const TariffTime *time, const char *partition)
{
    const SuggestContext *context = search->context;
    const LikeRuns *group = search->group;
    int64_t start =
        zone_day_start(context->books->site->zone, MAX(time->start_day, context->period.first));
    StoredRun run = {
        .holding = {group->lab, group->user, time->venue, time->start_day, false, group->key.size},
        .times = {.submit = start, .start = start, .end = start + SECONDS_PER_HOUR}};
    return context->prices.of_run ? context->prices.of_run(context->prices.context, &run, partition)
                                  : 0;
}

static const Tariff *tariff_for(const Search *search, const TariffTime *time, const Offer *offer,
                                const JobRequest *request)
{
    if (!offer && request->gpus == search->asked.gpus)
        return time->weights;
    Venue venue = *time->pricing->venue;
    g_autofree char *devices = devices_with_gpus(venue.devices, request->gpu_type, request->gpus);
    venue.devices = devices;
    venue.partition = request->partition;
    venue.placement = offer ? offer->placement : venue.placement;
    const Tariff *tariff = policy_tariff(time->policy, &venue, time->start_day, NULL);
    return tariff && !tariff_is_recorded(tariff) ? tariff : NULL;
}

/* False unless it costs no more at any of the runs' tariffs. */
static bool add_savings(const Search *search, const Offer *offer, Suggestion *suggestion)
{
    const JobRequest *request = &suggestion->request;
    RunSize size = {request->memory_mib, 0, (uint32_t)request->cpus, (uint32_t)request->nodes};
    for (const TariffTime *time = search->group->times; time; time = time->next) {
        const Tariff *tariff = tariff_for(search, time, offer, request);
        if (!tariff)
            return false;
        Rate rate = tariff_rate(tariff, &size);
        if (tariff_is_recorded(time->pricing->tariff))
            rate -= rate % MILLION;
        double stretched = ceil((double)rate * suggestion->stretch);
        if (stretched > (double)time->rate)
            return false;
        Amount billing = amount_of((Rate)stretched, time->seconds);
        Amount before = amount_of(time->rate, time->seconds);
        suggestion->saved += before - billing;
        suggestion->money += time->money - (offer ? amount_hours(billing) *
                                                        price_in(search, time, request->partition)
                                                  : time->money * fraction_of(billing, before));
    }
    return suggestion->money >= 0;
}

/* A program sees only one MIG slice, however many it has. */
static bool fits_a_node(const JobRequest *request, const Offer *offer)
{
    bool is_slice = offer->gpu && offer->gpu->whole;
    return request->nodes == 1 && request->gpus <= (is_slice ? 1 : offer->gpus) &&
           request->cpus <= offer->nodes->cpus && request->memory_mib <= offer->nodes->memory_mib;
}

static bool is_soon_enough(const Search *search, const Target *target, double stretch)
{
    double seconds = (double)search->group->peaks.seconds * stretch * HEADROOM;
    return stretch <= MOST_STRETCH &&
           ((!target->offer && stretch == 1) || is_within(target->rules, LIMIT_MAX_TIME, seconds));
}

static void try_cuts(Search *search, const Target *target, Suggestion start)
{
    const Offer *offer = target->offer;
    for (unsigned cuts = 0; cuts <= ALL_CUTS; cuts++) {
        Suggestion tried = start;
        JobRequest *request = &tried.request;
        if ((target->rules->whole_nodes && cuts != CUT_NODES) ||
            !make_cuts(search, cuts, target, request))
            continue;
        request->cpus = offer ? round_up(request->cpus, target->cpus_per_core) : request->cpus;
        tried.stretch = stretch_of(&search->group->peaks, target, request->gpus);
        if (!fit_to_rules(search, target, request) || (offer && !fits_a_node(request, offer)) ||
            !is_soon_enough(search, target, tried.stretch) || !add_savings(search, offer, &tried))
            continue;
        double saved = fraction_of(tried.saved, search->group->billing);
        bool is_more_work = offer || cuts & CUT_BUSY_GPUS;
        double score = saved - WORTH_OF_A_CUT * __builtin_popcount(cuts) -
                       (is_more_work ? WORTH_OF_A_MOVE : 0);
        if (saved >= LEAST_SAVED && score > search->best_score) {
            search->best = tried;
            search->best_score = score;
        }
    }
}

static bool lab_ran_in(const LabFigures *lab, const char *partition)
{
    for (unsigned i = 0; i < lab->partitions->len; i++)
        if (g_str_equal(((const PartitionUse *)lab->partitions->pdata[i])->name, partition))
            return true;
    return false;
}

/* Unix groups, and the accounts above a lab's, are not known here. Where a partition's lists could
 * turn on those, only having run there shows that the lab may. */
static bool lab_may_use(const Search *search, const ConfPartition *partition)
{
    const PartitionRules *rules = &partition->rules;
    const char *account = store_lab(search->context->books->store, search->group->lab);
    const char *qos = search->venue->qos;
    if ((rules->lists[ALLOW_QOS] && !partition_rules_name(rules, ALLOW_QOS, qos)) ||
        (rules->lists[DENY_QOS] && (!*qos || partition_rules_name(rules, DENY_QOS, qos))) ||
        partition_rules_name(rules, DENY_ACCOUNTS, account))
        return false;
    bool is_let_in = rules->lists[ALLOW_ACCOUNTS]
                         ? partition_rules_name(rules, ALLOW_ACCOUNTS, account)
                         : !rules->lists[DENY_ACCOUNTS];
    return (is_let_in && !rules->lists[ALLOW_GROUPS] && !rules->hidden) ||
           lab_ran_in(search->context->lab, partition->name);
}

static double best_peak(const Model *model, Category plain, Category tensor)
{
    double one = model->gflops[plain], other = model->gflops[tensor];
    return isnan(one + other) ? NAN : MAX(one, other);
}

static double bandwidth(const Model *model)
{
    const Model *whole = model->whole;
    return whole ? whole->bandwidth_gb_s * model->slices / whole->slices : model->bandwidth_gb_s;
}

/* The worst of single precision, half precision and memory; NAN where a figure is not known. */
static double slowdown(const Model *from, const Model *to)
{
    double single = best_peak(from, CATEGORY_FP32, CATEGORY_FP32_TENSOR) /
                    best_peak(to, CATEGORY_FP32, CATEGORY_FP32_TENSOR);
    double half = best_peak(from, CATEGORY_FP32, CATEGORY_FP16_TENSOR) /
                  best_peak(to, CATEGORY_FP32, CATEGORY_FP16_TENSOR);
    double memory = bandwidth(from) / bandwidth(to);
    return isnan(single + half + memory) ? NAN : MAX(MAX(single, half), MAX(memory, 1));
}

/* Code that is built for one maker's GPUs does not run on another's. */
static bool have_one_maker(const Model *one, const Model *other)
{
    return strncmp(one->name, other->name, strcspn(one->name, " ") + 1) == 0;
}

static bool could_use_gpu(const Search *search, const Offer *offer)
{
    int64_t peak_mib = search->group->peaks.gpu_memory_mib;
    return search->gpu && offer->gpu && offer->gpu != search->gpu &&
           have_one_maker(search->gpu, offer->gpu) && !search->group->ran_out_of_time &&
           peak_mib > 0 && (double)peak_mib * HEADROOM <= (double)offer->gpu_memory_mib;
}

static void try_offer(Search *search, const Offer *offer)
{
    const UsePeaks *peaks = &search->group->peaks;
    bool needs_no_gpu = peaks->gpus == 0 && peaks->gpu_memory_mib >= 0 &&
                        peaks->gpu_memory_mib <= UNTOUCHED_GPU_MIB;
    if (!(offer->gpus == 0 ? needs_no_gpu : could_use_gpu(search, offer)) ||
        !lab_may_use(search, offer->partition))
        return;
    Target target = {offer, &offer->partition->rules, offer->nodes->cpus_per_core,
                     offer->gpu_memory_mib, 1};
    Suggestion start = {.request = search->asked};
    start.request.partition = offer->partition->name;
    start.request.hardware = offer->hardware;
    start.request.gpu_type = offer->gpu_type;
    if (offer->gpus == 0) {
        start.request.gpus = 0;
    } else {
        target.slowdown = slowdown(search->gpu, offer->gpu);
        double in_fp64 = best_peak(search->gpu, CATEGORY_FP64, CATEGORY_FP64_TENSOR) /
                         best_peak(offer->gpu, CATEGORY_FP64, CATEGORY_FP64_TENSOR);
        start.weak_in_fp64 = isnan(in_fp64) || in_fp64 > 2 * target.slowdown;
    }
    if (!isnan(target.slowdown))
        try_cuts(search, &target, start);
}

/* "" where it has no name, and NULL where the runs had GPUs of several types, or shards of any. */
static const char *gpu_type_of(const char *devices, int64_t gpus)
{
    const char *type = "";
    g_autoptr(GArray) list = devices_list(devices);
    for (unsigned i = 0; i < list->len; i++) {
        const Device *device = &g_array_index(list, Device, i);
        const char *named = tres_gpu_type(device->name);
        if ((named && device->count != gpus) || tres_is_gpu_part(device->name))
            return NULL;
        type = named ? named : type;
    }
    return type;
}

/* Returns whether the runs held all the CPUs of their nodes, as far as the partition tells. */
static bool look_at_own_nodes(Search *search)
{
    const GArray *offers = search->context->offers;
    bool whole = false;
    for (unsigned i = 0; i < offers->len; i++) {
        const Offer *offer = &g_array_index(offers, Offer, i);
        if (offer->partition != search->partition)
            continue;
        Target *own = &search->own;
        own->cpus_per_core = MAX(own->cpus_per_core, offer->nodes->cpus_per_core);
        if (offer->hardware == search->asked.hardware &&
            (!own->gpu_memory_mib || offer->gpu_memory_mib < own->gpu_memory_mib))
            own->gpu_memory_mib = offer->gpu_memory_mib;
        whole |= offer->nodes->cpus * search->asked.nodes == search->asked.cpus;
    }
    return whole && !search->partition->rules.whole_nodes;
}

bool suggest_for(const SuggestContext *context, const LikeRuns *group, Habit *habit)
{
    const PricingSettings *settings = &context->books->site->pricing;
    const SlurmConf *conf = pricing_conf_on(settings, context->read_on);
    const VenuePricing *pricing = group->times->pricing;
    const Venue *venue = pricing->venue;
    const RunSize *size = &group->key.size;
    const ConfPartition *partition = conf && slurm_conf_describes(conf, venue->cluster)
                                         ? slurm_conf_partition(conf, venue->partition)
                                         : NULL;
    if (!partition)
        return false;
    const char *type = gpu_type_of(venue->devices, pricing->gpus);
    LikeRuns runs = *group;
    if (!type) { /* no option is sure to give the same GPUs, or fewer of them */
        runs.known &= (uint8_t) ~(1U << RESOURCE_GPU);
        type = "";
    }
    Search search = {context,
                     &runs,
                     venue,
                     partition,
                     {venue->partition, pricing->hardware, type, MAX(size->nodes, 1), size->cpus,
                      size->memory_mib, pricing->gpus},
                     catalogue_model(settings->catalogue, pricing->hardware, NULL),
                     .own = {.rules = &partition->rules, .cpus_per_core = 1, .slowdown = 1}};
    bool held_whole_nodes = look_at_own_nodes(&search);
    try_cuts(&search, &search.own, (Suggestion){.request = search.asked});
    for (unsigned i = 0; knows(&runs, RESOURCE_GPU) && i < context->offers->len; i++)
        if (g_array_index(context->offers, Offer, i).is_destination)
            try_offer(&search, &g_array_index(context->offers, Offer, i));

    *habit = (Habit){.account = context->lab->standing->lab->account,
                     .user = store_user(context->books->store, group->user),
                     .job = group->job,
                     .one_job = group->one_job,
                     .runs = group->runs,
                     .billing = group->billing,
                     .asked = search.asked,
                     .held_whole_nodes = held_whole_nodes,
                     .peaks = group->peaks,
                     .suggestion = search.best};
    memcpy(habit->name, group->name, sizeof habit->name);
    return search.best.saved > 0;
}
