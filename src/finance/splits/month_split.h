/* month_split.h - one month's lines of usage, shared out among users, days, runs or other keys. */
#pragma once

#include "finance/charging/usage_lines.h"
#include "finance/closing/months.h"

typedef struct MonthSplit MonthSplit;

typedef struct {
    Period days; /* of one month */
    /* Cents are settled in their order, so that the parts of any one value of the first key are
     * within a cent of true. Lines tell LINE_KEYS, so they are not among them. */
    Grouping keys;
    Filter filter; /* on the lab, or on those keys */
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

/* Adds a split for each month of `query.days`, which may be any period. Months that have no money
 * need none, so it adds nothing where all are such. */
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
