/* slurm.h - what slurm_connect finds out about the cluster. */
#pragma once

#include "collect/programs.h"
#include "fairbill/collect/collect.h"

struct Slurm {
    Programs programs;
    char *cluster;
    char *config;       /* from `scontrol show config` */
    bool has_fairshare; /* without which sshare does not work */
    int64_t now;        /* before anything was asked, so all that is said is at least this new */
    Day today;
    Day first_kept;       /* slurmdbd may have purged jobs of earlier days */
    Day first_with_steps; /* and steps of earlier days */
};
