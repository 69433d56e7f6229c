/* dictionary.c - each distinct tuple of texts kept once. Ingest looks up four tuples for each run,
 * so the hash table is written by hand; docs/ingest-internals.md gives its worth. */
#include "fairbill/store/rows/dictionary.h"

#include <xxhash.h>

void dictionary_init(Dictionary *dictionary, size_t part_count)
{
    *dictionary = (Dictionary){.part_count = part_count};
}

void dictionary_clear(Dictionary *dictionary)
{
    for (uint32_t id = 0; id < dictionary->count; id++)
        g_free(dictionary->all[id]);
    g_free(dictionary->all);
    g_free(dictionary->slots);
    dictionary_init(dictionary, dictionary->part_count);
}

static bool is_entry(const Dictionary *dictionary, const DictEntry *entry, const Text *parts)
{
    for (size_t i = 0; i < dictionary->part_count; i++)
        if (!texts_equal(entry->parts[i], parts[i]))
            return false;
    return true;
}

static DictEntry **find_slot(const Dictionary *dictionary, uint32_t hash, const Text *parts)
{
    for (uint32_t at = hash;; at++) {
        DictEntry **slot = &dictionary->slots[at & (dictionary->slot_count - 1)];
        if (!*slot || ((*slot)->hash == hash && is_entry(dictionary, *slot, parts)))
            return slot;
    }
}

static void grow(Dictionary *dictionary)
{
    dictionary->slot_count = MAX(64, dictionary->slot_count * 4);
    dictionary->all = g_renew(DictEntry *, dictionary->all, dictionary->slot_count / 2);
    g_free(dictionary->slots);
    dictionary->slots = g_new0(DictEntry *, dictionary->slot_count);
    for (uint32_t id = 0; id < dictionary->count; id++)
        *find_slot(dictionary, dictionary->all[id]->hash, dictionary->all[id]->parts) =
            dictionary->all[id];
}

static DictEntry *add(Dictionary *dictionary, uint32_t hash, const Text *parts)
{
    size_t size = sizeof(DictEntry);
    for (size_t i = 0; i < dictionary->part_count; i++)
        size += sizeof(Text) + parts[i].length + 1;
    DictEntry *entry = g_malloc0(size);
    dictionary->bytes += size;
    entry->id = dictionary->count;
    entry->hash = hash;

    char *text = (char *)&entry->parts[dictionary->part_count];
    for (size_t i = 0; i < dictionary->part_count; i++) {
        if (parts[i].length > 0)
            memcpy(text, parts[i].data, parts[i].length);
        entry->parts[i] = (Text){text, parts[i].length};
        text += parts[i].length + 1;
    }
    return dictionary->all[dictionary->count++] = entry;
}

DictEntry *dictionary_intern(Dictionary *dictionary, const Text *parts)
{
    if (dictionary->last && is_entry(dictionary, dictionary->last, parts))
        return dictionary->last;

    uint64_t hash = 0;
    for (size_t i = 0; i < dictionary->part_count; i++)
        hash = hash * 31 + XXH3_64bits(parts[i].data, parts[i].length);
    if (dictionary->count >= dictionary->slot_count / 2)
        grow(dictionary);
    DictEntry **slot = find_slot(dictionary, (uint32_t)hash, parts);
    if (!*slot)
        *slot = add(dictionary, (uint32_t)hash, parts);
    return dictionary->last = *slot;
}
