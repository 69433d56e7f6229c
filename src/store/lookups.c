/* lookups.c - what an open store keeps in memory: dictionaries, readers' ids and day bounds. */
#include "store/lookups.h"

#include "fairbill/base/amount.h"
#include "fairbill/base/slots.h"

enum { DAYS_REMEMBERED = 512, PLACING_BITS = 12, PLACED_PARTS = 6 };

static const struct {
    size_t part_count;
    const char *select, *insert;
} tables[DICTIONARY_COUNT] = {
    [CLUSTERS] = {1, "SELECT * FROM cluster WHERE id >= ?", "INSERT INTO cluster VALUES (?, ?)"},
    [MEMBERS] = {MEMBER_PARTS, "SELECT * FROM member WHERE id >= ?",
                 "INSERT INTO member VALUES (?, ?, ?)"},
    [VENUES] = {VENUE_PARTS, "SELECT * FROM venue WHERE id >= ?",
                "INSERT INTO venue VALUES (?, ?, ?, ?)"},
    [NODES] = {1, "SELECT * FROM node WHERE id >= ?", "INSERT INTO node VALUES (?, ?)"},
};

typedef struct {
    LabId lab;
    UserId user;
    bool known;
} Holder;

/* A node's placement on the day that was last asked about. */
typedef struct {
    const char *placement;
    Day day;
} NodePlace;

/* A cached VenueId, with what it was looked up by. */
typedef struct {
    const DictEntry *venue, *cluster;
    const char *placement;
    bool lacks_billing;
    VenueId id;
} Placing;

struct Lookups {
    const StoreBasis *basis;
    Dictionary dictionaries[DICTIONARY_COUNT];
    uint32_t saved[DICTIONARY_COUNT];
    bool current[DICTIONARY_COUNT];
    Dictionary labs, users, placed; /* the note on an entry of `placed` is its Venue */
    GPtrArray *notes;
    GArray *holders, *node_places;       /* slots, by the ids of MEMBERS and NODES */
    Placing placings[1 << PLACING_BITS]; /* the latest with each hash */
    struct {
        Day day;
        bool known;
        int64_t start;
    } days[DAYS_REMEMBERED];
};

void dictionaries_init(Dictionary *dictionaries)
{
    for (DictionaryKind kind = 0; kind < DICTIONARY_COUNT; kind++)
        dictionary_init(&dictionaries[kind], tables[kind].part_count);
}

void dictionaries_clear(Dictionary *dictionaries)
{
    for (DictionaryKind kind = 0; kind < DICTIONARY_COUNT; kind++)
        dictionary_clear(&dictionaries[kind]);
}

Lookups *lookups_new(const StoreBasis *basis)
{
    Lookups *lookups = g_new0(Lookups, 1);
    lookups->basis = basis;
    lookups->notes = g_ptr_array_new_with_free_func(g_free);
    lookups->holders = slots_new(sizeof(Holder));
    lookups->node_places = slots_new(sizeof(NodePlace));
    dictionaries_init(lookups->dictionaries);
    dictionary_init(&lookups->labs, 1);
    dictionary_init(&lookups->users, 1);
    dictionary_init(&lookups->placed, PLACED_PARTS);
    return lookups;
}

void lookups_free(Lookups *lookups)
{
    dictionaries_clear(lookups->dictionaries);
    dictionary_clear(&lookups->labs);
    dictionary_clear(&lookups->users);
    dictionary_clear(&lookups->placed);
    g_ptr_array_unref(lookups->notes);
    g_array_unref(lookups->holders);
    g_array_unref(lookups->node_places);
    g_free(lookups);
}

void lookups_expire(Lookups *lookups)
{
    memset(lookups->current, 0, sizeof lookups->current);
}

void lookups_forget(Lookups *lookups)
{
    dictionaries_clear(lookups->dictionaries);
    memset(lookups->saved, 0, sizeof lookups->saved);
    g_array_set_size(lookups->holders, 0);
    g_array_set_size(lookups->node_places, 0);
    memset(lookups->placings, 0, sizeof lookups->placings);
    lookups_expire(lookups);
}

Dictionary *lookups_dictionaries(Lookups *lookups)
{
    return lookups->dictionaries;
}

bool lookups_load(Store *store, DictionaryKind kind, GError **error)
{
    Lookups *lookups = store->lookups;
    if (lookups->current[kind])
        return true;
    g_autoptr(Query) query = sql_prepare(store, tables[kind].select, error);
    if (!query)
        return false;

    Dictionary *dictionary = &lookups->dictionaries[kind];
    sql_bind_int(query, dictionary->count);
    while (sql_row(query)) {
        Text parts[VENUE_PARTS];
        for (size_t i = 0; i < dictionary->part_count; i++)
            parts[i] = sql_blob(query, (int)i + 1);
        if (dictionary_intern(dictionary, parts)->id != sql_int(query, 0))
            return sql_fail(store, SQLITE_CORRUPT, error);
    }
    lookups->saved[kind] = dictionary->count;
    return lookups->current[kind] = sql_finish(query, error);
}

bool lookups_load_all(Store *store, GError **error)
{
    for (DictionaryKind kind = 0; kind < DICTIONARY_COUNT; kind++)
        if (!lookups_load(store, kind, error))
            return false;
    return true;
}

