/* spending.h - each month's use by lab and day, with all that prepaid awards pay for.
 *
 * A closed month's unbilled use is its use now, priced by the settings that it was closed with,
 * less what closings have billed for it. The next open month bills that difference. */
#pragma once

#include "finance/budgets/prepaid.h"
#include "finance/closing/months.h"

/* Each of these does its work once, and the months own what it returns. */

/* As awards_read. */
GHashTable *months_awards(Months *months, GError **error);

/* A month as it was billed up to and including the month of `until`. */
const MonthUse *months_use(Months *months, Period month, Day until, GError **error);

/* The month as it is now, for its lines. `use` is NULL where nothing in it can be prepaid. */
bool months_prepaid(Months *months, Period month, const MonthUse **use, GError **error);
/* Whether a closed month's draws on prepaid awards are no longer those that were billed. */
bool months_prepaid_changed(Months *months, Period month, bool *changed, GError **error);

/* A new set of the Labs that may have drawn on a prepaid award in a month. It reads no usage. */
GHashTable *months_prepaid_labs(Months *months, Period month, GError **error);

/* As finance.h describes: for months_use of some days' months, and for months_prepaid. */
void months_expect_use(Months *months, Period days, GArray *readers);
void months_expect_prepaid(Months *months, Period month, GArray *readers);

/* Keeps what a new closing bills: its own month, and the rest of the closed ones just before. */
bool closing_keep_use(Months *months, const Closing *closing, GError **error);
