/* usage_costs.c - a bill's usage summed by member, partition and hardware, for statements. */
#include "fairbill/finance/finance.h"
#include "finance/bills/month_split.h"

static const Grouping FINEST = {{KEY_USER, KEY_PARTITION, KEY_HARDWARE}, 3};

/* Both texts are interned. */
typedef struct {
    const char *account, *label;
    GroupKey key;
    UsageCost cost;
} CostRow;

struct UsageCosts {
    GPtrArray *splits; /* of MonthSplit, until they are finished */
    GHashTable *rows;
};

static unsigned row_hash(const void *data)
{
    const CostRow *row = data;
    return 31 * g_direct_hash(row->account) + g_direct_hash(row->label) + row->key;
}

static gboolean row_equal(const void *left, const void *right)
{
    const CostRow *a = left, *b = right;
    return a->account == b->account && a->label == b->label && a->key == b->key;
}

static void add_part(const UsagePart *part, void *rows)
{
    for (size_t i = 0; i < FINEST.count; i++) {
        CostRow key = {part->labels[KEY_LAB], part->labels[FINEST.keys[i]], FINEST.keys[i], {0, 0}};
        CostRow *row = g_hash_table_lookup(rows, &key);
        if (!row)
            g_hash_table_add(rows, row = g_memdup2(&key, sizeof key));
        row->cost.list += part->due->list;
        row->cost.net += part->due->net;
    }
}

UsageCosts *usage_costs_begin(Months *months, Period period, const char *lab, GArray *readers,
                              GError **error)
{
    g_autoptr(UsageCosts) costs = g_new(UsageCosts, 1);
    *costs =
        (UsageCosts){month_splits_new(), g_hash_table_new_full(row_hash, row_equal, g_free, NULL)};
    SplitQuery query = {period, FINEST, .filter.only[KEY_LAB] = lab};
    return month_splits_begin(costs->splits, months, query, readers, error)
               ? g_steal_pointer(&costs)
               : NULL;
}

bool usage_costs_finish(UsageCosts *costs, GError **error)
{
    while (costs->splits->len > 0) {
        g_autoptr(MonthSplit) split = g_ptr_array_steal_index(costs->splits, 0);
        if (!month_split_finish(split, error))
            return false;
        month_split_each_part(split, add_part, costs->rows);
    }
    return true;
}

void usage_costs_free(UsageCosts *costs)
{
    g_ptr_array_unref(costs->splits);
    g_hash_table_unref(costs->rows);
    g_free(costs);
}

UsageCost usage_cost_of(const UsageCosts *costs, const char *account, GroupKey key,
                        const char *label)
{
    CostRow wanted = {g_intern_string(account), g_intern_string(label), key, {0, 0}};
    const CostRow *row = costs ? g_hash_table_lookup(costs->rows, &wanted) : NULL;
    return row ? row->cost : wanted.cost;
}
