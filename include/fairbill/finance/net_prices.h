/* net_prices.h - what a billing hour of each run really cost its lab. */
#pragma once

#include "fairbill/finance/finance.h"

typedef struct NetPrices NetPrices;

/* For the measured runs of a period, charged as months_bill would. The months outlive it. */
NetPrices *net_prices_new(Months *months, Period period, GError **error);
void net_prices_free(NetPrices *prices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NetPrices, net_prices_free)

HourPrices net_prices_of_runs(NetPrices *prices);
