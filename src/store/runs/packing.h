/* packing.h - four numbers in one column: as bits where they fit, and else as text. */
#pragma once

#include <sqlite3.h>

#include "fairbill/base/text.h"

enum { PACKED_COUNT = 4 };
#define PACKED_DIGITS 13 /* for each field, in the text */
#define NOT_A_NUMBER INT64_MIN

typedef struct {
    int64_t at[PACKED_COUNT];
} PackedFields;

typedef struct {
    struct {
        int shift, bits;
        int64_t unit;
    } at[PACKED_COUNT];
} Packing;

/* A field is defined as: column, place, first bit, bits, unit. PACKED makes such a definition an
 * item of a Packing. PACKED_SQL makes it an expression in SQL, where any number sorts before any
 * text. */
#define PACKED(...) PACKED_OF(__VA_ARGS__)
#define PACKED_OF(column, place, shift, bits, unit) [place] = {shift, bits, unit}
#define PACKED_SQL(...) PACKED_SQL_OF(__VA_ARGS__, G_STRINGIFY(PACKED_DIGITS))
#define PACKED_SQL_OF(column, place, shift, bits, unit, digits)                                    \
    "(CASE WHEN " #column " < '' THEN (" #column " >> " #shift " & ((1 << " #bits                  \
    ") - 1)) * " #unit " ELSE CAST(substr(" #column ", 1 + " #place " * " digits ", " digits       \
    ") AS INT) END)"

/* The caller frees it. */
char *fields_spell(PackedFields fields);
bool fields_read_text(PackedFields *fields, sqlite3_value *value);

/* These two are inline, so that the compiler sees the constants of each Packing. */

static inline int64_t fields_pack(PackedFields fields, const Packing *packing)
{
    int64_t packed = 0;
    for (int i = 0; i < PACKED_COUNT; i++) {
        int64_t units = fields.at[i] / packing->at[i].unit;
        if (units * packing->at[i].unit != fields.at[i] || (uint64_t)units >> packing->at[i].bits)
            return NOT_A_NUMBER;
        packed |= units << packing->at[i].shift;
    }
    return packed;
}

static inline bool fields_read(PackedFields *fields, sqlite3_value *value, const Packing *packing)
{
    if (sqlite3_value_type(value) != SQLITE_INTEGER)
        return fields_read_text(fields, value);
    int64_t packed = sqlite3_value_int64(value);
    for (int i = 0; i < PACKED_COUNT; i++)
        fields->at[i] =
            (packed >> packing->at[i].shift & ((INT64_C(1) << packing->at[i].bits) - 1)) *
            packing->at[i].unit;
    return true;
}
