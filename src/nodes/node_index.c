/* node_index.c - what each of a site's nodes was on a day. */
#include "fairbill/nodes/node_index.h"

#include "fairbill/base/dated.h"
#include "fairbill/slurm/hostlist.h"

typedef struct {
    const ConfNodes *conf;
    const char *home;
    unsigned home_rank;
} ListedNode;

/* The nodes of one slurm.conf. */
typedef struct {
    GHashTable *by_host;
    ListedNode *listings;
    size_t count;
} ConfIndex;

struct NodeIndex {
    NodeSettings settings;
    ConfIndex *confs;
    GHashTable *named; /* host -> GSList of NodeHardware, the last listed first */
    GStringChunk *hosts;
    bool has_nodes;
};

static const SlurmConf *conf_at(const NodeIndex *index, unsigned at)
{
    return g_array_index(index->settings.confs, DatedConf, at).conf;
}

NodeIndex *node_index_new(NodeSettings settings)
{
    NodeIndex *index = g_new0(NodeIndex, 1);
    index->settings = settings;
    index->confs = g_new0(ConfIndex, settings.confs->len);
    index->hosts = g_string_chunk_new(4096);
    index->has_nodes = settings.node_hardware->len > 0;
    for (unsigned i = 0; i < settings.confs->len; i++)
        index->has_nodes |= conf_at(index, i)->nodes->len > 0;
    return index;
}

void node_index_free(NodeIndex *index)
{
    for (unsigned i = 0; i < index->settings.confs->len; i++) {
        g_clear_pointer(&index->confs[i].by_host, g_hash_table_unref);
        g_free(index->confs[i].listings);
    }
    g_clear_pointer(&index->named, g_hash_table_unref);
    g_string_chunk_free(index->hosts);
    g_free(index->confs);
    g_free(index);
}

bool node_index_has_nodes(const NodeIndex *index)
{
    return index->has_nodes;
}

typedef struct {
    NodeIndex *index;
    ConfIndex *conf;
    const void *owner; /* the ConfNodes or NodeHardware whose hosts these are */
    GPtrArray *members;
} Indexing;

static void index_host(const char *host, void *context)
{
    Indexing *indexing = context;
    ListedNode *listing = &indexing->conf->listings[indexing->conf->count++];
    listing->conf = indexing->owner;
    g_hash_table_insert(indexing->conf->by_host,
                        g_string_chunk_insert(indexing->index->hosts, host), listing);
}

static void find_member(const char *host, void *context)
{
    Indexing *indexing = context;
    ListedNode *listing = g_hash_table_lookup(indexing->conf->by_host, host);
    if (listing)
        g_ptr_array_add(indexing->members, listing);
}

static const char *first_gpu_type(const ListedNode *listing)
{
    const GArray *gpus = listing->conf->gpus;
    return gpus->len > 0 ? g_array_index(gpus, NodeGpus, 0).type : "(none)";
}

/* A node's home partition is by preference ordinary, then weighted, then of one GPU type. */
static unsigned home_rank(const NodeIndex *index, const ConfPartition *partition,
                          const GPtrArray *members)
{
    bool alike = true;
    for (unsigned i = 1; alike && i < members->len; i++)
        alike = g_str_equal(first_gpu_type(members->pdata[i]), first_gpu_type(members->pdata[0]));
    bool ordinary = !nodes_partition_is_flat(index->settings, partition->name);
    return 1U + 4U * ordinary + 2U * (partition->weights->len > 0) + alike;
}

static void offer_home(NodeIndex *index, ConfIndex *conf, const ConfPartition *partition)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    Indexing indexing = {.conf = conf, .members = members};
    hostlist_each(text_of(partition->nodes), find_member, &indexing, NULL);
    unsigned rank = home_rank(index, partition, members);
    for (unsigned i = 0; i < members->len; i++) {
        ListedNode *listing = members->pdata[i];
        if (rank > listing->home_rank)
            *listing = (ListedNode){listing->conf, partition->name, rank};
    }
}

