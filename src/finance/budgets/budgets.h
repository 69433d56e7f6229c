/* budgets.h - putting the labs' budget figures together. */
#pragma once

#include "fairbill/finance/budget.h"

/* The lab's figures, which are appended if they are new. Call budgets_sort afterwards. */
LabBudget *budgets_lab(Budgets *budgets, const Lab *lab);
void budgets_sort(Budgets *budgets);
