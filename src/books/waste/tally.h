/* tally.h - a period's waste, added up from the runs that the figures read anyway. */
#pragma once

#include "fairbill/books/group_by.h"

typedef struct WasteTally WasteTally;
WasteTally *waste_tally_new(Books *books, const FiguresQuery *query, HourPrices prices);
void waste_tally_free(WasteTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WasteTally, waste_tally_free)

/* Even with no figures, a run that Slurm stopped shows that its like cannot do with less. */
static inline bool waste_wants(const StoredRun *run)
{
    return run->use.measured || run->state == STATE_OUT_OF_MEMORY || run->state == STATE_TIMEOUT;
}

/* `priced` is of one run. */
void waste_tally_add(WasteTally *tally, const LabFigures *lab, const PricedUse *priced);

/* Sets `figures->waste` if any run was measured. Needs the labs' standings and the trend. */
bool waste_tally_finish(WasteTally *tally, Figures *figures, GError **error);
