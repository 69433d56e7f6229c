/* charge_rows.h - money in the rows of a group-by. */
#pragma once

#include "fairbill/finance/charges.h"

/* A row's sums: each deduction, and then these. */
enum { SUM_NET = DEDUCTIONS, SUM_BILLING, CHARGE_SUMS };

void charge_sums_add(TotalsRow *row, const Due *due);

/* Puts such rows before those that it has. */
void charges_take_usage(Charges *charges, Totals *usage);
