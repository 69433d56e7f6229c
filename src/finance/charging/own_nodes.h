/* own_nodes.h - how much of a run falls within the part of its nodes that its lab bought. */
#pragma once

#include "fairbill/books/books.h"

enum { MOST_MONTH_DAYS = 31 };
enum { CORES, GPUS, KINDS };

typedef struct OwnNodes OwnNodes;

typedef struct {
    double counted[KINDS]; /* as Slurm counts them, with threads and MIG slices; 0 if not known */
    double whole[KINDS];   /* as the ledger counts them */
    double bought[KINDS][MOST_MONTH_DAYS];
} BoughtNode;

/* What one lab bought of one node. */
typedef struct {
    const BoughtNode *node;
    double bought[KINDS][MOST_MONTH_DAYS];
    GArray *changes[KINDS]; /* NULL where it owns all or nothing on each day */
} NodeOwner;

/* For one month or part of one, whose days begin at `midnights`; the last of those is its end. */
OwnNodes *own_nodes_new(Books *books, const Ledger *ledger, Period month, const int64_t *midnights,
                        GError **error);
void own_nodes_free(OwnNodes *own);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnNodes, own_nodes_free)

/* Whether any lab has nodes in service in the month. */
bool own_nodes_any(const OwnNodes *own);

/* Whether a lab owns only part of some node. If so, each run that draws on its nodes must be added,
 * and they must be summed, before any part is asked for. */
bool own_nodes_are_shared(const OwnNodes *own);
/* Records what a run held of nodes that its lab part-owns. Call own_nodes_take_run first. */
void own_nodes_add_run(OwnNodes *own, const StoredRun *run);
void own_nodes_sum_runs(OwnNodes *own);

/* NULL where nobody bought any of it. */
const BoughtNode *own_nodes_node(const OwnNodes *own, const char *host);
/* A lab's nodes, as host -> NodeOwner; NULL where it has none. */
GHashTable *own_nodes_of_account(const OwnNodes *own, const char *account);
GHashTable *own_nodes_of_lab(LabId id, OwnNodes *own);
/* Finds the run's nodes. False where its lab owns none of them. */
bool own_nodes_take_run(OwnNodes *own, const StoredRun *run);
/* The fraction of that run's time on a day that was on hardware which its lab owns. */
double own_nodes_part(const OwnNodes *own, Day day);
/* The same on one of its nodes. */
double own_nodes_part_of(const OwnNodes *own, const NodeOwner *holder, Day day);
/* How many GPUs a run held. It needs no own_nodes_take_run. */
int64_t own_nodes_gpus(OwnNodes *own, const StoredRun *run);
