/* adjustments.h - what is still to be billed for the usage of closed months. */
#pragma once

#include "finance/bills/lines.h"
#include "finance/closing/months.h"

/* Adds what an open month carries: all that is outstanding for the closed months just before it,
 * and, if it was reopened, the reverse of what later months have billed for it. */
bool bill_add_adjustments(Bill *bill, Months *months, Period month, GError **error);
/* As finance.h describes, for that. */
void months_expect_adjustments(Months *months, Period month, GArray *readers);

/* Adds the lines that take a closed month's usage, as the store has it now, back to what the month
 * itself billed. */
bool bill_add_billed_later(Bill *bill, Months *months, const Closing *closing, GError **error);

/* The billing that has reached a closed month since it was closed, billed since or not. */
bool closing_late_billing(Months *months, const Closing *closing, Amount *late, GError **error);
