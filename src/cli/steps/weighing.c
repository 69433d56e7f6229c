/* weighing.c - the policy, the day and the models that `weights` and `advise` speak of. */
#include "cli/steps/weighing.h"

bool cli_weighing(Invocation *call, WeightsQuery *weighing, GError **error)
{
    const Site *site = cli_site(call, error);
    if (!site)
        return false;
    *weighing = (WeightsQuery){.settings = &site->pricing, .day = zone_day(site->zone, cli_now())};
    const char *date = cli_value(call, "date");
    if (date && !day_parse(date, &weighing->day, NULL))
        return fail_as(error, ERROR_USAGE, "--date takes a day such as 2026-11-01, not '%s'", date);
    /* With no slurm.conf, `recorded` has no weights to show. */
    bool has_none = !cli_flag(call, "policy") && site->pricing.confs->len == 0 &&
                    g_str_equal(site->policy, "recorded");
    weighing->policy = cli_policy(call, has_none ? "max-category" : NULL, error);
    return weighing->policy != NULL;
}

const Model *cli_model(const WeightsQuery *weighing, const char *id, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *type = g_ascii_strdown(id, -1);
    const Model *model = catalogue_model(weighing->settings->catalogue, id, &cause);
    if (!model && !(model = pricing_gpu_model(weighing->settings, type)))
        error_set(error, ERROR_USAGE, "%s", cause->message);
    return model;
}

static void add_values(GHashTable *set, GHashTable *table)
{
    g_autoptr(GList) values = g_hash_table_get_values(table);
    for (GList *item = values; item; item = item->next)
        g_hash_table_add(set, item->data);
}

/* The set of models that the site's settings name, or that its nodes' GPU types are. */
static GHashTable *sites_models(const WeightsQuery *weighing)
{
    const PricingSettings *settings = weighing->settings;
    GHashTable *models = g_hash_table_new(NULL, NULL);
    g_hash_table_add(models, (Model *)settings->baseline);
    add_values(models, settings->gpu_types);
    add_values(models, settings->partition_gpus);
    for (unsigned i = 0; i < settings->node_hardware->len; i++) {
        const NodeHardware *nodes = &g_array_index(settings->node_hardware, NodeHardware, i);
        g_hash_table_add(models, (Model *)nodes->cpu);
        g_hash_table_add(models, (Model *)nodes->gpu);
    }
    const SlurmConf *conf = pricing_conf_on(settings, weighing->day);
    for (unsigned i = 0; conf && i < conf->nodes->len; i++) {
        const GArray *gpus = ((const ConfNodes *)conf->nodes->pdata[i])->gpus;
        for (unsigned j = 0; j < gpus->len; j++)
            g_hash_table_add(models, (Model *)pricing_gpu_model(
                                         settings, g_array_index(gpus, NodeGpus, j).type));
    }
    return models;
}

GPtrArray *cli_listed_models(const Invocation *call, const WeightsQuery *weighing,
                             const Model *also)
{
    GPtrArray *models = pricing_models(weighing->settings);
    if (also && !g_ptr_array_find(models, also, NULL))
        g_ptr_array_add(models, (Model *)also);
    if (cli_format(call) != FORMAT_TABLE || cli_flag(call, "all"))
        return models;
    g_autoptr(GHashTable) sites = sites_models(weighing);
    for (unsigned i = models->len; i-- > 0;) {
        const Model *model = models->pdata[i];
        if (!model->is_common && model != also && !g_hash_table_contains(sites, model) &&
            !policy_model_weight(weighing->policy, model, weighing->day).overridden)
            g_ptr_array_remove_index(models, i);
    }
    return models;
}

void cli_say_unlisted(const Invocation *call, const WeightsQuery *weighing, const GPtrArray *listed)
{
    g_autoptr(GPtrArray) all = pricing_models(weighing->settings);
    if (all->len > listed->len)
        cli_say(call, "These are %u of the catalogue's %u models; --all lists the others too.",
                listed->len, all->len);
}
