/* gpu_types.c - from Slurm's names for GPUs to catalogue models. */
#include "hardware/catalogue_private.h"

#include <math.h>

static bool is_brand(const char *word, size_t length)
{
    static const char *const brands[] = {"nvidia", "tesla", "geforce", "quadro", "amd", "instinct"};
    for (size_t i = 0; i < G_N_ELEMENTS(brands); i++)
        if (length == strlen(brands[i]) && g_ascii_strncasecmp(word, brands[i], length) == 0)
            return true;
    return false;
}

/* Without case, punctuation or brands: "NVIDIA_A100-SXM4-80GB" is "a100sxm480gb". */
static char *gpu_type_key(const char *type, size_t length)
{
    char *key = g_malloc(length + 1);
    char *out = key;
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && !g_ascii_ispunct(type[end]) && type[end] != ' ')
            end++;
        if (!is_brand(type + start, end - start))
            for (size_t i = start; i < end; i++)
                *out++ = g_ascii_tolower(type[i]);
    }
    *out = '\0';
    return key;
}

/* Takes the key. */
static void add_meaning(Catalogue *catalogue, char *key, const Model *model, bool alone)
{
    GPtrArray *meanings = alone ? NULL : g_hash_table_lookup(catalogue->by_type, key);
    if (meanings) {
        g_free(key);
    } else {
        meanings = g_ptr_array_new();
        g_hash_table_insert(catalogue->by_type, key, meanings);
    }
    if (!g_ptr_array_find(meanings, model, NULL))
        g_ptr_array_add(meanings, (Model *)model);
}

/* A name as the driver gives it is exact: "nvidia_b200" is one board, where "b200" may be any. */
void catalogue_add_types(Catalogue *catalogue, const Model *model, const char *types, bool alone)
{
    while (*(types += strspn(types, " ,;"))) {
        size_t length = strcspn(types, " ,;");
        add_meaning(catalogue, gpu_type_key(types, length), model, alone);
        if (is_brand(types, strcspn(types, "_ ,;")))
            add_meaning(catalogue, g_ascii_strdown(types, (gssize)length), model, alone);
        types += length;
    }
}

static const GPtrArray *find_meanings(const Catalogue *catalogue, const char *type, size_t length)
{
    g_autofree char *exact = g_ascii_strdown(type, (gssize)length);
    g_autofree char *key = gpu_type_key(type, length);
    const GPtrArray *meanings = g_hash_table_lookup(catalogue->by_type, exact);
    return meanings ? meanings : g_hash_table_lookup(catalogue->by_type, key);
}

/* Finds the "3g.20gb" of a MIG type. Returns the length of the device's name before it. */
static size_t split_mig(const char *type, int *slices)
{
    *slices = 0;
    for (const char *at = type; *at; at++) {
        bool starts_word = at == type || at[-1] == '_' || at[-1] == '-';
        if (starts_word && at[0] >= '1' && at[0] <= '9' && g_ascii_tolower(at[1]) == 'g' &&
            (at[2] == '.' || at[2] == '_' || at[2] == '-' || at[2] == '\0')) {
            *slices = at[0] - '0';
            return at == type ? 0 : (size_t)(at - type) - 1;
        }
    }
    return strlen(type);
}

/* Of Model, the likeliest first. */
static GPtrArray *guesses(const Catalogue *catalogue, const char *slurm_type)
{
    int slices = 0;
    const GPtrArray *meanings = find_meanings(catalogue, slurm_type, strlen(slurm_type));
    if (!meanings)
        meanings = find_meanings(catalogue, slurm_type, split_mig(slurm_type, &slices));
    GPtrArray *models = g_ptr_array_new();
    for (unsigned i = 0; meanings && i < meanings->len; i++) {
        const Model *model = meanings->pdata[i];
        if (slices > 0)
            model = catalogue_slice(catalogue, model, slices);
        if (model)
            g_ptr_array_add(models, (Model *)model);
    }
    return models;
}

const Model *catalogue_guess_gpu(const Catalogue *catalogue, const char *slurm_type)
{
    g_autoptr(GPtrArray) models = guesses(catalogue, slurm_type);
    return models->len > 0 ? models->pdata[0] : NULL;
}

char *catalogue_other_guesses(const Catalogue *catalogue, const char *slurm_type)
{
    g_autoptr(GPtrArray) models = guesses(catalogue, slurm_type);
    GString *ids = g_string_new(NULL);
    for (unsigned i = 1; i < models->len; i++)
        g_string_append_printf(ids, "%s%s", i > 1 ? ", " : "", ((Model *)models->pdata[i])->id);
    return g_string_free(ids, false);
}

static bool same_peaks(const Model *a, const Model *b)
{
    for (int category = 0; category < CATEGORY_COUNT; category++)
        if (!(fabs(a->gflops[category] - b->gflops[category]) < 1e-6))
            return false;
    return true;
}

const Model *catalogue_known_gpu(const Catalogue *catalogue, const char *slurm_type)
{
    g_autoptr(GPtrArray) models = guesses(catalogue, slurm_type);
    const Model *model = models->len > 0 ? models->pdata[0] : NULL;
    if (!model || g_ascii_strcasecmp(model->id, slurm_type) == 0)
        return model;
    for (unsigned i = 1; i < models->len; i++)
        if (!same_peaks(model, models->pdata[i]))
            return NULL;
    return model;
}

bool catalogue_type_fits(const Catalogue *catalogue, const char *slurm_type, const Model *model)
{
    g_autoptr(GPtrArray) models = guesses(catalogue, slurm_type);
    return g_ptr_array_find(models, model, NULL);
}

const Model *catalogue_part(const Catalogue *catalogue, const Model *device, const char *slurm_type)
{
    int slices;
    split_mig(slurm_type, &slices);
    const Model *slice = slices > 0 ? catalogue_slice(catalogue, device, slices) : NULL;
    return slice ? slice : device;
}
