/* entries.h - entries.csv: charges, credits and refunds that are entered by hand. */
#pragma once

#include "fairbill/books/books.h"
#include "fairbill/store/bill_line.h"

typedef struct {
    Day date;
    const Lab *lab;
    const char *origin; /* the lab as the row names it, in lower case */
    EntryKey key;
    JobId job; /* where the key has one */
    int64_t line;
} HandEntry;

typedef struct {
    const char *path;
    GArray *rows; /* of HandEntry, as listed; none where the site has no such file */
    GStringChunk *strings;
} HandEntries;

HandEntries *hand_entries_read(Books *books, GError **error);
void hand_entries_free(HandEntries *entries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HandEntries, hand_entries_free)

static inline bool entry_is_refund(const EntryKey *key)
{
    return *key->job && key->amount <= 0;
}

/* The same text for the same row. The caller frees it. */
char *entry_identity(Day date, const char *origin, const EntryKey *key);
