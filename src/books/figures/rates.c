/* rates.c - the weights that runs paid, as rate cards. */
#include "books/figures/parts.h"

#include "fairbill/base/slots.h"
#include "fairbill/slurm/tres.h"

typedef struct {
    const RateCard *card;
    SizeWeights weights;
} KnownPricing;

struct RateCards {
    GHashTable *by_name; /* owns them */
    GArray *by_pricing;  /* slots of KnownPricing, by VenuePricing.index */
};

RateCards *rate_cards_new(void)
{
    RateCards *cards = g_new(RateCards, 1);
    *cards = (RateCards){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         slots_new(sizeof(KnownPricing))};
    return cards;
}

void rate_cards_free(RateCards *cards)
{
    g_hash_table_unref(cards->by_name);
    g_array_unref(cards->by_pricing);
    g_free(cards);
}

unsigned rate_cards_count(const RateCards *cards)
{
    return g_hash_table_size(cards->by_name);
}

/* Reads the weights off the working of a run with one of everything. The other terms are left. */
static void take_weights(GArray *terms, int64_t gpus, RateCard *card)
{
    double all_gpus = 0, dearest_gpus = 0;
    for (unsigned i = terms->len; i-- > 0;) {
        const TariffTerm *term = &g_array_index(terms, TariffTerm, i);
        card->largest_only |= !term->charged;
        if (strcmp(term->tres, "cpu") == 0) {
            card->core = term->weight;
        } else if (strcmp(term->tres, "mem") == 0) {
            card->gib = term->weight;
        } else if (strcmp(term->tres, "node") == 0) {
            card->node = term->weight;
        } else if (tres_is_gpu(term->tres)) {
            all_gpus += term->count * term->weight;
            dearest_gpus = MAX(dearest_gpus, term->count * term->weight);
        } else if (term->weight != 0) {
            continue;
        }
        g_array_remove_index(terms, i);
    }
    if (gpus > 0)
        card->gpu = (card->largest_only ? dearest_gpus : all_gpus) / (double)gpus;
}

static void list_extra(RateCard *card, const TariffTerm *term)
{
    g_autofree char *extra =
        g_strdup_printf("%s %s", term->tres, number_trimmed(number_round(term->weight, 6), 6).text);
    g_auto(GStrv) listed = g_strsplit(card->extras, ", ", -1);
    if (g_strv_contains((const char *const *)listed, extra))
        return;
    g_autofree char *extras = g_strconcat(card->extras, *card->extras ? ", " : "", extra, NULL);
    card->extras = g_intern_string(extras);
}

/* Venues that differ only in what changes no weight share one card. */
static RateCard *card_like(RateCards *cards, const RateCard *card)
{
    g_autofree char *key =
        g_strdup_printf("%s\n%s\n%d%d%d%d%d %.6f %.6f %.6f %.6f", card->partition, card->hardware,
                        card->flat, card->has_gpus, card->recorded, card->fallback, card->averaged,
                        card->core, card->gib, card->gpu, card->node);
    const char *name = g_intern_string(key);
    RateCard *known = g_hash_table_lookup(cards->by_name, name);
    if (!known) {
        known = g_memdup2(card, sizeof *card);
        known->index = rate_cards_count(cards);
        known->name = name;
        g_hash_table_insert(cards->by_name, (char *)name, known);
    }
    return known;
}

static const RateCard *card_of(RateCards *cards, const VenuePricing *pricing, SizeWeights *own)
{
    bool flat = tariff_is_flat(pricing->tariff);
    RateCard wanted = {.partition = g_intern_string(pricing->venue->partition),
                       .hardware = flat ? "" : pricing->hardware,
                       .flat = flat,
                       .has_gpus = pricing->gpus > 0,
                       .recorded = tariff_is_recorded(pricing->tariff),
                       .fallback = tariff_fallback_cause(pricing->tariff) != NULL,
                       .extras = ""};
    if (wanted.recorded)
        return card_like(cards, &wanted);
    RunSize unit = {.cpus = 1, .memory_mib = 1024, .nodes = 1};
    g_autoptr(GArray) terms = tariff_terms(pricing->tariff, &unit);
    take_weights(terms, pricing->gpus, &wanted);
    *own = (SizeWeights){wanted.core, wanted.gib};
    wanted.averaged = !flat && tariff_cpus_differ(pricing->tariff);
    if (wanted.averaged)
        wanted.core = wanted.gib = 0;
    RateCard *card = card_like(cards, &wanted);
    for (unsigned i = 0; i < terms->len; i++)
        list_extra(card, &g_array_index(terms, TariffTerm, i));
    return card;
}

const RateCard *rate_card_of(RateCards *cards, const VenuePricing *pricing)
{
    KnownPricing *known = slot_at(cards->by_pricing, KnownPricing, pricing->index);
    if (G_UNLIKELY(!known->card))
        known->card = card_of(cards, pricing, &known->weights);
    return known->card;
}

const SizeWeights *rate_weights_of(const RateCards *cards, const VenuePricing *pricing)
{
    return &g_array_index(cards->by_pricing, KnownPricing, pricing->index).weights;
}
