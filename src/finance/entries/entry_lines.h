/* entry_lines.h - what is still to be billed for the rows of entries.csv. */
#pragma once

#include "finance/bills/lines.h"
#include "finance/closing/months.h"

/* The file's rows, each matched with what closings have billed for it. */
typedef struct EntryBook EntryBook;

/* The months outlive it. */
EntryBook *entry_book_new(Months *months, GError **error);
void entry_book_free(EntryBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EntryBook, entry_book_free)

/* Adds all that is outstanding for the rows of an open month and the closed ones just before it. */
bool bill_add_entries(Bill *bill, EntryBook *book, Period month, GError **error);

/* As books_dropped_entries. */
char *closing_dropped_entries(Months *months, const Closing *closing, GError **error);
