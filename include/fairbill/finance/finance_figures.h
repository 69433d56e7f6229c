/* finance_figures.h - all that the finance report tells, read from the books. */
#pragma once

#include "fairbill/books/coverage.h"
#include "fairbill/books/totals.h"
#include "fairbill/finance/bill.h"
#include "fairbill/finance/journal.h"
#include "fairbill/finance/payback.h"
#include "fairbill/finance/purchase_value.h"

/* A weight that some of the period's runs were charged at. */
typedef struct {
    const char *partition;
    TariffTerm term;
} UsedRate;

/* A dump that the figures came from. */
typedef struct {
    char *name, *digest;
    int64_t runs;
    Period covers;
} InputDump;

typedef struct {
    const Site *site;
    Period period;
    const Coverage *coverage;
    const Policy *policy;
    const Bill *bill;
    Journal *journal; /* NULL where the bill has no currency */
    /* The policy that the period was closed under, and when; NULL unless it is one closed month. */
    char *closed_under;
    Day closed_on;
    const Ledger *ledger;     /* NULL where the site has none */
    Payback *payback;         /* NULL too */
    ContributionValue *value; /* NULL too where the policy cannot weigh it */
    Totals *usage;            /* by lab; NULL where the bill has a currency */
    Recovery recovery;
    GArray *rates;  /* of UsedRate; one may be there several times */
    GArray *inputs; /* of InputDump */
} FinanceFigures;

void finance_figures_free(FinanceFigures *figures);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FinanceFigures, finance_figures_free)
