/* month_split.h - one month's lines of usage, shared out among users, days, runs or other keys. */
#pragma once

#include "finance/charging/usage_lines.h"
#include "finance/closing/months.h"

typedef struct MonthSplit MonthSplit;

typedef struct {
    Period days; /* of one month */
    /* Cents are settled in the order of these, so each value of the first is rounded only once for
     * each line. LINE_KEYS are not among them, since every part has those labels anyway. */
    Grouping keys;
    Filter filter;   /* on the lab, or on those keys */
    bool only_money; /* the caller needs no hours, so months with no price are left out */
} SplitQuery;

/* Before the sums are read. They outlive it. */
MonthSplit *month_split_begin(Months *months, UsageSums *sums, const SplitQuery *query,
                              GError **error);
void month_split_free(MonthSplit *split);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MonthSplit, month_split_free)

static inline GPtrArray *month_splits_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)month_split_free);
}

/* Adds a split for each month of `query.days`, which may be any period. It adds none where neither
 * the site nor any of those months has a currency. */
bool month_splits_begin(GPtrArray *splits, Months *months, SplitQuery query, GArray *readers,
                        GError **error);

/* The lines that are shared out, of all labs. They last as long as the split. */
const Bill *month_split_finish(MonthSplit *split, GError **error);

/* What one fund pays for some usage. Of each lab, the parts add up to its lines exactly. */
typedef struct {
    const char *labels[KEY_COUNT]; /* by key, interned: those of the query, and LINE_KEYS */
    const PricedUse *priced;       /* NULL except in a walk over runs */
    const Due *due;
} UsagePart;
typedef void (*PartVisit)(const UsagePart *part, void *context);

/* Once it is finished, call one of these, once. This one reads nothing. */
void month_split_each_part(MonthSplit *split, PartVisit visit, void *context);
/* The caller takes this walk over the runs that were summed. It gives a part for each run's day. */
ChargedWalk month_split_walk(MonthSplit *split, PartVisit visit, void *context);
