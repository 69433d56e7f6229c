/* lookups.h - what an open store keeps in memory: dictionaries, readers' ids and day bounds. */
#pragma once

#include "fairbill/store/read.h"
#include "fairbill/store/rows/row.h"
#include "store/handle.h"

Lookups *lookups_new(const StoreBasis *basis);
void lookups_free(Lookups *lookups);

/* Marks the cached dictionaries as stale, because another process may now add names. */
void lookups_expire(Lookups *lookups);
/* Call after a rollback. Frees every DictEntry; the LabIds, UserIds and VenueIds already given out
 * stay valid. */
void lookups_forget(Lookups *lookups);

/* Reads the names that one dictionary, or each, still lacks. The store must be held. */
bool lookups_load(Store *store, DictionaryKind kind, GError **error);
bool lookups_load_all(Store *store, GError **error);
/* Writes the entries that the file does not have yet. */
bool lookups_save(Store *store, GError **error);

/* An array, by DictionaryKind. An entry's id is its id in the file. */
Dictionary *lookups_dictionaries(Lookups *lookups);

void lookups_holding(Lookups *lookups, const RunRow *row, Holding *holding);
void lookups_name_holder(Lookups *lookups, uint32_t member, Holding *holding);
VenueId lookups_venue_id(Lookups *lookups, const Venue *venue);
uint32_t lookups_venue_count(const Lookups *lookups);

/* zone_day_start and zone_day in the site's zone, remembered. */
int64_t lookups_day_start(Lookups *lookups, Day day);
Day lookups_day(Lookups *lookups, int64_t time);
