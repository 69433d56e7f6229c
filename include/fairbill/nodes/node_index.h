/* node_index.h - what each of a site's nodes was on a day. */
#pragma once

#include "fairbill/base/text.h"
#include "fairbill/nodes/settings.h"

typedef struct {
    const ConfNodes *conf;  /* NULL where no slurm.conf lists it */
    const char *home;       /* the partition that best gives its ordinary price, or NULL */
    const Model *cpu, *gpu; /* where the site names them */
    /* The date of the last slurm.conf that was searched for it, or DAY_LATEST. */
    int64_t last_conf_day;
} Node;

/* Cheap: each slurm.conf is expanded on first use. */
typedef struct NodeIndex NodeIndex;
NodeIndex *node_index_new(NodeSettings settings);
void node_index_free(NodeIndex *index);

/* False where the site has no node lines at all. */
bool node_index_has_nodes(const NodeIndex *index);

/* Visits the nodes of a host list, `count` like ones at a time. Returns whether all were known. */
typedef void (*NodeVisit)(const Node *node, int64_t count, void *context);
bool node_index_each(NodeIndex *index, Text hosts, Day day, NodeVisit visit, void *context);
