/* totals.h - priced usage, grouped. group_by.h makes it. */
#pragma once

#include "fairbill/books/keys.h"
#include "fairbill/books/usage.h"

typedef struct {
    Usage usage;
    /* In the grouping's order, with days and months in ISO form. All but a job's are interned. */
    const char **labels;
    void *data;    /* free for whoever groups the usage; starts as NULL */
    Amount sums[]; /* the caller's own quantities */
} TotalsRow;

typedef struct RowFile RowFile;

/* The rows are the same under every policy. They are sorted by their labels, except that jobs come
 * in order of submission. */
typedef struct {
    Grouping grouping;
    size_t count;
    size_t sums;      /* how many each row has */
    TotalsRow *total; /* has no labels; a run that spans rows counts once */
    bool filtered;
    char *unmatched; /* a warning about filter values that nothing had; else NULL */
    GPtrArray *rows; /* private */
    RowFile *jobs;   /* private */
} Totals;

/* Row `count` is the total. Rows of jobs are read from a temporary file, so that any number fit in
 * memory, and each lasts only until the next call. */
const TotalsRow *totals_row(const Totals *totals, size_t row);

/* Of NamedUsage, under each row's first label. Where `second` is not NULL, only rows with that
 * second label are listed. */
GArray *totals_named(const Totals *totals, const char *second);

/* Adds a reference, which totals_free drops. */
Totals *totals_ref(Totals *totals);
void totals_free(Totals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Totals, totals_free)
