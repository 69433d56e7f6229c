/* award_balance.h - spending one lab's use from its awards, day by day. */
#pragma once

#include "fairbill/books/coverage.h"
#include "fairbill/finance/bill.h"
#include "finance/budgets/prepaid.h"

/* The balance that a period would show, with nothing spent yet, or NULL. `first_needed` is widened
 * back to the first day whose use can bear on it. */
AwardBalance *award_balance_new(const GArray *awards, AwardUnit unit, Period period,
                                Day *first_needed);
void award_balance_free(AwardBalance *balance);

/* What was charged in the days that the balances need. */
typedef struct {
    Period days;
    const GPtrArray *months;  /* of MonthUse, in order */
    const Bill *entries;      /* charges and credits, but no refunds */
    const Coverage *coverage; /* of those days, and of all the awards' days before them */
    Period paced; /* from the first to the last of the recorded days that set the pace */
    int decimals;
    bool by_day;
} PastUse;

/* `awards` are all of the lab's. */
void award_balance_spend(AwardBalance *balance, const Lab *lab, const GArray *awards,
                         const PastUse *past);
