/* frozen.h - a site's files kept with a closing, and the books as they would be with those. */
#pragma once

#include "fairbill/base/file.h"
#include "fairbill/books/books.h"
#include "fairbill/store/closings.h"

/* A policy's name as it is, and a file's as its whole path. */
char *policy_reference(const Site *site, const char *name);

bool closing_freeze_site(Books *books, const Closing *closing, GError **error);

/* A digest of the site's files that a closing under `policy` would keep, less the trees of shares.
 */
char *site_digest(const Site *site, const char *policy, GError **error);

typedef struct {
    Books books;  /* today's store, with the site as it was then */
    char *policy; /* the name that opens the closing's own */
    Site *site;
    Scratch *root;
} KeptSite;

KeptSite *kept_site_open(Books *today, const Closing *closing, GError **error);
void kept_site_free(KeptSite *kept);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeptSite, kept_site_free)
