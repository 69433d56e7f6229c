/* advise.c - fairbill advise: which hardware does this work most cheaply. */
#include "cli/steps/weighing.h"

#include <math.h>

#include "fairbill/report/advice.h"

static bool read_positive(const Invocation *call, const char *option, double *value, GError **error)
{
    const char *text = cli_value(call, option);
    *value = NAN;
    return !text || number_parse(text, 1e-6, 1e9, value, NULL) ||
           fail_as(error, ERROR_USAGE, "--%s takes a number from 0.000001 to 1000000000, not '%s'",
                   option, text);
}

static bool read_request(Invocation *call, WeightsQuery *weighing, AdviceRequest *request,
                         GError **error)
{
    const char *precision = cli_value(call, "precision");
    const char *on = cli_value(call, "on");
    if (cli_flag(call, "hours") && !on)
        return fail_as(error, ERROR_USAGE,
                       "--hours needs --on MODEL: the hardware that they are on");
    if (!precision_parse(precision ? precision : "fp64", &request->work.category, error) ||
        !read_positive(call, "intensity", &request->work.intensity, error) ||
        !read_positive(call, "hours", &request->hours, error) ||
        !cli_weighing(call, weighing, error))
        return false;
    request->settings = weighing->settings;
    request->policy = weighing->policy;
    request->day = weighing->day;
    request->narrow = cli_format(call) == FORMAT_TABLE;
    request->on = on ? cli_model(weighing, on, error) : NULL;
    return !on || request->on;
}

static bool run_advise(Invocation *call, GError **error)
{
    WeightsQuery weighing;
    AdviceRequest request;
    if (!read_request(call, &weighing, &request, error))
        return false;
    g_autoptr(GPtrArray) models = cli_listed_models(call, &weighing, request.on);
    request.models = models;
    g_autoptr(HardwareAdvice) advice = advice_new(&request, error);
    if (!advice)
        return false;
    cli_say(call, "%s\n", advice->heading);
    cli_print_table(call, advice->table);
    cli_say(call, "\n%s", advice->notes);
    cli_say_unlisted(call, &weighing, models);
    return true;
}

const Command advise_command = {
    .name = "advise",
    .summary = "Find the hardware that does some work most cheaply",
    .traits = TAKES_POLICY | TAKES_TABLE | WORKS_WITHOUT_SITE,
    .options =
        (const Option[]){
            {"precision", "NAME",
             "fp64 (the default), fp64-tensor, fp32, tf32, fp16, bf16, fp8 or fp4"},
            {"intensity", "NUMBER", "FLOP for each byte moved; without it, memory is no limit"},
            {"on", "MODEL", "compare with this model, rather than with the cheapest"},
            {"hours", "NUMBER", "restate a job that takes so long on that model"},
            DATE_OPTION,
            ALL_OPTION,
            {0},
        },
    .details = "Speed is the lesser of the device's peak and intensity x memory bandwidth, and "
               "cost is weight over speed. These are ceilings, not measurements.",
    .example = "fairbill advise --precision bf16 --hours 10 --on a100\n"
               "fairbill advise --precision fp32 --intensity 0.125",
    .run = run_advise,
};
