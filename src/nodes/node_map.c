/* node_map.c - a run's host list to its placement, remembered. */
#include "fairbill/nodes/node_map.h"

#include <xxhash.h>

#include "fairbill/base/slots.h"
#include "fairbill/nodes/placement.h"

/* Multi-node jobs have endless different host lists, so the cache is emptied at this size. */
enum { MOST_MEMO_BYTES = 8 << 20 };

typedef struct {
    Text hosts;
    unsigned era;
    Day last_conf_day;
    const char *placement;
} Memo;

/* A hash of the node settings that hold from a day. */
typedef struct {
    Day from;
    uint64_t hash;
} Fingerprint;

struct NodeMap {
    NodeSettings settings;
    NodeIndex *index;
    GArray *eras;
    GHashTable *memos; /* a set of Memo */
    size_t memo_bytes;
    GStringChunk *placements;
    const char *nowhere;
    GArray *last_conf_days; /* of Day: slots by start day */
    GArray *fingerprints;   /* of Fingerprint, by date; made on first use */
};

static unsigned memo_hash(const void *key)
{
    const Memo *memo = key;
    return (unsigned)XXH3_64bits(memo->hosts.data, memo->hosts.length) + memo->era;
}

static gboolean memo_equal(const void *left, const void *right)
{
    const Memo *a = left;
    const Memo *b = right;
    return a->era == b->era && texts_equal(a->hosts, b->hosts);
}

NodeMap *node_map_new(NodeSettings settings)
{
    NodeMap *map = g_new(NodeMap, 1);
    *map = (NodeMap){.settings = settings,
                     .index = node_index_new(settings),
                     .eras = eras_of_site(settings),
                     .memos = g_hash_table_new_full(memo_hash, memo_equal, g_free, NULL),
                     .placements = g_string_chunk_new(1024),
                     .last_conf_days = slots_new(sizeof(Day)),
                     .fingerprints = g_array_new(false, false, sizeof(Fingerprint))};
    map->nowhere = g_string_chunk_insert_const(map->placements, "");
    return map;
}

void node_map_free(NodeMap *map)
{
    if (!map)
        return;
    node_index_free(map->index);
    g_array_unref(map->eras);
    g_hash_table_unref(map->memos);
    g_string_chunk_free(map->placements);
    g_array_unref(map->last_conf_days);
    g_array_unref(map->fingerprints);
    g_free(map);
}

typedef struct {
    Placement *placement;
    Day last_conf_day;
} Placing;

static void place_nodes(const Node *node, int64_t count, void *context)
{
    Placing *placing = context;
    placement_add(node, count, placing->placement);
    placing->last_conf_day = MAX(placing->last_conf_day, (Day)node->last_conf_day);
}

static Memo work_out(NodeMap *map, Text hosts, Day day)
{
    Memo memo = {hosts, dated_index(map->eras, day), DAY_LATEST, map->nowhere};
    g_autoptr(Placement) placement = placement_new(map->settings);
    Placing placing = {placement, DAY_EARLIEST};
    if (node_index_each(map->index, hosts, day, place_nodes, &placing)) {
        g_autofree char *text = placement_text(placement);
        memo.placement = g_string_chunk_insert_const(map->placements, text);
        memo.last_conf_day = placing.last_conf_day;
    }
    return memo;
}

static const Memo *remember(NodeMap *map, Memo memo)
{
    size_t bytes = sizeof memo + memo.hosts.length;
    if (map->memo_bytes + bytes > MOST_MEMO_BYTES) {
        g_hash_table_remove_all(map->memos);
        map->memo_bytes = 0;
    }
    Memo *kept = g_malloc(bytes);
    memo.hosts.data = memcpy(kept + 1, memo.hosts.data, memo.hosts.length);
    *kept = memo;
    g_hash_table_add(map->memos, kept);
    map->memo_bytes += bytes;
    return kept;
}

const char *node_map_place(NodeMap *map, Text hosts, Day start_day)
{
    if (hosts.length == 0 || !node_index_has_nodes(map->index))
        return map->nowhere;
    Memo wanted = {.hosts = hosts, .era = dated_index(map->eras, start_day)};
    const Memo *memo = g_hash_table_lookup(map->memos, &wanted);
    if (!memo)
        memo = remember(map, work_out(map, hosts, start_day));
    Day *last_conf_day = slot_at(map->last_conf_days, Day, (unsigned)MAX(start_day, 0));
    *last_conf_day = MAX(*last_conf_day, memo->last_conf_day);
    return memo->placement;
}

