/* books.h - a site with its store: where usage meets prices. */
#pragma once

#include "fairbill/policy/node_map.h"
#include "fairbill/policy/policy.h"
#include "fairbill/shares/ledger.h"
#include "fairbill/site/site.h"
#include "fairbill/store/read.h"

typedef struct {
    const Site *site;
    Store *store;
    NodeMap *nodes;
    Ledger *ledger; /* once books_ledger has read it */
} Books;

/* The site outlives the books. `on_wait` is as in store_open. */
Books *books_open(const Site *site, void (*on_wait)(void), GError **error);
void books_free(Books *books);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Books, books_free)

/* The lab that a stored account is booked under. Hot loops keep a memo. */
const Lab *books_lab(const Books *books, LabId lab);

/* Seconds held, less any that the site waives. */
static inline int64_t books_billed_seconds(const Books *books, Held held)
{
    return held.seconds - (books->site->pricing.waive_suspended ? held.suspended : 0);
}
