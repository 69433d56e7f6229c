/* deployment.h - a policy as slurm.conf would state it, and how far the deployed one differs. */
#pragma once

#include "fairbill/policy/policy.h"
#include "fairbill/slurm/conf_edit.h"

/* One price in one partition that the site's slurm.conf and the policy both set. */
typedef struct {
    const char *partition;
    const char *tres;   /* "cpu", "mem" (per GiB), "gres/gpu", "gres/gpu:a100", "gres/shard" */
    const Model *model; /* NULL where it is not known, or not of one model */
    double deployed;    /* all that slurm.conf charges for one: typed and untyped weights added */
    double weight;      /* the policy's; NAN where it is not known */
} Drift;

/* Of Drift: every price on a day, in slurm.conf's order. The policy owns their text. `mode` says
 * how they are combined. */
GArray *policy_partition_weights(Policy *policy, Day day, BillingMode *mode);
/* The same for only the prices on which slurm.conf and the policy differ. */
GArray *policy_drift(Policy *policy, Day day);

/* Whether the policy prices runs that start in a period as Slurm's own weights did. It does where
 * it is `recorded`, or gives the same weights as the site's copies of slurm.conf. */
bool policy_follows_slurm(Policy *policy, Period period);

/* Lines of slurm.conf that price jobs as the policy does on a day, with a comment wherever Slurm
 * cannot. */
char *policy_slurm_lines(Policy *policy, Day day, GError **error);

/* Of EditedFile: the cluster's own slurm.conf, at `path`, with those lines' weights in place. They
 * are worked out from that file, since the site's copy may be older. Adds to `remarks` a sentence
 * for each thing that the admin must know before deploying it. */
GPtrArray *policy_edit_conf(const Policy *policy, Day day, const char *path, GPtrArray *remarks,
                            GError **error);

/* Of PriceRefusal, each cause once: what would stop a run on some partition's cores or GPUs. */
GArray *policy_obstacles(Policy *policy, Day day);

/* The names of the site's ordinary partitions that hold a model on a day. */
GPtrArray *policy_partitions_with(Policy *policy, const Model *model, Day day);
