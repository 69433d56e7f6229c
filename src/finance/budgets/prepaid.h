/* prepaid.h - drawing one lab's use from its prepaid awards.
 *
 * What a closing drew stays drawn, whatever becomes of budgets.csv. Only use that it did not bill
 * can draw more, and only use that has gone gives any back. */
#pragma once

#include "finance/budgets/month_use.h"

/* The balances of a lab's prepaid awards. Rows with the same unit and days are one award. */
typedef struct Prepaid Prepaid;

/* `awards` is of Award, in spending order, or NULL. */
Prepaid *prepaid_new(const GArray *awards);
void prepaid_free(Prepaid *prepaid);

/* The days of the award that one of a month's draws now counts against, though its row may have
 * been edited since; NO_DAYS where that is gone. */
Period prepaid_award_of(const Prepaid *prepaid, const LabMonth *lab, const Draw *draw);

/* Takes a month's draws off the balances. */
void prepaid_count(Prepaid *prepaid, const LabMonth *lab);

/* These change a month that has been counted. */

/* Gives back whatever a day has drawn beyond its use. */
void prepaid_give_back(Prepaid *prepaid, LabMonth *lab, Period month);
/* Whether the month drew on an award that is now overspent. That happens where one closing gave
 * some of the award back, a second spent that, and the first was then reopened. */
bool prepaid_spent_twice(const Prepaid *prepaid, const LabMonth *lab);
void prepaid_undo_twice_spent(Prepaid *prepaid, LabMonth *lab);
/* Pays from the awards for the use that is not in `billed`, which is the month as already billed,
 * or NULL. Credit that the month has given back goes to its days that were charged. */
void prepaid_draw(Prepaid *prepaid, LabMonth *lab, const LabMonth *billed, Period month);

/* Notes in an open month which awards the lab has. */
void prepaid_list(const Prepaid *prepaid, LabMonth *lab, Period month);
