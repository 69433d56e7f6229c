/* packing.c - four numbers as text, each right-aligned in a place of its own. */
#include "store/runs/packing.h"

char *fields_spell(PackedFields fields)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < PACKED_COUNT; i++)
        g_string_append_printf(text, "%*" G_GINT64_FORMAT, PACKED_DIGITS, fields.at[i]);
    return g_string_free(text, false);
}

bool fields_read_text(PackedFields *fields, sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);
    if (!text || sqlite3_value_bytes(value) != PACKED_COUNT * PACKED_DIGITS)
        return false;
    for (size_t i = 0; i < PACKED_COUNT; i++) {
        char place[PACKED_DIGITS + 1] = "";
        memcpy(place, text + i * PACKED_DIGITS, PACKED_DIGITS);
        fields->at[i] = g_ascii_strtoll(place, NULL, 10);
    }
    return true;
}
