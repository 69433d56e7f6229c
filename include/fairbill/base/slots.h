/* slots.h - an array indexed by small ids, which grows with zeroed items as they are asked for. */
#pragma once

#include <glib.h>
#include <stdbool.h>

static inline GArray *slots_new(size_t item_size)
{
    return g_array_new(false, true, (unsigned)item_size);
}

static inline GArray *slots_grown_to(GArray *slots, unsigned id)
{
    return G_LIKELY(id < slots->len) ? slots : g_array_set_size(slots, id + 1);
}

/* The address holds until a higher id is asked for. */
#define slot_at(slots, Type, id) (&g_array_index(slots_grown_to(slots, id), Type, id))
