/* completeness.h - whether a period is fit to bill. */
#pragma once

#include "fairbill/books/coverage.h"
#include "fairbill/books/pricer.h"

/* Every day is covered, no day's dumps show signs of missing requeues, and the policy prices every
 * run. If not, fails with ERROR_INCOMPLETE and gives each reason and its remedy. */
bool books_check_complete(Books *books, Period period, Policy *policy, GError **error);

/* Its steps, for a caller with checks of its own. A fault is a char * from g_malloc. */
void faults_add_gaps(GPtrArray *faults, const Coverage *coverage);
/* `visit` is shown all that can be priced. */
bool faults_add_unpriced(GPtrArray *faults, Pricer *pricer, Period period, PricedDayVisit visit,
                         void *context, GError **error);
bool faults_check(const GPtrArray *faults, const char *verdict, GError **error);
