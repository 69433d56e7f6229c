/* day_sums.c - one day's usage summed over like runs, and packed as bytes.
 *
 * The packing is a list of sums. Each is the numbers below, at seven bits to a byte. Venues are
 * numbered from 0 in the order in which the sums name them. The first sum to name one is followed
 * by its texts, each ended by a NUL, and by a byte for billing_recorded. */
#include "store/rollup/day_sums.h"

enum {
    MEMBER,
    VENUE,
    AGE, /* doubled, plus 1 where a node failed */
    CPUS,
    NODE_COUNT,
    MEMORY,
    BILLING,
    RUNS,
    SECONDS,
    SUSPENDED,
    SUM_NUMBERS
};
enum { MOST_NUMBER_BYTES = 10, USES_PER_VISIT = 256 };

/* With no padding, so that it is compared as bytes. */
typedef struct {
    RunSize size;
    uint32_t member;
    VenueId venue;
    int32_t age; /* days since the runs started */
    uint32_t node_failed;
} Key;
G_STATIC_ASSERT(sizeof(Key) == 40);

typedef struct {
    Key key;
    int64_t runs;
    Held held;
} Sum;

/* A hash table by hand, since a GHashTable would allocate each Sum and make a load slower. */
struct DaySums {
    Day day;
    Sum *all;
    uint32_t count;
    uint32_t *slots;     /* an index into `all` plus one; 0 for an empty slot */
    uint32_t slot_count; /* a power of two, at least twice `count` */
};

DaySums *day_sums_new(Day day)
{
    DaySums *sums = g_new0(DaySums, 1);
    sums->day = day;
    return sums;
}

void day_sums_free(DaySums *sums)
{
    if (!sums)
        return;
    g_free(sums->all);
    g_free(sums->slots);
    g_free(sums);
}

static uint32_t *find_slot(const DaySums *sums, const Key *key)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uint64_t)key->member << 32 | key->venue) * golden;
    hash = (hash ^ ((uint64_t)key->size.memory_mib << 24) ^ key->size.cpus) * golden;
    hash = (hash ^ ((uint64_t)key->size.billing << 24) ^ ((uint64_t)key->age << 12) ^
            key->size.nodes) *
           golden;
    for (uint32_t at = (uint32_t)(hash >> 40);; at++) {
        uint32_t *slot = &sums->slots[at & (sums->slot_count - 1)];
        if (!*slot || memcmp(&sums->all[*slot - 1].key, key, sizeof *key) == 0)
            return slot;
    }
}

static void grow(DaySums *sums)
{
    sums->slot_count = MAX(4, sums->slot_count * 2);
    sums->all = g_renew(Sum, sums->all, sums->slot_count / 2);
    g_free(sums->slots);
    sums->slots = g_new0(uint32_t, sums->slot_count);
    for (uint32_t i = 0; i < sums->count; i++)
        *find_slot(sums, &sums->all[i].key) = i + 1;
}

bool day_sums_add(DaySums *sums, uint32_t member, const Holding *holding, int64_t runs, Held held)
{
    if (sums->count == sums->slot_count / 2)
        grow(sums);
    Key key = {holding->size, member, holding->venue, sums->day - holding->start_day,
               holding->node_failed};
    uint32_t *slot = find_slot(sums, &key);
    if (!*slot) {
        sums->all[sums->count++] = (Sum){key, runs, held};
        *slot = sums->count;
        return true;
    }
    Sum *sum = &sums->all[*slot - 1];
    sum->runs += runs;
    sum->held.seconds += held.seconds;
    sum->held.suspended += held.suspended;
    return false;
}

SumsEffect day_sums_effect(const DaySums *sums)
{
    SumsEffect effect = SUMS_CHANGE_NOTHING;
    for (uint32_t i = 0; i < sums->count; i++) {
        const Sum *sum = &sums->all[i];
        if (sum->runs > 0 && sum->held.seconds >= MAX(1, sum->held.suspended) &&
            sum->held.suspended >= 0)
            effect = SUMS_ONLY_ADD;
        else if (sum->runs || sum->held.seconds || sum->held.suspended)
            return SUMS_TAKE_AWAY;
    }
    return effect;
}

Period day_sums_start_days(const DaySums *sums)
{
    int64_t age = 0;
    for (uint32_t i = 0; i < sums->count; i++)
        age = MAX(age, sums->all[i].key.age);
    return (Period){sums->day - (Day)age, sums->day};
}

static void pack_sum(GByteArray *packed, const Sum *sum, uint32_t venue)
{
    const Key *key = &sum->key;
    const uint64_t fields[SUM_NUMBERS] = {
        [MEMBER] = key->member,
        [VENUE] = venue,
        [AGE] = (uint64_t)key->age * 2 + key->node_failed,
        [CPUS] = key->size.cpus,
        [NODE_COUNT] = key->size.nodes,
        [MEMORY] = key->size.memory_mib,
        [BILLING] = key->size.billing,
        [RUNS] = sum->runs,
        [SECONDS] = sum->held.seconds,
        [SUSPENDED] = sum->held.suspended,
    };
    uint8_t bytes[SUM_NUMBERS * MOST_NUMBER_BYTES];
    unsigned length = 0;
    for (int i = 0; i < SUM_NUMBERS; i++) {
        uint64_t rest = fields[i];
        for (; rest >= 0x80; rest >>= 7)
            bytes[length++] = (uint8_t)(rest | 0x80);
        bytes[length++] = (uint8_t)rest;
    }
    g_byte_array_append(packed, bytes, length);
}

