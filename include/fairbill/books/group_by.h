/* group_by.h - the one group-by, under totals, standings, comparisons, bills and statements. */
#pragma once

#include "fairbill/books/pricer.h"

/* Like runs on one day or, where `run` is set, one run. A run is cut at midnights only for the keys
 * day and month, or on request; otherwise `use->day` is its first day inside the period. */
typedef struct {
    const DailyUse *use;
    const Charge *charge;
    const StoredRun *run;
    const char *label; /* for KEY_FUND or KEY_RATE; interned */
} PricedUse;

/* Totals in the making. All its charges must come from one Pricer. */
typedef struct GroupBy GroupBy;

/* Each row has `sums` quantities of the caller's own, which start at 0. */
GroupBy *group_by_new(Books *books, const Grouping *grouping, size_t sums);
void group_by_free(GroupBy *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GroupBy, group_by_free)

/* Adds the usage to its row, and returns that row for the caller to add its own sums. A job's row
 * lasts until the next call, and any other as long as the totals. */
TotalsRow *group_by_add(GroupBy *groups, const PricedUse *priced);
/* The same row, with nothing added. */
TotalsRow *group_by_row(GroupBy *groups, const PricedUse *priced);
/* The same for a caller that has each key's interned label. Only the key job needs the run. */
TotalsRow *group_by_labelled_row(GroupBy *groups, const char *const by_key[KEY_COUNT],
                                 const StoredRun *run);

/* Of TotalsRow, in the order that they were met, for a caller that needs no Totals. Not for jobs.
 */
const GPtrArray *group_by_rows(const GroupBy *groups);

/* Ends the group-by, which must still be freed. Only rows of jobs can fail, on a full disk. */
Totals *group_by_finish(GroupBy *groups, GError **error);

typedef struct {
    Period period;
    Policy *policy;
    Grouping grouping;
    Filter filter;
    size_t sums;
    bool by_run; /* read single runs, as the keys state and job do anyway; slower */
    bool by_day; /* cut those at midnights */
    /* Called in place of group_by_add with all that passes the filter. It may add it to any number
     * of rows, such as one for each fund. */
    void (*add)(GroupBy *groups, const PricedUse *priced, void *context);
    void *context;
} TotalsQuery;

/* Fails if anything in the period cannot be priced, whatever the filter. */
Totals *books_totals(Books *books, const TotalsQuery *query, GError **error);

/* The same in a shared pass, as pricer.h describes. */
typedef struct TotalsReading TotalsReading;
TotalsReading *totals_begin(Books *books, const TotalsQuery *query, GArray *readers);
Totals *totals_finish(TotalsReading *reading, GError **error);
void totals_reading_free(TotalsReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TotalsReading, totals_reading_free)

/* The same from single runs, with the sums of efficiency.h in each row. */
Totals *books_efficiency(Books *books, TotalsQuery query, GError **error);

/* Sets `warning` as Totals.unmatched would be, for a caller with no totals. It prices nothing. */
bool books_unmatched(Books *books, Period period, const Filter *filter, char **warning,
                     GError **error);

/* Whether a filter keeps a label of one key, for rows that come from elsewhere. A lab is also kept
 * under its former accounts. */
bool filter_keeps(const Filter *filter, const Site *site, GroupKey key, const char *label);
