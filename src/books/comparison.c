/* comparison.c - all that a change of policy moves: labs, hardware, partitions and flat rates. */
#include "fairbill/books/comparison.h"

#include "fairbill/base/slots.h"
#include "fairbill/books/standing.h"

#include <math.h>
#include <stdlib.h>

/* Equal shares, written differently, come within this. */
static const double SHARE_ROUNDING = 1e-12;

typedef struct {
    Books *books;
    int side;
    Pricer *pricer;
    GHashTable *places; /* a set of PlaceShift, for both sides */
    GArray *by_pricing; /* this side's Pricing.index -> one of those */
    GArray *gpu_work;   /* this side's Amount, by LabId */
} Gathering;

static unsigned place_hash(const void *data)
{
    const PlaceShift *place = data;
    return g_str_hash(place->partition) * 31 + g_str_hash(place->hardware);
}

static int compare_places(const void *left, const void *right)
{
    const PlaceShift *a = left, *b = right;
    int order = strcmp(a->partition, b->partition);
    return order != 0 ? order : strcmp(a->hardware, b->hardware);
}

static gboolean place_equal(const void *a, const void *b)
{
    return compare_places(a, b) == 0;
}

static PlaceShift *place_of(Gathering *gathering, const Pricing *pricing)
{
    PlaceShift **place = slot_at(gathering->by_pricing, PlaceShift *, pricing->index);
    if (*place)
        return *place;

    PlaceShift key = {.partition = g_intern_string(pricing->venue->partition),
                      .hardware = pricing->hardware};
    *place = g_hash_table_lookup(gathering->places, &key);
    if (!*place)
        g_hash_table_add(gathering->places, *place = g_memdup2(&key, sizeof key));
    return *place;
}

static void add_to_place(Gathering *gathering, const DailyUse *use, const Charge *charge)
{
    int side = gathering->side;
    PlaceShift *place = place_of(gathering, charge->pricing);
    place->billing[side] += charge->usage.billing;
    if (!tariff_is_flat(charge->pricing->tariff)) {
        place->ordinary[side] += charge->usage.billing;
        return;
    }
    place->flat = true;
    const Tariff *ordinary = pricer_ordinary_tariff(gathering->pricer, charge->pricing);
    if (ordinary)
        place->ordinary[side] +=
            amount_of(tariff_rate(ordinary, &use->holding.size), charge->billed_seconds);
    else
        place->ordinary_lacks[side] = true;
}

static void gather(const DailyUse *use, const Charge *charge, void *context)
{
    Gathering *gathering = context;
    add_to_place(gathering, use, charge);
    if (charge->pricing->gpus > 0)
        *slot_at(gathering->gpu_work, Amount, use->holding.lab) += charge->usage.billing;
}

/* One side's figures. */
typedef struct {
    Standings *standings;
    Amount *gpu_work; /* in their order */
} Reading;

