/* parts.h - the parts that a period's figures are worked out in.
 *
 * Each part that needs the rollup is made first, then shown its days in one shared pass, and then
 * finished. */
#pragma once

#include "books/waste/tally.h"
#include "fairbill/books/group_by.h"

/* Whether a lab is to have a statement. */
static inline bool query_wants(const FiguresQuery *query, const Site *site, const char *account)
{
    return query->statements &&
           (!query->lab || site_lab(site, query->lab) == site_lab(site, account));
}

/* rates.c: the rate card of each VenuePricing of one pricer. Like weights share a card. */
RateCards *rate_cards_new(void);
void rate_cards_free(RateCards *cards);
const RateCard *rate_card_of(RateCards *cards, const VenuePricing *pricing);
/* Its own weights, which an averaged card lacks. Call rate_card_of first. */
typedef struct {
    double core, gib;
} SizeWeights;
const SizeWeights *rate_weights_of(const RateCards *cards, const VenuePricing *pricing);
unsigned rate_cards_count(const RateCards *cards);

/* breakdown.c: each lab's usage by day, member, partition and rate. */
typedef struct Breakdown Breakdown;
Breakdown *breakdown_new(Books *books, const FiguresQuery *query, Figures *figures);
void breakdown_free(Breakdown *breakdown);
void breakdown_add(Breakdown *breakdown, const PricedUse *priced);
/* Each is made on first use. A lab is found by any account that it has had. */
LabFigures *figures_lab(Figures *figures, const char *account);
LabFigures *breakdown_lab(Breakdown *breakdown, const PricedUse *priced);
/* The cluster's, where `lab` is NULL. */
PartitionUse *breakdown_partition(Breakdown *breakdown, LabFigures *lab, const PricedUse *priced);
void lab_figures_free(void *data);
void partition_use_free(void *partition);
/* Fills in and sorts the lists of the figures and of their labs. Returns the totals BY_LAB. */
Totals *breakdown_finish(Breakdown *breakdown);

/* runs.c: what only single runs can tell. It reads them itself, after the pass. */
bool figures_read_runs(Figures *figures, Books *books, Breakdown *breakdown, WasteTally *waste,
                       GError **error);

/* change.c: splits the change since the period before. It adds a reader for that one. */
typedef struct ChangeSplit ChangeSplit;
ChangeSplit *change_split_new(Books *books, Figures *figures, Policy *policy, GArray *readers);
void change_split_free(ChangeSplit *split);
void change_split_add(ChangeSplit *split, const PricedUse *priced);
/* Needs the labs' standings. */
bool change_split_finish(ChangeSplit *split, GError **error);

/* trend.c: the twelve months that end with the period. It adds a reader for each other month. */
typedef struct TrendReading TrendReading;
TrendReading *trend_reading_new(Books *books, const FiguresQuery *query, GArray *readers);
void trend_reading_free(TrendReading *reading);
Trend *trend_reading_finish(TrendReading *reading, const Standings *standings,
                            const Coverage *coverage, GError **error);
