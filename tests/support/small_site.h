/* small_site.h - a site in UTC whose figures can be worked out in the head.
 *
 *   partition     a core  a GiB   a GPU                  nodes
 *   cpu           1       0.25                           c[1-4]: 10 cores and 100 GiB each
 *   cpu_requeue   0.5     0.125                          the same, at a flat rate
 *   gpu           0       0       A100 100, H200 300     a1 and h1: 10 cores and 2 GPUs each
 *
 * That is policy `plain`, the default. Under `dated`, every rate doubles from October 2026.
 * lab_a, lab_b and lab_idle hold 25%, 50% and 25% of the shares. */
#pragma once

#include "fairbill/books/books.h"
#include "support/support.h"

typedef struct {
    const char *job, *user, *partition;
    const char *start; /* "10-05", for midnight on that day of 2026 */
    double hours;
    const char *tres;
    const char *state; /* COMPLETED if NULL */
    const char *lab;   /* lab_a if NULL */
    int wait;          /* seconds */
} SmallRun;

/* The rest of a SmallRun may follow, by name. */
#define SMALL_RUN(id, who, where, when, how_long, ...)                                             \
    {                                                                                              \
        .job = id, .user = who, .partition = where, .start = when, .hours = how_long,              \
        .tres = __VA_ARGS__                                                                        \
    }

const char *small_site(bool with_shares);

/* Ingests runs, which end at one with no job, as a dump that covers the period. */
void small_site_ingest(const char *site, const SmallRun *runs, const char *covers);

/* Runs `report` with up to four more words, which may be NULL, and gives the folder. */
const char *small_site_report(const char *site, const char *period, const char *const words[4]);

/* A period's figures, in a pass of their own. */
Figures *figures_of(Books *books, const FiguresQuery *query, HourPrices prices);

/* A PDF's text as it was drawn, which keeps columns apart. White space is as below. */
const char *pdf_reading(const char *folder, const char *file);
/* A PDF's text line by line, with each stretch of white space as one space. */
const char *pdf_prose(const char *folder, const char *file);
