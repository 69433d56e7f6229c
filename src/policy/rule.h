/* rule.h - the private parts of a policy: the rule that holds in each of its eras. */
#pragma once

#include "fairbill/nodes/placement.h"
#include "fairbill/policy/policy.h"
#include "policy/wording.h"

typedef enum { BASIS_RECORDED, BASIS_FILE, BASIS_DERIVED } Basis;

/* The named policies that are built on a rule and may override it, innermost first. */
typedef struct Layer {
    const NamedPolicy *policy;
    const struct Layer *outer;
} Layer;

typedef struct {
    Day from;
    Basis basis;
    const char *name;      /* of the basis */
    Method method;         /* of a derived one */
    const SlurmConf *file; /* of a file; NULL for the site's own */
    const Layer *layers;
} Rule;

typedef struct {
    bool known;
    Rate rate;
} KnownRate;

struct Policy {
    const PricingSettings *settings;
    const char *name;
    const char *reference; /* as it was opened: a file's whole path */
    bool truncate;
    Policy *fallback; /* or NULL */
    GArray *rules;    /* of Rule, by date */
    GArray *eras;
    GPtrArray *layers, *confs;
    NodeIndex *nodes;
    GHashTable *tariffs;    /* by era and venue */
    GHashTable *partitions; /* by era and partition, the Placement of all its nodes */
    GArray *capacities;     /* by era, of KnownRate */
};

/* A rule as it applies on one day. The policy caches the tariffs and nodes found through it. */
typedef struct {
    Policy *policy;
    const PricingSettings *settings;
    const Rule *rule;
    Day day;
} DayRule;

DayRule policy_day_rule(const Policy *policy, Day day);

/* The site's slurm.conf exactly as it is written. */
DayRule policy_as_deployed(const Policy *policy, Day day);

/* The site's slurm.conf of that day, and the file that the weights come from: the rule's own, or
 * else that one. NULL where there is none. */
const SlurmConf *day_rule_site_conf(DayRule day_rule);
const SlurmConf *day_rule_conf(DayRule day_rule);

/* How a file's weights are combined. Where it does not say, the site's does. */
BillingMode day_rule_mode(DayRule day_rule, const SlurmConf *conf);

/* A partition of that file, or of the site's nearest dated copy that has it. */
const ConfPartition *day_rule_partition(DayRule day_rule, const char *name, const SlurmConf **conf);

/* All the nodes of a partition. */
const Placement *partition_nodes(DayRule day_rule, const char *partition);

/* Where policies nest, the outermost wins. NULL where none sets it. */
const WeightOverride *rule_override(const Rule *rule, const Model *model);
const FlatRate *rule_flat_rate(const Rule *rule, const char *partition, const char *tres);

/* Whether the rule derives GPUs' weights, but this partition is flat and gives them none. */
bool day_rule_lacks_gpu_rate(DayRule day_rule, const ConfPartition *partition);
/* The GPU rate of a flat partition: the rule's own, else the site's flat_gpu_rate where
 * day_rule_lacks_gpu_rate is true, else NULL. */
const FlatRate *day_rule_flat_gpu_rate(DayRule day_rule, const ConfPartition *partition);

/* Whether the rule sets this model's weight itself, rather than leaving it to slurm.conf. */
bool rule_weighs(const Rule *rule, const Model *model);
