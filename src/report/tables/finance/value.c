/* value.c - the contributors' figures as tables, by lab or by purchase. */
#include "fairbill/report/value_tables.h"

#include "fairbill/base/words.h"

#include <math.h>

enum { RATE_DECIMALS = 5 };

typedef struct {
    const ContributionValue *value;
    const LabWorth *lab;
    const Purchase *purchase; /* NULL on a lab's row */
    const Worth *worth;
    Table *table;
} Row;

static void add_hours(Table *table, double hours)
{
    table_add_time(table, amount_of_hours(hours));
}

static void add_keys(const Row *row)
{
    table_add_text(row->table, row->lab->lab->account);
    if (!row->purchase)
        return;
    table_add_text(row->table, row->purchase->model->id);
    table_add_number(row->table, row->purchase->count);
    table_add_date(row->table, row->purchase->service.first);
}

static void add_last_day(const Row *row)
{
    if (row->purchase->service.last == DAY_LATEST)
        table_add_blank(row->table);
    else
        table_add_date(row->table, row->purchase->service.last);
}

static const Column lab_shares_columns[] = {
    {"cores", "Cores", COLUMN_NUMBER, 1, .summed = true},
    {"gpus", "GPUs", COLUMN_NUMBER, 1, .summed = true},
    {"purchased_share", "Purchased share", COLUMN_NUMBER, 1, .summed = true},
    {"base_share", "Base share", COLUMN_NUMBER, 1, .summed = true},
    {"share", "Share", COLUMN_NUMBER, 1, .summed = true},
    {"share_percent", "Of the cluster", COLUMN_PERCENT, 3, .summed = true},
    {0},
};

static void add_lab_shares(const Row *row)
{
    double base = row->lab->current ? row->value->base_share : 0;
    if (base == 0 && !row->lab->contributor)
        return;
    add_keys(row);
    table_add_number(row->table, row->worth->cores);
    table_add_number(row->table, row->worth->gpus);
    table_add_number(row->table, row->worth->purchased_share);
    table_add_number(row->table, base);
    table_add_number(row->table, base + row->worth->purchased_share);
    table_add_number(row->table, 100 * row->lab->fraction);
}

static const Column ledger_columns[] = {
    {"until", "Until", .type = COLUMN_DATE},
    {"cost", "Cost", COLUMN_MONEY, .summed = true},
    {"nodes", "Nodes", COLUMN_TEXT, .muted = true},
    {"purchased_share", "Purchased share", COLUMN_NUMBER, 1, .summed = true},
    {0},
};

static void add_ledger_row(const Row *row)
{
    add_keys(row);
    add_last_day(row);
    if (row->purchase->has_cost)
        table_add_money(row->table, row->purchase->cost);
    else
        table_add_blank(row->table);
    table_add_text(row->table, row->purchase->nodes);
    table_add_number(row->table, row->worth->purchased_share);
}

static const Column use_columns[] = {
    {"entitled", "Entitled", COLUMN_TIME, .summed = true},
    {"used", "Used", COLUMN_TIME, .summed = true},
    {"balance", "Taken", COLUMN_TIME, .sign = true},
    {"ratio", "Ratio", COLUMN_RATIO, .decimals = 2},
    {"to_date_entitled", "To date: entitled", COLUMN_TIME, .summed = true},
    {"to_date_used", "To date: used", COLUMN_TIME, .summed = true},
    {"to_date_ratio", "To date: ratio", COLUMN_RATIO, .decimals = 2},
    {0},
};

static void add_use(const Row *row)
{
    const ShareHours *now = &row->worth->in_period, *ever = &row->worth->to_date;
    if (ever->entitled == 0 && ever->used == 0)
        return;
    add_keys(row);
    add_hours(row->table, now->entitled);
    add_hours(row->table, now->used);
    add_hours(row->table, now->used - now->entitled);
    table_add_number(row->table, now->entitled > 0 ? now->used / now->entitled : NAN);
    if (!(row->value->parts & VALUE_TO_DATE))
        return;
    add_hours(row->table, ever->entitled);
    add_hours(row->table, ever->used);
    table_add_number(row->table, ever->entitled > 0 ? ever->used / ever->entitled : NAN);
}