Day node_map_last_conf_day(const NodeMap *map, Period start_days)
{
    Day last_conf_day = node_index_has_nodes(map->index) ? start_days.last : DAY_LATEST;
    for (Day day = MAX(start_days.first, 0);
         day <= start_days.last && day < (Day)map->last_conf_days->len; day++)
        last_conf_day = MAX(last_conf_day, g_array_index(map->last_conf_days, Day, day));
    return last_conf_day;
}

static void mix_text(uint64_t *hash, const char *text)
{
    *hash = XXH3_64bits_withSeed(text, strlen(text), *hash);
}

static void mix_number(uint64_t *hash, uint64_t number)
{
    *hash = XXH3_64bits_withSeed(&number, sizeof number, *hash);
}

static uint64_t hash_of_conf(NodeSettings settings, const SlurmConf *conf)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < conf->nodes->len; i++) {
        const ConfNodes *nodes = conf->nodes->pdata[i];
        mix_text(&hash, nodes->hosts);
        mix_number(&hash, nodes->cpus);
        mix_number(&hash, nodes->cpus_per_core);
        for (unsigned j = 0; j < nodes->gpus->len; j++) {
            const NodeGpus *gpus = &g_array_index(nodes->gpus, NodeGpus, j);
            const Model *model =
                settings.node_hardware->len ? nodes_gpu_model(settings, gpus->type) : NULL;
            mix_text(&hash, gpus->type);
            mix_number(&hash, gpus->count);
            mix_text(&hash, model ? model->id : "");
        }
        for (GpuPartKind kind = 0; kind < GPU_PART_KINDS; kind++) {
            for (unsigned j = 0; j < nodes->gpu_parts[kind]->len; j++) {
                const NodeGpus *parts = &g_array_index(nodes->gpu_parts[kind], NodeGpus, j);
                mix_text(&hash, gpu_part_names[kind]);
                mix_text(&hash, parts->type);
                mix_number(&hash, parts->count);
            }
        }
    }
    for (unsigned i = 0; conf->nodes->len > 0 && i < conf->partitions->len; i++) {
        const ConfPartition *partition = conf->partitions->pdata[i];
        mix_text(&hash, partition->name);
        mix_text(&hash, partition->nodes);
        mix_number(&hash, nodes_partition_is_flat(settings, partition->name));
        mix_number(&hash, partition->weights->len > 0);
    }
    return hash;
}

static uint64_t hash_of_named_nodes(NodeSettings settings)
{
    uint64_t hash = 0;
    mix_text(&hash, "placement format 1");
    for (unsigned i = 0; i < settings.node_hardware->len; i++) {
        const NodeHardware *named = &g_array_index(settings.node_hardware, NodeHardware, i);
        mix_text(&hash, named->hosts);
        mix_number(&hash, named->period.first);
        mix_number(&hash, named->period.last);
        mix_text(&hash, named->cpu ? named->cpu->id : "");
        mix_text(&hash, named->gpu ? named->gpu->id : "");
        mix_number(&hash, named->gpu ? named->gpu->slices : 0);
    }
    return hash;
}

/* A copy that changes only weights adds nothing, so the store is not placed again for it. */
static void take_fingerprints(NodeSettings settings, GArray *fingerprints)
{
    Fingerprint print = {DAY_EARLIEST, hash_of_named_nodes(settings)};
    g_array_append_val(fingerprints, print);
    uint64_t previous = 0;
    for (unsigned i = 0; i < settings.confs->len; i++) {
        uint64_t hash = hash_of_conf(settings, g_array_index(settings.confs, DatedConf, i).conf);
        if (hash == previous)
            continue;
        previous = hash;
        print.from = dated_days(settings.confs, i).first;
        mix_number(&print.hash, print.from);
        mix_number(&print.hash, hash);
        g_array_append_val(fingerprints, print);
    }
}

uint64_t node_map_fingerprint(NodeMap *map, Day last_conf_day)
{
    if (map->fingerprints->len == 0)
        take_fingerprints(map->settings, map->fingerprints);
    return g_array_index(map->fingerprints, Fingerprint,
                         dated_index(map->fingerprints, last_conf_day))
        .hash;
}
