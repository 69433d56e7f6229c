/* dictionary.h - each distinct tuple of texts kept once, and numbered from 0. */
#pragma once

#include <stdint.h>

#include "fairbill/base/text.h"

/* One tuple. It stays where it is until its Dictionary is cleared. Each part has a NUL after it. */
typedef struct {
    uint32_t id;
    uint32_t hash;
    void *note; /* free for the dictionary's owner to use; NULL at first */
    Text parts[];
} DictEntry;

typedef struct {
    size_t part_count;
    DictEntry **all; /* by id */
    uint32_t count;
    size_t bytes; /* of all the entries */
    DictEntry **slots;
    uint32_t slot_count; /* a power of two, over twice `count` */
    DictEntry *last;
} Dictionary;

void dictionary_init(Dictionary *dictionary, size_t part_count);
void dictionary_clear(Dictionary *dictionary);
DictEntry *dictionary_intern(Dictionary *dictionary, const Text *parts);
