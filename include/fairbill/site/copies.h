/* copies.h - dated copies of Slurm's settings, of which Slurm itself keeps no history.
 *
 * Each saves what it is given as the copy from `day` on, unless the copy in force says the same or
 * the day has its own already. Whatever changes the site adds a sentence to `notes`, and shows in
 * the site once that is loaded again. */
#pragma once

#include "fairbill/site/site.h"
#include "fairbill/slurm/assoc.h"

/* For a new partition or the first GPUs, this also adds to fairbill.ini what `init` would have
 * assumed. */
bool site_copy_conf(const Site *site, const SlurmConf *conf, Day day, GPtrArray *notes,
                    GError **error);
bool site_copy_shares(const Site *site, const AssocTree *tree, Day day, GPtrArray *notes,
                      GError **error);
/* From `sacctmgr -P show qos format=Name,UsageFactor`. */
bool site_copy_qos(const Site *site, const char *listing, Day day, GPtrArray *notes,
                   GError **error);
