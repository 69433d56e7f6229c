/* cache.h - figures that are slow to work out, kept beside the runs. Nothing depends on them. */
#pragma once

#include "fairbill/store/store.h"

/* What was last cached under `name`; NULL if that had another key. The key must change whenever an
 * input of the figures does. */
GBytes *store_cached(Store *store, const char *name, const char *key);
/* Does nothing where the file is read-only, full or in use. */
void store_cache(Store *store, const char *name, const char *key, GBytes *content);
