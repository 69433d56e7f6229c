/* lexicon.h - the store's dictionaries in memory, and the ids that readers are given. */
#pragma once

#include "fairbill/store/read.h"
#include "store/handle.h"
#include "store/row.h"

Lexicon *lexicon_new(const StoreBasis *basis);
void lexicon_free(Lexicon *lexicon);

/* Another command may add words from now on. */
void lexicon_expire(Lexicon *lexicon);
/* A change was rolled back. Every Word goes; the ids that readers were given stay. */
void lexicon_forget(Lexicon *lexicon);

/* Brings one dictionary, or all, up to the state being read. */
bool lexicon_load(Store *store, DictionaryKind kind, GError **error);
bool lexicon_load_all(Store *store, GError **error);
/* Writes the words that were interned since. */
bool lexicon_save(Store *store, GError **error);

/* An array, by DictionaryKind. A word's id is its id in the file. */
Dictionary *lexicon_dictionaries(Lexicon *lexicon);
/* Readies such an array that belongs to no store. */
void dictionaries_init(Dictionary *dictionaries);
void dictionaries_clear(Dictionary *dictionaries);

void lexicon_holding(Lexicon *lexicon, const Row *row, Holding *holding);
void lexicon_name_holder(Lexicon *lexicon, uint32_t member, Holding *holding);
VenueId lexicon_venue_id(Lexicon *lexicon, const Venue *venue);
uint32_t lexicon_venue_count(const Lexicon *lexicon);

/* zone_day_start and zone_day in the site's zone, remembered. */
int64_t lexicon_day_start(Lexicon *lexicon, Day day);
Day lexicon_day(Lexicon *lexicon, int64_t time);
