/* meter.c - one run's measured use, as idle billing. */
#include "books/waste/meter.h"

#include "fairbill/base/slots.h"

typedef struct {
    bool sought;
    const Tariff *tariff;
} DeployedTariff;

struct IdleMeter {
    Policy *policy, *deployed;
    GArray *deployed_tariffs; /* slots, by pricing */
};

IdleMeter *idle_meter_new(Books *books, Policy *policy)
{
    IdleMeter *meter = g_new(IdleMeter, 1);
    *meter = (IdleMeter){policy, books_deployed_policy(books), slots_new(sizeof(DeployedTariff))};
    return meter;
}

void idle_meter_free(IdleMeter *meter)
{
    g_array_unref(meter->deployed_tariffs);
    g_free(meter);
}

static void find_weights(IdleMeter *meter, const Holding *holding, const Charge *charge,
                         MeteredRun *metered)
{
    const VenuePricing *pricing = charge->pricing;
    if (!tariff_is_recorded(pricing->tariff)) {
        metered->policy = meter->policy;
        metered->weights = pricing->tariff;
        return;
    }
    DeployedTariff *deployed = slot_at(meter->deployed_tariffs, DeployedTariff, pricing->index);
    if (!deployed->sought)
        *deployed = (DeployedTariff){
            true, policy_tariff(meter->deployed, pricing->venue, holding->start_day, NULL)};
    if (deployed->tariff && !tariff_is_recorded(deployed->tariff) &&
        tariff_rate(deployed->tariff, &holding->size) / MILLION == holding->size.billing) {
        metered->policy = meter->deployed;
        metered->weights = deployed->tariff;
    }
}

/* Steps miss MPI ranks that srun did not start, and steps that sacct did not return. They also lose
 * the CPU time of a batch script's children when Slurm kills them, which can be all of it. */
static bool reads_too_low(const StoredRun *run, Resource resource)
{
    if (use_is_by_jobstats(&run->use, resource))
        return false;
    const unsigned needed = USE_EVERY_NODE | USE_NO_STEP_GAP;
    bool ended_itself =
        run->state == STATE_COMPLETED || run->state == STATE_FAILED || run->state == STATE_OTHER;
    return (run->use.flags & needed) != needed || (resource == RESOURCE_CPU && !ended_itself);
}

/* A double converts to 64 bits far faster than to 128. */
static Amount rounded(double figure)
{
    return figure < 9e18 ? llrint(figure) : (Amount)figure;
}

/* jobstats averages a GPU's use from start to end, and a suspended job cannot use it. */
static double gpu_part_while_running(double part, const RunTimes *times)
{
    double span = (double)(times->end - run_billed_start(times));
    return MIN(part * span / MAX(span - (double)times->suspended, 1), 1);
}

bool idle_meter_read(IdleMeter *meter, const StoredRun *run, const Charge *charge, MeterMode mode,
                     MeteredRun *metered)
{
    int64_t seconds = mode == METER_RUNNING ? charge->running_seconds : charge->billed_seconds;
    *metered = (MeteredRun){0};
    Efficiency *sum = &metered->efficiency;
    const RunSize *size = &run->holding.size;
    const int64_t counts[RESOURCE_COUNT] = {size->cpus, size->memory_mib, charge->pricing->gpus};
    double billed[RESOURCE_COUNT]; /* what is not measured counts as used */
    bool is_measured = false;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        double part = NAN;
        bool has_figure = use_part(&run->use, resource, size, &run->times, &part);
        if (has_figure && resource == RESOURCE_GPU && mode == METER_RUNNING && run->times.suspended)
            part = gpu_part_while_running(part, &run->times);
        bool counts_as_measured = has_figure && !reads_too_low(run, resource);
        if (counts_as_measured || (has_figure && mode == METER_RAW)) {
            Rate count = counts[resource] * MILLION;
            sum->held[resource] = amount_of(count, seconds);
            sum->used[resource] = rounded((double)count * part) * seconds;
        }
        metered->used[resource] = counts_as_measured ? part : NAN;
        billed[resource] = counts_as_measured ? MIN(part, 1) : 1;
        is_measured |= counts_as_measured;
    }
    if (!is_measured)
        return false;

    sum->measured = charge->usage.billing;
    sum->measured_gpu = isnan(metered->used[RESOURCE_GPU]) ? 0 : charge->usage.gpu;
    find_weights(meter, &run->holding, charge, metered);
    if (!metered->weights) {
        sum->unweighed = charge->usage.billing;
        return true;
    }
    /* As a part of the rate, since cutting 0.99 of a core to a whole number would call it idle. */
    double idle = (double)charge->rate * (1 - tariff_used_part(metered->weights, size, billed));
    sum->idle = MIN(rounded(idle), charge->rate) * seconds;
    sum->weighed_seconds = charge->billed_seconds;
    return true;
}
