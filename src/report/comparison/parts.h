/* parts.h - the sections of the comparison report, and what they share. */
#pragma once

#include "fairbill/base/words.h"
#include "fairbill/report/comparison.h"
#include "report/draft.h"

/* labs.c: who gains and who loses. */
/* Where a side is a policy that the site neither bills by nor names for comparison, says that this
 * is an illustration, and returns true. */
bool comparison_write_illustration(const Comparison *comparison, Draft *draft);
void comparison_add_summary(const Comparison *comparison, Document *document);
void comparison_add_crossings(const Comparison *comparison, Document *document);
void comparison_add_lab_kinds(const Comparison *comparison, Document *document);
void comparison_add_labs(const Comparison *comparison, Document *document);

/* charts.c */
void comparison_add_charts(const Comparison *comparison, Document *document);

/* prices.c: what each thing costs. */
void comparison_add_weights(const Comparison *comparison, Document *document);
void comparison_add_partitions(const Comparison *comparison, Document *document);
void comparison_add_flat_rates(const Comparison *comparison, Document *document);

/* Of billing hours, in every table. */
static inline int comparison_decimals(const Comparison *comparison)
{
    return words_hours_decimals(MAX(comparison->all[OLD], comparison->all[NEW]));
}

static inline const LabShift *lab_at(const Comparison *comparison, unsigned index)
{
    return &g_array_index(comparison->labs, LabShift, index);
}

static inline bool lab_is_active(const LabShift *lab)
{
    return lab->shift.billing[OLD] > 0 || lab->shift.billing[NEW] > 0;
}

static inline Money paid_more(const Shift *shift)
{
    return shift->net[NEW] - shift->net[OLD];
}

static inline bool lab_crosses(const Comparison *comparison, const LabShift *lab)
{
    return comparison->has_shares &&
           shift_is_over(&lab->shift, OLD) != shift_is_over(&lab->shift, NEW);
}
