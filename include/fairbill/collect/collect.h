/* collect.h - runs and settings from a live Slurm, through its own programs. */
#pragma once

#include "fairbill/ingest/ingest.h"
#include "fairbill/site/site.h"
#include "fairbill/slurm/sreport.h"

/* The site's cluster, as this user can reach it. It does not refer back to the site. */
typedef struct Slurm Slurm;

/* Fails where Slurm does not answer, is another cluster, is behind with its accounting, or may
 * hide anything from this user. */
Slurm *slurm_connect(const Site *site, int64_t now, GError **error);
void slurm_free(Slurm *slurm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slurm, slurm_free)

/* Saves dated copies of the settings that have changed; see site/copies.h for `notes`. */
bool collect_copies(const Slurm *slurm, const Site *site, GPtrArray *notes, GError **error);

/* Fills in labs.csv from sacctmgr; see site/lab_names.h. */
bool collect_lab_names(const Slurm *slurm, const Site *site, Store *store, GPtrArray *notes,
                       GError **error);

typedef struct {
    const Period *period; /* NULL to carry on from what the store covers */
    /* Optional. Called before each window is asked for, with words such as "the jobs of". */
    void (*on_window)(const char *what, Period window, unsigned number, unsigned count);
} CollectRequest;

/* Each period has first > last where it is empty. */
typedef struct {
    Period fetched;
    Period purged;       /* wanted, but slurmdbd no longer keeps those days whole */
    IngestCounts counts; /* over all windows, so a run that spans two is counted in each */
} Collected;

/* Each window is stored whole or not at all, oldest first. After a failure, `collected` tells of
 * those that were stored. */
bool collect_runs(const Slurm *slurm, const Site *site, Store *store, const CollectRequest *request,
                  Collected *collected, GError **error);

/* Adds what the runs of the fetched days were measured to use, unless the site wants none. Nothing
 * that is billed can change, and what was stored before a failure stays. */
bool collect_use(const Slurm *slurm, const Site *site, Store *store, const CollectRequest *request,
                 Collected *collected, GError **error);

/* Slurm's billing totals for whole days. Fails where sreport gives none for just those days. */
Sreport *collect_sreport(const Site *site, Period period, GError **error);