static const Column cost_columns[] = {
    {"written_off", "Written off", COLUMN_MONEY, .summed = true},
    {"delivered", "Delivered", COLUMN_TIME, .summed = true},
    {"cost_per_hour", "Cost an hour", COLUMN_NUMBER, .decimals = RATE_DECIMALS},
    {"to_date_written_off", "To date: written off", COLUMN_MONEY, .summed = true},
    {"to_date_delivered", "To date: delivered", COLUMN_TIME, .summed = true},
    {"to_date_cost_per_hour", "To date: an hour", COLUMN_NUMBER, .decimals = RATE_DECIMALS},
    {0},
};

static void add_yield_cost(const Row *row, const ShareHours *yield)
{
    double cost = value_whole_units(row->value, yield->written_off);
    table_add_money(row->table, yield->written_off);
    add_hours(row->table, yield->delivered);
    table_add_number(row->table, yield->delivered > 0 ? cost / yield->delivered : NAN);
}

static void add_cost(const Row *row)
{
    if (row->worth->to_date.written_off == 0 && row->worth->to_date.delivered == 0)
        return;
    add_keys(row);
    add_yield_cost(row, &row->worth->in_period);
    if (row->value->parts & VALUE_TO_DATE)
        add_yield_cost(row, &row->worth->to_date);
}

static const Column weights_columns[] = {
    {"cost", "Cost", COLUMN_MONEY, .summed = true},
    {"old_share", "Old share", COLUMN_NUMBER, 1, .summed = true},
    {"new_share", "New share", COLUMN_NUMBER, 1, .summed = true},
    {"old_share_per_thousand", "Old, per 1,000", COLUMN_NUMBER, .decimals = 2},
    {"new_share_per_thousand", "New, per 1,000", COLUMN_NUMBER, .decimals = 2},
    {0},
};

static void add_weights(const Row *row)
{
    const Worth *worth = row->worth;
    if (worth->serving_cost == 0)
        return;
    add_keys(row);
    table_add_money(row->table, worth->serving_cost);
    table_add_number(row->table, worth->old_share);
    table_add_number(row->table, worth->new_share);
    table_add_number(row->table, value_per_thousand(row->value, worth, worth->old_share));
    table_add_number(row->table, value_per_thousand(row->value, worth, worth->new_share));
}

static const Column nodes_columns[] = {
    {"resource", "Of", .type = COLUMN_TEXT},
    {"bought", "Bought", .type = COLUMN_TIME},
    {"owner_percent", "Owner", COLUMN_PERCENT, .decimals = 1},
    {"others_percent", "Others", COLUMN_PERCENT, .decimals = 1},
    {"idle_percent", "Idle", COLUMN_PERCENT, .decimals = 1},
    {0},
};

static void add_node_use(const Row *row, const char *resource, const NodeUse *use)
{
    if (use->bought == 0)
        return;
    add_keys(row);
    table_add_text(row->table, resource);
    add_hours(row->table, use->bought);
    table_add_number(row->table, 100 * use->by_owner / use->bought);
    table_add_number(row->table, 100 * use->by_others / use->bought);
    table_add_number(row->table, 100 * node_use_idle(use) / use->bought);
}

static void add_nodes(const Row *row)
{
    add_node_use(row, "cores", &row->worth->cpu_nodes);
    add_node_use(row, "GPUs", &row->worth->gpu_nodes);
}

/* A lab's table leaves out the first. */
static const Column expiring_columns[] = {
    {"until", "Until", .type = COLUMN_DATE},
    {"expiring_share", "Share that goes", COLUMN_NUMBER, 1, .summed = true},
    {"of_lab_share_percent", "Of the lab's share", COLUMN_PERCENT, .decimals = 1},
    {0},
};

static void add_expiring(const Row *row)
{
    double expiring = row->worth->expiring_share;
    if (expiring == 0)
        return;
    add_keys(row);
    if (row->purchase)
        add_last_day(row);
    table_add_number(row->table, expiring);
    table_add_number(row->table,
                     100 * expiring / (row->value->base_share + row->lab->worth.final_share));
}

typedef struct {
    const Column *columns;
    void (*add_rows)(const Row *row); /* none where it has nothing to say */
} Layout;

static const struct {
    Layout by_lab, by_purchase;
    unsigned parts;
} views[VIEW_COUNT] = {
    [VIEW_SHARES] = {{lab_shares_columns, add_lab_shares}, {ledger_columns, add_ledger_row}, 0},
    [VIEW_USE] = {{use_columns, add_use}, {use_columns, add_use}, VALUE_YIELDS | VALUE_TO_DATE},
    [VIEW_COST] = {{cost_columns, add_cost},
                   {cost_columns, add_cost},
                   VALUE_YIELDS | VALUE_TO_DATE},
    [VIEW_WEIGHTS] = {{weights_columns, add_weights}, {weights_columns, add_weights}, 0},
    [VIEW_NODES] = {{nodes_columns, add_nodes}, {nodes_columns, add_nodes}, VALUE_NODES},
    [VIEW_EXPIRING] = {{expiring_columns + 1, add_expiring}, {expiring_columns, add_expiring}, 0},
};

