/* purchase_value.h - the value of contributions, from usage that the caller has summed already. */
#pragma once

#include "fairbill/finance/finance.h"

#define BY_LAB_AND_MONTH ((Grouping){{KEY_LAB, KEY_MONTH}, 2})

/* As books_value. `by_month` is the coverage's period under the policy, grouped so. */
ContributionValue *value_of_usage(Books *books, const Coverage *coverage, Policy *policy,
                                  unsigned parts, const Totals *by_month, GError **error);
