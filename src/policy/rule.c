/* rule.c - what one rule says: its file and partitions, its overrides and its flat rates. */
#include "policy/rule.h"

#include "policy/eras.h"

Ruling policy_ruling(const Policy *policy, Day day)
{
    unsigned at = dated_index(policy->rules, day);
    /* Only the policy's memos change through a Ruling. */
    return (Ruling){(Policy *)policy, policy->settings, &g_array_index(policy->rules, Rule, at),
                    day};
}

Ruling policy_as_deployed(const Policy *policy, Day day)
{
    static const Rule as_written = {.basis = BASIS_FILE, .name = "slurm.conf"};
    return (Ruling){(Policy *)policy, policy->settings, &as_written, day};
}

const SlurmConf *ruling_site_conf(Ruling ruling)
{
    return pricing_conf_on(ruling.settings, ruling.day);
}

const SlurmConf *ruling_conf(Ruling ruling)
{
    return ruling.rule->file ? ruling.rule->file : ruling_site_conf(ruling);
}

BillingMode ruling_mode(Ruling ruling, const SlurmConf *conf)
{
    const SlurmConf *own = ruling_site_conf(ruling);
    return (conf->mode == BILLING_UNSTATED && own ? own : conf)->mode;
}

const ConfPartition *ruling_partition(Ruling ruling, const char *name, const SlurmConf **conf)
{
    *conf = ruling_conf(ruling);
    if (ruling.rule->file)
        return slurm_conf_partition(*conf, name);
    const SlurmConf *copy;
    for (unsigned rank = 0; (copy = conf_of_rank(ruling.settings, ruling.day, rank)); rank++) {
        const ConfPartition *partition = slurm_conf_partition(copy, name);
        if (partition) {
            *conf = copy;
            return partition;
        }
    }
    return NULL;
}

const Placement *partition_nodes(Ruling ruling, const char *partition)
{
    Policy *policy = ruling.policy;
    g_autofree char *key = g_strdup_printf("%u %d %s", policy_era(policy, ruling.day),
                                           ruling.rule->file != NULL, partition);
    Placement *nodes = g_hash_table_lookup(policy->partitions, key);
    if (nodes)
        return nodes;
    nodes = placement_new(policy->settings);
    g_hash_table_insert(policy->partitions, g_steal_pointer(&key), nodes);

    /* Jobs ran on the nodes that the site gave the partition, whatever a proposal gives it. */
    const SlurmConf *conf;
    const ConfPartition *listed =
        ruling_partition(policy_as_deployed(policy, ruling.day), partition, &conf);
    if (!listed)
        listed = ruling_partition(ruling, partition, &conf);
    if (listed)
        node_index_each(policy->nodes, text_of(listed->nodes), ruling.day, placement_add, nodes);
    return nodes;
}

const WeightOverride *rule_override(const Rule *rule, const Model *model)
{
    const WeightOverride *found = NULL;
    for (const Layer *layer = rule->layers; layer; layer = layer->outer) {
        const GArray *overrides = layer->policy->overrides;
        for (unsigned i = 0; i < overrides->len; i++)
            if (g_array_index(overrides, WeightOverride, i).model == model)
                found = &g_array_index(overrides, WeightOverride, i);
    }
    return found;
}

const FlatRate *rule_flat_rate(const Rule *rule, const char *partition, const char *tres)
{
    const FlatRate *found = NULL;
    for (const Layer *layer = rule->layers; layer; layer = layer->outer) {
        for (unsigned i = 0; i < layer->policy->flat_rates->len; i++) {
            const FlatRate *rate = &g_array_index(layer->policy->flat_rates, FlatRate, i);
            if (g_str_equal(rate->partition, partition) && g_str_equal(rate->tres, tres))
                found = rate;
        }
    }
    return found;
}

bool rule_weighs(const Rule *rule, const Model *model)
{
    return model && (rule->basis == BASIS_DERIVED || rule_override(rule, model) ||
                     (model->whole && rule_override(rule, model->whole)));
}
