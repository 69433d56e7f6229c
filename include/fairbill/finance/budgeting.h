/* budgeting.h - the budget figures that can be asked of the books. */
#pragma once

#include "fairbill/finance/bill.h"
#include "fairbill/finance/budget.h"
#include "fairbill/finance/finance.h"

/* For all of these, the months are made with no policy. */

/* As finance.h describes, for each of the two below. */
void months_expect_budgets(Months *months, const Coverage *coverage, GArray *readers);
void months_expect_year(Months *months, const Coverage *known, GArray *readers);

/* Each lab's awards as they stood at the end of the coverage's period, under the policies that are
 * charged. With `by_day`, each balance has its series. */
Budgets *months_budgets(Months *months, const Coverage *coverage, bool by_day, GError **error);

/* Adds the year to date, given the period's own coverage, bill and standings. */
bool budgets_add_year(Budgets *budgets, Months *months, const Coverage *known, const Bill *bill,
                      const Standings *standings, GError **error);