unsigned value_view_parts(ValueView view)
{
    return views[view].parts;
}

static void add_key_columns(Table *table, const Ledger *ledger, bool by_purchase)
{
    table_add_column(table, (Column){"lab", "Lab", .type = COLUMN_TEXT});
    if (!by_purchase)
        return;
    bool whole = true;
    for (size_t i = 0; i < ledger->count; i++)
        whole &= ledger->purchases[i].count == floor(ledger->purchases[i].count);
    table_add_column(table, (Column){"model", "Model", .type = COLUMN_TEXT});
    table_add_column(table, (Column){"count", "Count", COLUMN_NUMBER, .decimals = whole ? 0 : 2});
    table_add_column(table, (Column){"from", "From", .type = COLUMN_DATE});
}

/* Returns whether any is summed. */
static bool add_columns(Table *table, const Column *columns, int decimals, const char *currency)
{
    bool summed = false;
    for (; columns->name; columns++) {
        Column column = *columns;
        g_autofree char *title = g_strconcat(column.title, currency ? ", " : NULL, currency, NULL);
        if (column.type == COLUMN_MONEY)
            column.decimals = decimals;
        if (column.type == COLUMN_MONEY || g_str_has_suffix(column.name, "cost_per_hour"))
            column.title = title;
        table_add_column(table, column);
        summed |= column.summed;
    }
    return summed;
}

static int by_lab(const void *left, const void *right)
{
    const PurchaseWorth *a = *(const PurchaseWorth *const *)left,
                        *b = *(const PurchaseWorth *const *)right;
    return strcmp(a->purchase->lab, b->purchase->lab);
}

static int by_last_day(const void *left, const void *right)
{
    const PurchaseWorth *a = *(const PurchaseWorth *const *)left,
                        *b = *(const PurchaseWorth *const *)right;
    return a->purchase->service.last - b->purchase->service.last;
}

static void add_purchases(Table *table, const ContributionValue *value, ValueView view)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (size_t i = 0; i < value->ledger->count; i++)
        g_ptr_array_add(items, &value->purchases[i]);
    g_ptr_array_sort(items, view == VIEW_EXPIRING ? by_last_day : by_lab);
    for (unsigned i = 0; i < items->len; i++) {
        const PurchaseWorth *item = items->pdata[i];
        views[view].by_purchase.add_rows(
            &(Row){value, item->owner, item->purchase, &item->worth, table});
    }
}

Table *value_table(const ContributionValue *value, ValueView view, ValueRows rows,
                   const char *currency)
{
    const Layout *layout = rows == ROWS_PURCHASE ? &views[view].by_purchase : &views[view].by_lab;
    Column columns[G_N_ELEMENTS(use_columns)] = {0}; /* the longest list */
    for (size_t i = 0; layout->columns[i].name; i++)
        if (value->parts & VALUE_TO_DATE || !g_str_has_prefix(layout->columns[i].name, "to_date"))
            columns[i] = layout->columns[i];
    Table *table = table_new(NULL, 0);
    add_key_columns(table, value->ledger, rows == ROWS_PURCHASE);
    bool summed = add_columns(table, columns, value->ledger->cost_decimals, currency);
    if (rows == ROWS_PURCHASE)
        add_purchases(table, value, view);
    else
        for (const LabWorth *lab = value->labs; lab < value->labs + value->lab_count; lab++)
            layout->add_rows(&(Row){value, lab, NULL, &lab->worth, table});
    if (summed && table_row_count(table) > 1)
        table_add_total(table, "Total");
    return table;
}

Table *ledger_table(const Ledger *ledger, const char *currency)
{
    Table *table = table_new(NULL, 0);
    add_key_columns(table, ledger, true);
    add_columns(table, ledger_columns, ledger->cost_decimals, currency);
    for (size_t i = 0; i < ledger->count; i++) {
        const Purchase *purchase = &ledger->purchases[i];
        LabWorth owner = {.lab = &(Lab){.account = purchase->lab}, .worth.purchased_share = NAN};
        add_ledger_row(&(Row){NULL, &owner, purchase, &owner.worth, table});
    }
    return table;
}
