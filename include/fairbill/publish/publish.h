/* publish.h - a period's reports as a folder of files. */
#pragma once

#include "fairbill/books/books.h"

typedef enum {
    PART_LABS = 1 << 0,       /* labs/LAB.pdf and labs/LAB.csv */
    PART_OVERVIEW = 1 << 1,   /* overview.pdf */
    PART_COMPARISON = 1 << 2, /* comparison.pdf, where the site has two policies to compare */
    PART_FINANCE = 1 << 3,    /* finance.pdf, finance.xlsx and journal.csv, as the site has data */
    /* What mail says, for each lab: summaries/LAB.png, its daily chart, and summaries/LAB.ini, a
     * GKeyFile whose [summary] has the lab's fields for the template of its mail. */
    PART_SUMMARIES = 1 << 4,
    LAB_PARTS = PART_LABS | PART_SUMMARIES,
    PART_REPORTS = PART_LABS | PART_OVERVIEW | PART_COMPARISON | PART_FINANCE,
} Part;

typedef struct {
    Period period;
    const char *policy; /* NULL for the site's, or that of a closed month */
    unsigned parts;
    const char *folder;
    const char *lab; /* an account, to draw no other lab; or NULL */
    /* A part that the site cannot have is an error. Otherwise it is left out, as is a comparison
     * that cannot be priced: `on_left_out`, if given, is then told why. */
    bool insist;
    void (*on_left_out)(const char *why);
} Edition;

/* LAB is text_file_name() of the account. A closed month gives the files kept when it was closed;
 * with another policy it gives a labelled what-if. Each file appears whole, and none appears
 * unless all figures could be worked out and all files drawn. Files that an earlier call wrote for
 * the same parts, and this one does not, are removed. Returns the files, relative to the folder, in
 * order. */
GPtrArray *publish(Books *books, const Edition *edition, GError **error);
