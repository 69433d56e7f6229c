/* usage_costs.c - a bill's usage by member, partition and hardware, for statements.
 *
 * Each key has a split of its own, so that its cents are those of `charges --by` that key. */
#include "fairbill/finance/finance.h"
#include "finance/splits/month_split.h"

static const GroupKey KEYS[] = {KEY_USER, KEY_PARTITION, KEY_HARDWARE};

/* Both texts are interned. */
typedef struct {
    const char *account, *label;
    GroupKey key;
    UsageCost cost;
} CostRow;

struct UsageCosts {
    GPtrArray *splits[G_N_ELEMENTS(KEYS)]; /* of MonthSplit, until they are finished */
    GroupKey key;                          /* of the split that is being read */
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

static void add_part(const UsagePart *part, void *context)
{
    const UsageCosts *costs = context;
    CostRow key = {part->labels[KEY_LAB], part->labels[costs->key], costs->key, {0, 0}};
    CostRow *row = g_hash_table_lookup(costs->rows, &key);
    if (!row)
        g_hash_table_add(costs->rows, row = g_memdup2(&key, sizeof key));
    row->cost.list += part->due->list;
    row->cost.net += part->due->net;
}

UsageCosts *usage_costs_begin(Months *months, Period period, const char *lab, GArray *readers,
                              GError **error)
{
    g_autoptr(UsageCosts) costs = g_new0(UsageCosts, 1);
    costs->rows = g_hash_table_new_full(row_hash, row_equal, g_free, NULL);
    bool ok = true;
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        costs->splits[i] = month_splits_new();
        SplitQuery query = {
            period, {{KEYS[i]}, 1}, .filter.only[KEY_LAB] = lab, .only_money = true};
        if (ok && (KEYS[i] != KEY_HARDWARE || period_is_long(period)))
            ok = month_splits_begin(costs->splits[i], months, query, readers, error);
    }
    return ok ? g_steal_pointer(&costs) : NULL;
}

bool usage_costs_finish(UsageCosts *costs, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        for (costs->key = KEYS[i]; costs->splits[i]->len > 0;) {
            g_autoptr(MonthSplit) split = g_ptr_array_steal_index(costs->splits[i], 0);
            if (!month_split_finish(split, error))
                return false;
            month_split_each_part(split, add_part, costs);
        }
    return true;
}

void usage_costs_free(UsageCosts *costs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        g_ptr_array_unref(costs->splits[i]);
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
