/* node_map.h - from the nodes that a run used to the hardware that prices it. */
#pragma once

#include "fairbill/base/text.h"
#include "fairbill/nodes/settings.h"

typedef struct NodeMap NodeMap;

/* Cheap: host lists are expanded on first use. One thread at a time. */
NodeMap *node_map_new(NodeSettings settings);
void node_map_free(NodeMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeMap, node_map_free)

/* A Venue's placement: the same short text for all runs on like hardware, which only `policy`
 * reads. It is "" where the site knows nothing of the nodes. The map owns the text and gives equal
 * text the same address. Called once for each run that is ingested, so it is quick. */
const char *node_map_place(NodeMap *map, Text hosts, Day start_day);

/* The date of the latest copy of slurm.conf that the placements given for those start days depend
 * on. That is a later copy where the one in force lacked a node, and DAY_LATEST where all later
 * ones lack it too. */
Day node_map_last_conf_day(const NodeMap *map, Period start_days);

/* A hash of all the settings that placements depend on, given their node_map_last_conf_day. */
uint64_t node_map_fingerprint(NodeMap *map, Day last_conf_day);
