/* terms.h - the price, funds and subsidies of some use on a day, and the money that they make of
 * its billing hours. */
#pragma once

#include "fairbill/books/keys.h"
#include "fairbill/finance/price.h"
#include "fairbill/store/bill_line.h"

typedef struct {
    const char *fund;   /* interned; "" where the lab has none */
    int64_t millionths; /* of the charge */
    int64_t subsidy;    /* millionths of what this fund would pay */
    const char *subsidy_name, *payer;
} FundPart;

/* On any day. */
static inline bool lab_has_funds(const FinanceSettings *finance, const Lab *lab)
{
    return *lab->fund || g_hash_table_contains(finance->funding, lab->account);
}

/* Of FundPart, with no subsidies: those of funds.csv, and for the rest the lab's own. The parts
 * add up to the whole. */
GArray *lab_funds_on(const FinanceSettings *finance, const Lab *lab, Day day);
/* Of Due, one for each fund. They add up exactly. */
GArray *due_split(const Due *due, const GArray *funds);

typedef struct {
    ListPrice price;
    GArray *funds; /* of FundPart */
    char *text;    /* equal for equal terms */
} Terms;

Terms terms_on(const Site *site, const UseKind *use, Day day);
void terms_clear(Terms *terms);
/* What terms depend on besides the day: the lab, and then the partition or QOS if some price or
 * subsidy names one. */
Grouping terms_keys(const FinanceSettings *finance);

/* Billing, split into what each deduction takes and, last, what is left to charge. */
enum { CHARGED = RUN_DEDUCTIONS, BILLING_PARTS };

/* Of Due, one for each fund. Rounds the list price and what is left after each deduction to the
 * currency's smallest unit, shares that out among the funds, and then takes each one's subsidy. */
GArray *terms_charge(const Terms *terms, const Amount parts[BILLING_PARTS], int decimals,
                     GError **error);

/* So much of `whole` as lies between two marks on a scale from 0 to `total`. Parts that follow each
 * other add up to the whole exactly. */
Money money_between(Money whole, Amount from, Amount to, Amount total);
