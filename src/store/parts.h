/* parts.h - four numbers in one column: as bits where they fit, and else as text. */
#pragma once

#include <sqlite3.h>

#include "fairbill/base/text.h"

enum { PART_COUNT = 4 };
#define PART_DIGITS 13 /* for each part, in the text */
#define NOT_A_NUMBER INT64_MIN

typedef struct {
    int64_t at[PART_COUNT];
} Parts;

typedef struct {
    struct {
        int shift, bits;
        int64_t unit;
    } at[PART_COUNT];
} Packing;

/* A part is defined as: column, place, first bit, bits, unit. These make of it an entry of a
 * Packing, and an expression in SQL, where any number sorts before any text. */
#define PART(...) PART_OF(__VA_ARGS__)
#define PART_OF(column, place, shift, bits, unit) [place] = {shift, bits, unit}
#define PART_SQL(...) PART_SQL_OF(__VA_ARGS__, G_STRINGIFY(PART_DIGITS))
#define PART_SQL_OF(column, place, shift, bits, unit, digits)                                      \
    "(CASE WHEN " #column " < '' THEN (" #column " >> " #shift " & ((1 << " #bits                  \
    ") - 1)) * " #unit " ELSE CAST(substr(" #column ", 1 + " #place " * " digits ", " digits       \
    ") AS INT) END)"

/* The caller frees it. */
char *parts_spell(Parts parts);
bool parts_read_text(Parts *parts, sqlite3_value *value);

/* These two are inline, so that a constant Packing costs no division. */

static inline int64_t parts_pack(Parts parts, const Packing *packing)
{
    int64_t packed = 0;
#pragma GCC unroll 4
    for (int i = 0; i < PART_COUNT; i++) {
        int64_t units = parts.at[i] / packing->at[i].unit;
        if (units * packing->at[i].unit != parts.at[i] || (uint64_t)units >> packing->at[i].bits)
            return NOT_A_NUMBER;
        packed |= units << packing->at[i].shift;
    }
    return packed;
}

static inline bool parts_read(Parts *parts, sqlite3_value *value, const Packing *packing)
{
    if (sqlite3_value_type(value) != SQLITE_INTEGER)
        return parts_read_text(parts, value);
    int64_t packed = sqlite3_value_int64(value);
#pragma GCC unroll 4
    for (int i = 0; i < PART_COUNT; i++)
        parts->at[i] =
            (packed >> packing->at[i].shift & ((INT64_C(1) << packing->at[i].bits) - 1)) *
            packing->at[i].unit;
    return true;
}
