/* finance.h - what a site says about money: prices, subsidies, what is waived, and funds. */
#pragma once

#include "fairbill/base/amount.h"
#include "fairbill/base/calendar.h"

/* The usage that a price or a subsidy is for. Each field that is not NULL must match. */
typedef struct {
    const char *lab, *department, *lab_class, *fund, *partition, *qos;
} Scope;

typedef struct {
    Day from;
    int64_t millionths; /* of the currency, for a billing hour */
} Price;

/* A [price NAME] section. */
typedef struct {
    Scope scope; /* never has a fund */
    const char *name;
    GArray *prices; /* of Price, by date */
} SpecialPrice;

typedef struct {
    Scope scope;
    const char *name;
    Period period;
    int64_t millionths;  /* of what the lab would pay without it */
    const char *paid_by; /* a fund; "" where the centre goes without */
} Subsidy;

/* A row of funds.csv. */
typedef struct {
    const char *lab; /* as it is booked */
    const char *fund;
    int64_t millionths; /* of the lab's charges */
    Period period;
    int64_t line;
} Funding;

typedef struct {
    const char *currency; /* NULL where the site does not deal in money */
    int currency_decimals;
    GArray *prices;          /* of Price, by date */
    GArray *operating_costs; /* of Price, by date: each is for a year */
    GArray *special_prices;  /* of SpecialPrice */
    GArray *subsidies;       /* of Subsidy */
    GHashTable *funding;     /* account -> GArray of Funding, as listed */
    bool charge_suspended, charge_node_failures, charge_own_nodes, qos_factors;
    /* For the journal. In the first, {fund} stands for the fund that is charged. */
    const char *debit_account, *credit_account;
    bool close_by_hand; /* else `run --send` closes the month */
    int fiscal_month;   /* the first of the fiscal year; 0 where the site has none */
    int service_months; /* of a purchase with no last day; 0 for no end */
} FinanceSettings;
