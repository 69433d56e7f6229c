/* totals.h - priced usage, grouped. */
#pragma once

#include "fairbill/books/pricer.h"

typedef enum {
    KEY_LAB,
    KEY_USER,
    KEY_PARTITION,
    KEY_CLUSTER,
    KEY_QOS,
    KEY_HARDWARE,
    KEY_DEPARTMENT,
    KEY_DAY,
    KEY_MONTH,
    KEY_COUNT
} Key;

typedef struct {
    Key keys[KEY_COUNT];
    size_t count;
} Grouping;

/* "lab,user" */
bool grouping_parse(const char *text, Grouping *grouping, GError **error);
const char *key_name(Key key);  /* "lab" */
const char *key_title(Key key); /* "Lab" */

typedef struct {
    const char *labels[KEY_COUNT]; /* in the grouping's order; days and months in ISO form */
    Usage usage;
    Amount other_billing; /* under the second policy of books_totals_pair */
} TotalsRow;

/* Rows are sorted by their labels, and are the same rows under every policy. */
typedef struct {
    Grouping grouping;
    TotalsRow *rows;
    size_t count;
    Usage sum; /* a run that spans rows counts once here */
    Amount other_billing;
    GStringChunk *strings;
} Totals;

Totals *books_totals(Books *books, Period period, Policy *policy, const Grouping *grouping,
                     GError **error);
/* Under two policies in one pass. */
Totals *books_totals_pair(Books *books, Period period, Policy *policy, Policy *other,
                          const Grouping *grouping, GError **error);
/* They then last until one more totals_free. */
Totals *totals_hold(Totals *totals);
void totals_free(Totals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Totals, totals_free)
