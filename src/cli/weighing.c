/* weighing.c - the policy and the day that `weights` and `advise` speak of. */
#include "cli/weighing.h"

bool cli_weighing(Invocation *call, Weighing *weighing, GError **error)
{
    const Site *site = cli_site(call, error);
    if (!site)
        return false;
    *weighing = (Weighing){.settings = &site->pricing, .day = zone_day(site->zone, cli_now())};
    const char *date = cli_value(call, "date");
    if (date && !day_parse(date, &weighing->day, NULL))
        return fail_as(error, ERROR_USAGE, "--date takes a day such as 2026-11-01, not '%s'", date);
    /* With no slurm.conf, `recorded` has no weights to show. */
    bool has_none = !cli_flag(call, "policy") && site->pricing.confs->len == 0 &&
                    g_str_equal(site->policy, "recorded");
    weighing->policy = cli_policy(call, has_none ? "max-category" : NULL, error);
    return weighing->policy != NULL;
}

const Model *cli_model(const Weighing *weighing, const char *id, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *type = g_ascii_strdown(id, -1);
    const Model *model = catalogue_model(weighing->settings->catalogue, id, &cause);
    if (!model && !(model = pricing_gpu_model(weighing->settings, type)))
        error_set(error, ERROR_USAGE, "%s", cause->message);
    return model;
}
