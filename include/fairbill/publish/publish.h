/* publish.h - a period's reports as a folder of files. */
#pragma once

#include "fairbill/books/books.h"
#include "fairbill/publish/files.h"

typedef struct {
    Period period;
    const Coverage *coverage; /* of the period, where the caller has read it; or NULL */
    const char *policy;       /* NULL for the site's, or that of a closed month */
    bool what_if;             /* `policy` is not the one that the period is billed under */
    unsigned parts;
    bool html;
    const char *folder;
    const char *lab; /* an account, to draw no other lab; or NULL */
    /* A part that the site cannot have is an error. Otherwise it is left out, as is a comparison
     * that cannot be priced: `on_left_out`, if given, is then told why. */
    bool insist;
    void (*on_left_out)(const char *why);
    /* If given, it gets a reference to Figures.fallbacks, where those were worked out. */
    Totals **fallbacks;
} ReportRequest;

/* A closed month gives the files kept when it was closed. A what-if is drawn afresh, is labelled in
 * every file, and is refused for a folder that holds real reports. Each file appears whole, and
 * none appears unless all could be drawn. Files that an earlier call wrote for the same parts, and
 * this one does not, are removed. Returns the sorted paths, relative to the folder. */
GPtrArray *publish(Books *books, const ReportRequest *request, GError **error);