static void pack_venue(GByteArray *packed, const Venue *venue)
{
    const char *texts[] = {venue->cluster, venue->partition, venue->qos, venue->devices,
                           venue->placement};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_byte_array_append(packed, (const uint8_t *)texts[i], (unsigned)strlen(texts[i]) + 1);
    g_byte_array_append(packed, &(uint8_t){venue->billing_recorded}, 1);
}

GBytes *day_sums_pack(const DaySums *sums, const Store *store)
{
    GByteArray *packed = g_byte_array_new();
    /* For each venue, its number in this day plus one. */
    g_autofree uint32_t *ordinals = g_new0(uint32_t, lookups_venue_count(store->lookups));
    uint32_t met = 0;
    for (uint32_t i = 0; i < sums->count; i++) {
        const Sum *sum = &sums->all[i];
        if (sum->runs == 0)
            continue;
        uint32_t *ordinal = &ordinals[sum->key.venue];
        bool is_new = *ordinal == 0;
        if (is_new)
            *ordinal = ++met;
        pack_sum(packed, sum, *ordinal - 1);
        if (is_new)
            pack_venue(packed, store_venue(store, sum->key.venue));
    }
    return g_byte_array_free_to_bytes(packed);
}

typedef struct {
    Lookups *lookups;
    const Dictionary *members;
    Day day;
    const uint8_t *at, *end;
    GArray *venues; /* of VenueId */
} Unpacker;

static Unpacker unpacker_start(Store *store, Day day, Text packed)
{
    const uint8_t *at = (const uint8_t *)packed.data;
    return (Unpacker){store->lookups,     &lookups_dictionaries(store->lookups)[MEMBERS], day, at,
                      at + packed.length, g_array_new(false, false, sizeof(VenueId))};
}

static void unpacker_clear(Unpacker *unpacker)
{
    g_array_unref(unpacker->venues);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unpacker, unpacker_clear)

static bool unpack_fields(Unpacker *unpacker, uint64_t fields[SUM_NUMBERS])
{
    const uint8_t *at = unpacker->at, *end = unpacker->end;
    for (int i = 0; i < SUM_NUMBERS; i++) {
        uint64_t number = 0, byte = 0x80;
        for (unsigned shift = 0; byte & 0x80; shift += 7) {
            if (at == end)
                return false;
            byte = *at++;
            number |= (byte & 0x7f) << (shift & 63);
        }
        fields[i] = number;
    }
    unpacker->at = at;
    return true;
}

static bool unpack_venue(Unpacker *unpacker)
{
    Venue venue;
    const char **texts[] = {&venue.cluster, &venue.partition, &venue.qos, &venue.devices,
                            &venue.placement};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const uint8_t *nul = memchr(unpacker->at, 0, (size_t)(unpacker->end - unpacker->at));
        if (!nul || nul + 1 == unpacker->end)
            return false;
        *texts[i] = (const char *)unpacker->at;
        unpacker->at = nul + 1;
    }
    venue.billing_recorded = *unpacker->at++;
    VenueId id = lookups_venue_id(unpacker->lookups, &venue);
    g_array_append_val(unpacker->venues, id);
    return true;
}

static bool unpack_use(Unpacker *unpacker, DailyUse *use, uint32_t *member)
{
    uint64_t fields[SUM_NUMBERS];
    if (!unpack_fields(unpacker, fields) || fields[MEMBER] >= unpacker->members->count ||
        fields[AGE] / 2 > DAY_LATEST || fields[VENUE] > unpacker->venues->len ||
        (fields[VENUE] == unpacker->venues->len && !unpack_venue(unpacker)))
        return false;

    *member = (uint32_t)fields[MEMBER];
    lookups_name_holder(unpacker->lookups, *member, &use->holding);
    use->holding.venue = g_array_index(unpacker->venues, VenueId, fields[VENUE]);
    use->holding.start_day = unpacker->day - (Day)(fields[AGE] / 2);
    use->holding.node_failed = fields[AGE] % 2;
    use->holding.size = (RunSize){(int64_t)fields[MEMORY], (int64_t)fields[BILLING],
                                  (uint32_t)fields[CPUS], (uint32_t)fields[NODE_COUNT]};
    use->day = unpacker->day;
    use->runs = (uint32_t)fields[RUNS];
    use->held = (Held){(int64_t)fields[SECONDS], (int64_t)fields[SUSPENDED]};
    return true;
}

bool day_sums_add_packed(DaySums *sums, Store *store, Text packed, GError **error)
{
    g_auto(Unpacker) unpacker = unpacker_start(store, sums->day, packed);
    while (unpacker.at < unpacker.end) {
        DailyUse use;
        uint32_t member = 0;
        if (!unpack_use(&unpacker, &use, &member))
            return sql_fail(store, SQLITE_CORRUPT, error);
        day_sums_add(sums, member, &use.holding, use.runs, use.held);
    }
    return true;
}

bool day_sums_visit_packed(Store *store, Day day, Text packed, DailyVisit visit, void *context,
                           GError **error)
{
    g_auto(Unpacker) unpacker = unpacker_start(store, day, packed);
    while (unpacker.at < unpacker.end) {
        DailyUse uses[USES_PER_VISIT];
        size_t count = 0;
        for (uint32_t member = 0; count < USES_PER_VISIT && unpacker.at < unpacker.end; count++)
            if (!unpack_use(&unpacker, &uses[count], &member))
                return sql_fail(store, SQLITE_CORRUPT, error);
        if (!visit(uses, count, context, error))
            return false;
    }
    return true;
}
