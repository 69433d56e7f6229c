/* collect.c - fairbill collect: runs and settings from the live cluster. */
#include "cli/steps/collecting.h"

static bool run_collect(Invocation *call, GError **error)
{
    Period period;
    bool has_period = cli_flag(call, "period");
    return (!has_period || cli_period(call, &period, error)) &&
           cli_collect(call, has_period ? &period : NULL, cli_flag(call, "quiet"), error);
}

static const Option options[] = {
    {"period", "PERIOD",
     "the days to fetch, such as 2026-10 or 2026-01..2026-06; by default, those not yet covered"},
    {"quiet", NULL, "say nothing unless something is wrong"},
    {0},
};

const Command collect_command = {
    .name = "collect",
    .summary = "Fetch runs, their use, weights and shares from the live cluster",
    .traits = WRITES_SITE,
    .options = options,
    .details =
        "Runs sacct a day at a time, carrying on from what the store covers; a new site starts "
        "with last month. It saves a dated copy of Slurm's weights, shares and QOS factors "
        "whenever they have changed, fetches what finished runs used, and fills empty names and "
        "departments in labs.csv. Where Slurm may hide others' jobs, it needs an operator. It is "
        "safe to repeat, and changes nothing in Slurm.",
    .example = "fairbill collect\n"
               "fairbill collect --period 2026",
    .run = run_collect,
};
