/* usage_costs.h - what each lab's members, partitions and hardware came to. finance.h makes it. */
#pragma once

#include "fairbill/base/amount.h"
#include "fairbill/books/keys.h"

typedef struct {
    Money list, net;
} UsageCost;

typedef struct UsageCosts UsageCosts;

void usage_costs_free(UsageCosts *costs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UsageCosts, usage_costs_free)

/* The key is KEY_USER, KEY_PARTITION or, for a long period, KEY_HARDWARE. Each adds up to the lab's
 * usage lines. All is 0 where `costs` is NULL. */
UsageCost usage_cost_of(const UsageCosts *costs, const char *account, GroupKey key,
                        const char *label);