static void reading_clear(Reading *reading)
{
    g_clear_pointer(&reading->standings, standings_free);
    g_free(reading->gpu_work);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static bool read_side(Gathering gathering, Period period, const Side *side, Reading *reading,
                      GError **error)
{
    Books *books = gathering.books;
    g_autoptr(Pricer) pricer = gathering.pricer = pricer_new(books, side->policy);
    g_autoptr(GArray) by_pricing = gathering.by_pricing = slots_new(sizeof(PlaceShift *));
    g_autoptr(GArray) gpu_work = gathering.gpu_work = slots_new(sizeof(Amount));
    Standings *standings = reading->standings = books_standings_visiting(
        books, period, side->policy, side->shares, pricer, gather, &gathering, error);
    if (!standings)
        return false;

    reading->gpu_work = g_new0(Amount, standings->count + 1);
    for (LabId id = 0; id < gpu_work->len; id++) {
        Amount billing = g_array_index(gpu_work, Amount, id);
        if (billing == 0)
            continue;
        const Lab *lab = books_lab(books, id);
        reading->gpu_work[standings_find(standings, lab->account) - standings->labs] += billing;
    }
    return true;
}

static void add_lab(Comparison *comparison, const Lab *lab, const Reading *const readings[SIDES])
{
    LabShift row = {.lab = lab, .kind = WORK_CPU};
    Amount billing[SIDES] = {0};
    double share[SIDES];
    for (int side = OLD; side < SIDES; side++) {
        const Standings *standings = readings[side]->standings;
        const LabStanding *standing = standings_find(standings, lab->account);
        share[side] = standings->has_shares ? 0 : NAN;
        if (!standing)
            continue;
        share[side] = standing->share;
        billing[side] = standing->usage.billing;
        row.work[WORK_GPU][side] = readings[side]->gpu_work[standing - standings->labs];
        row.work[WORK_CPU][side] = billing[side] - row.work[WORK_GPU][side];
        if (row.work[WORK_GPU][side] > row.work[WORK_CPU][side])
            row.kind = WORK_GPU;
    }
    row.shift = shift_of(billing, comparison->all, share);
    comparison->shares_move |= fabs(share[NEW] - share[OLD]) > SHARE_ROUNDING;
    g_array_append_val(comparison->labs, row);
}

static int compare_labs(const void *a, const void *b)
{
    return strcmp(((const LabShift *)a)->lab->account, ((const LabShift *)b)->lab->account);
}

static void list_labs(Comparison *comparison, const Reading *const readings[SIDES])
{
    const Standings *before = readings[OLD]->standings, *after = readings[NEW]->standings;
    comparison->has_shares = before->has_shares && after->has_shares;
    comparison->all[OLD] = before->sum.billing;
    comparison->all[NEW] = after->sum.billing;
    for (size_t i = 0; i < before->count; i++)
        add_lab(comparison, before->labs[i].lab, readings);
    for (size_t i = 0; i < after->count; i++)
        if (!standings_find(before, after->labs[i].lab->account))
            add_lab(comparison, after->labs[i].lab, readings);
    g_array_sort(comparison->labs, compare_labs);
}

static void list_places(Comparison *comparison, GHashTable *places)
{
    GHashTableIter each;
    void *place;
    for (g_hash_table_iter_init(&each, places); g_hash_table_iter_next(&each, &place, NULL);)
        g_array_append_vals(comparison->places, place, 1);
    g_array_sort(comparison->places, compare_places);
}

static GHashTable *models_in_use(const Comparison *comparison)
{
    const PricingSettings *pricing = &comparison->site->pricing;
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(ids, g_strdup(pricing->baseline->id));
    for (unsigned i = 0; i < comparison->places->len; i++) {
        g_autofree char **used =
            g_strsplit(g_array_index(comparison->places, PlaceShift, i).hardware, "+", -1);
        for (char **id = used; *id; id++)
            g_hash_table_add(ids, *id);
    }
    GHashTableIter each;
    void *model;
    for (g_hash_table_iter_init(&each, pricing->gpu_types);
         g_hash_table_iter_next(&each, NULL, &model);)
        g_hash_table_add(ids, g_strdup(((const Model *)model)->id));
    for (unsigned i = 0; i < pricing->node_hardware->len; i++) {
        const Model *cpu = g_array_index(pricing->node_hardware, NodeHardware, i).cpu;
        if (cpu)
            g_hash_table_add(ids, g_strdup(cpu->id));
    }
    return ids;
}

static int compare_weights(const void *left, const void *right)
{
    const Model *a = ((const WeightShift *)left)->model, *b = ((const WeightShift *)right)->model;
    return a->is_gpu != b->is_gpu ? a->is_gpu - b->is_gpu : strcmp(a->id, b->id);
}

static void list_weights(Comparison *comparison, const Side sides[SIDES], Day day)
{
    g_autoptr(GHashTable) ids = models_in_use(comparison);
    GHashTableIter each;
    void *id;
    for (g_hash_table_iter_init(&each, ids); g_hash_table_iter_next(&each, &id, NULL);) {
        WeightShift row = {.model = catalogue_model(comparison->site->pricing.catalogue, id, NULL)};
        if (!row.model)
            continue;
        for (int side = OLD; side < SIDES; side++)
            row.weight[side] = policy_model_weight(sides[side].policy, row.model, day).weight;
        g_array_append_val(comparison->weights, row);
    }
    g_array_sort(comparison->weights, compare_weights);
}

Comparison *books_comparison(Books *books, Period period, const Side sides[SIDES], GError **error)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(place_hash, place_equal, g_free, NULL);
    g_auto(Reading) before = {0};
    g_auto(Reading) after = {0};
    if (!read_side((Gathering){books, OLD, .places = places}, period, &sides[OLD], &before,
                   error) ||
        !read_side((Gathering){books, NEW, .places = places}, period, &sides[NEW], &after, error))
        return NULL;

    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        .site = books->site,
        .names = {g_strdup(policy_name(sides[OLD].policy)),
                  g_strdup(policy_name(sides[NEW].policy))},
        .labs = g_array_new(false, false, sizeof(LabShift)),
        .places = g_array_new(false, false, sizeof(PlaceShift)),
        .weights = g_array_new(false, false, sizeof(WeightShift)),
    };
    list_labs(comparison, (const Reading *[]){&before, &after});
    list_places(comparison, places);
    list_weights(comparison, sides, period.last);
    return comparison;
}

Comparison *comparison_read(Books *books, Period period, const char *old_policy,
                            const char *new_policy, GError **error)
{
    g_autoptr(Policy) before = site_open_policy(books->site, old_policy, error);
    g_autoptr(Policy) after = before ? site_open_policy(books->site, new_policy, error) : NULL;
    if (!after)
        return NULL;
    return books_comparison(books, period, (Side[]){{before, NULL}, {after, NULL}}, error);
}

void comparison_free(Comparison *comparison)
{
    g_free(comparison->names[OLD]);
    g_free(comparison->names[NEW]);
    g_array_unref(comparison->labs);
    g_array_unref(comparison->places);
    g_array_unref(comparison->weights);
    g_free(comparison);
}

const LabShift *comparison_lab(const Comparison *comparison, const char *account)
{
    const GArray *labs = comparison->labs;
    LabShift key = {.lab = &(Lab){.account = account}};
    return labs->len > 0 ? bsearch(&key, labs->data, labs->len, sizeof key, compare_labs) : NULL;
}