static bool save_dictionary(Store *store, DictionaryKind kind, GError **error)
{
    g_autoptr(Query) insert = sql_prepare(store, tables[kind].insert, error);
    if (!insert)
        return false;
    const Dictionary *dictionary = &store->lookups->dictionaries[kind];
    for (uint32_t *id = &store->lookups->saved[kind]; *id < dictionary->count; ++*id) {
        sql_bind_int(insert, *id);
        for (size_t i = 0; i < dictionary->part_count; i++)
            sql_bind_slice(insert, dictionary->all[*id]->parts[i]);
        if (!sql_finish(insert, error))
            return false;
    }
    return true;
}

bool lookups_save(Store *store, GError **error)
{
    for (DictionaryKind kind = 0; kind < DICTIONARY_COUNT; kind++)
        if (!save_dictionary(store, kind, error))
            return false;
    return true;
}

void lookups_name_holder(Lookups *lookups, uint32_t member, Holding *holding)
{
    Holder *holder = slot_at(lookups->holders, Holder, member);
    if (!holder->known) {
        const Text *parts = lookups->dictionaries[MEMBERS].all[member]->parts;
        *holder = (Holder){dictionary_intern(&lookups->labs, &parts[MEMBER_LAB])->id,
                           dictionary_intern(&lookups->users, &parts[MEMBER_USER])->id, true};
    }
    holding->lab = holder->lab;
    holding->user = holder->user;
}

VenueId lookups_venue_id(Lookups *lookups, const Venue *venue)
{
    Text parts[PLACED_PARTS] = {
        text_of(venue->cluster), text_of(venue->partition), text_of(venue->qos),
        text_of(venue->devices), text_of(venue->placement), {"+", venue->billing_recorded},
    };
    DictEntry *entry = dictionary_intern(&lookups->placed, parts);
    if (!entry->note) {
        const Text *kept = entry->parts;
        Venue copy = {kept[0].data, kept[1].data, kept[2].data,
                      kept[3].data, kept[4].data, venue->billing_recorded};
        entry->note = g_memdup2(&copy, sizeof copy);
        g_ptr_array_add(lookups->notes, entry->note);
    }
    return entry->id;
}

uint32_t lookups_venue_count(const Lookups *lookups)
{
    return lookups->placed.count;
}

static const char *place_row(Lookups *lookups, const RunRow *row, Day start_day)
{
    const StoreBasis *basis = lookups->basis;
    if (!row->entries[NODES])
        return node_map_place(basis->nodes, row->hosts, start_day);
    NodePlace *node = slot_at(lookups->node_places, NodePlace, row->entries[NODES]->id);
    if (!node->placement || node->day != start_day)
        *node = (NodePlace){node_map_place(basis->nodes, row->hosts, start_day), start_day};
    return node->placement;
}

static VenueId place_venue(Lookups *lookups, const RunRow *row, const char *placement)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    const DictEntry *cluster = row->entries[CLUSTERS], *entry = row->entries[VENUES];
    uint64_t hash =
        (((uintptr_t)entry * golden + (uintptr_t)cluster) * golden + (uintptr_t)placement) * golden;
    Placing *known = &lookups->placings[hash >> (64 - PLACING_BITS)];
    if (known->venue == entry && known->cluster == cluster && known->placement == placement &&
        known->lacks_billing == row->lacks_billing)
        return known->id;

    Venue venue = {
        .cluster = cluster->parts[0].data,
        .partition = entry->parts[VENUE_PARTITION].data,
        .qos = entry->parts[VENUE_QOS].data,
        .devices = entry->parts[VENUE_DEVICES].data,
        .placement = placement,
        .billing_recorded = !row->lacks_billing,
    };
    *known =
        (Placing){entry, cluster, placement, row->lacks_billing, lookups_venue_id(lookups, &venue)};
    return known->id;
}

void lookups_holding(Lookups *lookups, const RunRow *row, Holding *holding)
{
    Day start_day = lookups_day(lookups, run_billed_start(&row->times));
    holding->start_day = start_day;
    holding->node_failed = row->state == STATE_NODE_FAIL || row->state == STATE_BOOT_FAIL;
    holding->size = row->size;
    holding->venue = place_venue(lookups, row, place_row(lookups, row, start_day));
    lookups_name_holder(lookups, row->entries[MEMBERS]->id, holding);
}

int64_t lookups_day_start(Lookups *lookups, Day day)
{
    size_t at = (uint32_t)day % DAYS_REMEMBERED;
    if (!lookups->days[at].known || lookups->days[at].day != day) {
        lookups->days[at].day = day;
        lookups->days[at].known = true;
        lookups->days[at].start = zone_day_start(lookups->basis->zone, day);
    }
    return lookups->days[at].start;
}

Day lookups_day(Lookups *lookups, int64_t time)
{
    /* No zone is more than a day from UTC. */
    Day day = (Day)(time / SECONDS_PER_DAY);
    if (time < lookups_day_start(lookups, day))
        return day - 1;
    return time < lookups_day_start(lookups, day + 1) ? day : day + 1;
}

const char *store_lab(const Store *store, LabId lab)
{
    return store->lookups->labs.all[lab]->parts[0].data;
}

const char *store_user(const Store *store, UserId user)
{
    return store->lookups->users.all[user]->parts[0].data;
}

const Venue *store_venue(const Store *store, VenueId venue)
{
    return store->lookups->placed.all[venue]->note;
}
