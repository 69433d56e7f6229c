/* price.h - what a billing hour costs a lab on a day. */
#pragma once

#include "fairbill/site/site.h"

/* What chooses the [price] and [subsidy] sections of some usage. A partition or QOS of "" matches
 * no section that names one. */
typedef struct {
    const Lab *lab;
    const char *partition, *qos;
} UseKind;

bool scope_holds(const Scope *scope, const UseKind *use, const char *fund);

typedef struct {
    int64_t millionths; /* of the currency; NO_PRICE before the site's first */
    const char *name;   /* of its [price] section; "" for the site's own */
} ListPrice;

/* The site's own price. */
int64_t finance_price_on(const FinanceSettings *finance, Day day);
/* Of the [price] sections that apply, the one with the most conditions; of equals, the highest. */
ListPrice finance_list_price(const FinanceSettings *finance, const UseKind *use, Day day);