static const ConfIndex *conf_index(NodeIndex *index, unsigned at)
{
    ConfIndex *indexed = &index->confs[at];
    if (indexed->by_host)
        return indexed;
    const SlurmConf *conf = conf_at(index, at);
    size_t hosts = 0;
    for (unsigned i = 0; i < conf->nodes->len; i++)
        hosts += ((const ConfNodes *)conf->nodes->pdata[i])->host_count;
    indexed->listings = g_new0(ListedNode, hosts);
    indexed->by_host = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < conf->nodes->len; i++) {
        const ConfNodes *nodes = conf->nodes->pdata[i];
        Indexing indexing = {.index = index, .conf = indexed, .owner = nodes};
        hostlist_each(text_of(nodes->hosts), index_host, &indexing, NULL);
    }
    for (unsigned i = 0; hosts > 0 && i < conf->partitions->len; i++)
        offer_home(index, indexed, conf->partitions->pdata[i]);
    return indexed;
}

static void index_named_host(const char *host, void *context)
{
    Indexing *indexing = context;
    void *name = NULL;
    void *list = NULL;
    if (!g_hash_table_steal_extended(indexing->index->named, host, &name, &list))
        name = g_string_chunk_insert(indexing->index->hosts, host);
    g_hash_table_insert(indexing->index->named, name,
                        g_slist_prepend(list, (void *)indexing->owner));
}

static void index_hardware(NodeIndex *index)
{
    const GArray *all = index->settings.node_hardware;
    index->named =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_slist_free);
    for (unsigned i = 0; i < all->len; i++) {
        const NodeHardware *hardware = &g_array_index(all, NodeHardware, i);
        Indexing indexing = {.index = index, .owner = hardware};
        hostlist_each(text_of(hardware->hosts), index_named_host, &indexing, NULL);
    }
}

static Node find_node(NodeIndex *index, const char *host, Day day)
{
    Node node = {.last_conf_day = DAY_LATEST};
    for (unsigned rank = 0; !node.conf && rank < index->settings.confs->len; rank++) {
        unsigned at = conf_index_of_rank(index->settings, day, rank);
        const ListedNode *listing = g_hash_table_lookup(conf_index(index, at)->by_host, host);
        if (!listing)
            continue;
        Period days = dated_days(index->settings.confs, at);
        node = (Node){listing->conf, listing->home,
                      .last_conf_day = days.last < day ? DAY_LATEST : days.first};
    }
    for (const GSList *item = g_hash_table_lookup(index->named, host); item; item = item->next) {
        const NodeHardware *hardware = item->data;
        if (period_holds(hardware->period, day)) {
            node.cpu = node.cpu ? node.cpu : hardware->cpu;
            node.gpu = node.gpu ? node.gpu : hardware->gpu;
        }
    }
    return node;
}

typedef struct {
    NodeIndex *index;
    Day day;
    NodeVisit visit;
    void *context;
    Node node; /* the one that is being counted */
    int64_t count;
    bool all_known;
} Walk;

static void end_streak(Walk *walk)
{
    if (walk->count > 0)
        walk->visit(&walk->node, walk->count, walk->context);
    walk->count = 0;
}

static void walk_host(const char *host, void *context)
{
    Walk *walk = context;
    Node node = find_node(walk->index, host, walk->day);
    if (!node.conf && !node.cpu && !node.gpu) {
        walk->all_known = false;
        return;
    }
    if (memcmp(&node, &walk->node, sizeof node) != 0)
        end_streak(walk);
    walk->node = node;
    walk->count++;
}

bool node_index_each(NodeIndex *index, Text hosts, Day day, NodeVisit visit, void *context)
{
    if (!index->has_nodes)
        return false;
    if (!index->named)
        index_hardware(index);
    Walk walk = {.index = index, .day = day, .visit = visit, .context = context, .all_known = true};
    bool valid = hostlist_each(hosts, walk_host, &walk, NULL);
    end_streak(&walk);
    return valid && walk.all_known;
}
