/* fairshare.h - Slurm's fairshare factor, from a tree and the usage charged to it. */
#pragma once

#include "fairbill/slurm/assoc.h"
#include "fairbill/slurm/conf.h"

typedef struct Fairshare Fairshare;

/* The tree and the settings outlive it. */
Fairshare *fairshare_new(const AssocTree *tree, const PrioritySettings *settings);
void fairshare_free(Fairshare *fairshare);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fairshare, fairshare_free)

/* Works out every factor. `usage` has what was charged to each row itself, in any unit. */
void fairshare_update(Fairshare *fairshare, const double *usage);

/* What Slurm gives a row's jobs. Fair Tree has one only for users, and labs that list none. */
double fairshare_factor(const Fairshare *fairshare, int row);

/* One figure for a lab: its account's own factor where Slurm gives it one, else the mean of its
 * users'. NAN for an account that has neither. */
double fairshare_lab_score(const Fairshare *fairshare, int account);

/* The score of a lab that uses just its share. Under Fair Tree it moves, since a score is a rank:
 * it is taken as the rank next above the members of all labs that are over their share. */
double fairshare_on_share(const Fairshare *fairshare);
