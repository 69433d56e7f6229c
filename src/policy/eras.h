/* eras.h - time cut at the days on which something changes. */
#pragma once

#include "fairbill/base/dated.h"
#include "fairbill/policy/settings.h"

/* The first day of each era, rising from DAY_EARLIEST: cut where slurm.conf or nodes change. */
GArray *eras_of_site(const PricingSettings *settings);
void eras_cut(GArray *eras, Day day);

/* The site's confs by their claim to describe a day, from rank 0: the one in force, then later
 * ones, then earlier ones. Copies are taken now and then, so a partition or node can be in use
 * before the first that lists it. */
unsigned conf_index_of_rank(const PricingSettings *settings, Day day, unsigned rank);
/* That conf; NULL past the last. */
const SlurmConf *conf_of_rank(const PricingSettings *settings, Day day, unsigned rank);
