/* format.h - which format a store file has, and bringing it to this program's. */
#pragma once

#include "store/handle.h"

typedef const char *const *Scripts; /* SQL, ended by NULL */

struct StoreFormat {
    int version;
    Scripts schema;          /* makes a new store */
    const Scripts *upgrades; /* upgrades[n - 1] takes format n to n + 1 */
};

extern const StoreFormat current_format;
extern const Scripts format_upgrades[];

/* From finance_tables.c: each as a new store has it, and from format 2 to 3. */
extern const char closings_schema[], closings_to_format_3[];
extern const char deliveries_schema[], deliveries_to_format_3[];
extern const char cache_schema[];

/* Whether the runs have a column for each measured quantity. */
bool schema_is_complete(Store *store);
/* Adds those that they lack, and makes the views afresh. */
bool schema_complete(Store *store, GError **error);

/* 0 for a file with nothing in it. Refuses another program's file, and a newer format. */
bool format_read(Store *store, int *version, GError **error);

/* Inside a transaction: makes the tables of a new store, or backs up and upgrades an older one.
 * Any store gains the columns of new quantities. */
bool format_prepare(Store *store, GError **error);

/* An empty file that only its owner may use, unless there is one already. */
bool private_file_create(const char *path, GError **error);
