/* parts.c - four numbers as text, each right-aligned in a place of its own. */
#include "store/parts.h"

char *parts_spell(Parts parts)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < PART_COUNT; i++)
        g_string_append_printf(text, "%*" G_GINT64_FORMAT, PART_DIGITS, parts.at[i]);
    return g_string_free(text, false);
}

bool parts_read_text(Parts *parts, sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);
    if (!text || sqlite3_value_bytes(value) != PART_COUNT * PART_DIGITS)
        return false;
    for (size_t i = 0; i < PART_COUNT; i++) {
        char place[PART_DIGITS + 1] = "";
        memcpy(place, text + i * PART_DIGITS, PART_DIGITS);
        parts->at[i] = g_ascii_strtoll(place, NULL, 10);
    }
    return true;
}
