/* usage_lines.h - days of one month's usage as lines of a bill, and each piece's part of those. */
#pragma once

#include "finance/bills/lines.h"
#include "finance/budgets/month_use.h"
#include "finance/charging/usage_sums.h"

typedef struct UsageLines UsageLines;

/* Finishes the sums, which outlive it. `prepaid` has the month's draws on awards, or is NULL. */
UsageLines *usage_lines_new(UsageSums *sums, Period days, const MonthUse *prepaid, GError **error);
void usage_lines_free(UsageLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UsageLines, usage_lines_free)

const Bill *usage_lines_bill(const UsageLines *lines);
/* Adds those lines, for a caller that needs nothing more. */
bool bill_add_usage(Bill *bill, UsageSums *sums, Period days, const MonthUse *prepaid,
                    GError **error);
/* Adds the whole month's lines, with nothing prepaid, split by day. */
bool month_use_add_usage(MonthUse *use, UsageSums *sums, GError **error);

/* Of the billing that is charged: what prepaid awards pay for, and what they take in hours. Hours
 * that were prepaid need no subsidy, but money that was is only the lab's own part. */
enum { PAID = BILLING_PARTS, PAID_IN_HOURS, STRETCH_PARTS };

/* How much of a stretch comes before some piece of it. */
typedef struct {
    Amount before[STRETCH_PARTS];
    Amount same_day; /* the billing that is charged before it on its own day */
} StretchPlace;

/* A piece's part of each of its stretch's lines, as one Due for each fund, which last until the
 * next call. `place` moves on to the piece's end. Pieces that follow each other add up to the lines
 * exactly. `day` matters only to a lab that has drawn on a prepaid award. */
const Due *usage_lines_share(UsageLines *lines, const Stretch *stretch, Day day,
                             const Amount parts[BILLING_PARTS], StretchPlace *place);
