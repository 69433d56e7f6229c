/* receipt.c - one lab's bill as it reads it: from list price, through each deduction, to funds. */
#include "report/statement/parts.h"
#include "report/tables/finance/money.h"

/* Page one names this many adjustments and entries, subsidies, and funds. Past that they are joined
 * there, and listed later. The CSV file has every line. */
enum { MOST_NAMED_LINES = 3, MOST_NAMED_SUBSIDIES = 2, MOST_NAMED_FUNDS = 3 };
enum {
    MOST_LISTED_ITEMS = 12,
    MOST_ITEMS_OF_YEAR = 28,
    MOST_LISTED_FUNDS = 8,
    MOST_ITEM_CHARACTERS = 68
};

/* Lines that differ only in their funds and subsidies, or one deduction, or one fund. */
typedef struct {
    char *text;
    const BillLine *line; /* the first; NULL for a deduction or a fund */
    Amount billing;
    Money amount;
} Item;

static void item_clear(void *item)
{
    g_free(((Item *)item)->text);
}

static GArray *items_new(void)
{
    GArray *items = g_array_new(false, false, sizeof(Item));
    g_array_set_clear_func(items, item_clear);
    return items;
}

static Item *item_at(const GArray *items, size_t index)
{
    return &g_array_index(items, Item, index);
}

/* Adds to the item with this text, which is made if need be. */
static void add_named(GArray *items, const char *text, Money amount)
{
    for (unsigned i = 0; i < items->len; i++)
        if (!item_at(items, i)->line && g_str_equal(item_at(items, i)->text, text)) {
            item_at(items, i)->amount += amount;
            return;
        }
    if (amount != 0)
        g_array_append_vals(items, &(Item){.text = g_strdup(text), .amount = amount}, 1);
}

/* Usage comes first in a bill. */
static LabBill usage_lines(const Statement *statement)
{
    LabBill all = statement_due(statement), usage = {.lines = all.lines};
    for (; usage.count < all.count && all.lines[usage.count].kind == LINE_USAGE; usage.count++)
        due_add(&usage.sum, &all.lines[usage.count].due);
    return usage;
}

static LabBill other_lines(const Statement *statement)
{
    LabBill all = statement_due(statement);
    size_t usage = usage_lines(statement).count;
    return (LabBill){.lines = usage ? all.lines + usage : all.lines, .count = all.count - usage};
}

Due statement_usage_due(const Statement *statement)
{
    return usage_lines(statement).sum;
}

bool statement_has_one_price(const Statement *statement)
{
    LabBill usage = usage_lines(statement);
    for (size_t i = 0; i < usage.count; i++)
        if (usage.lines[i].price != usage.lines[0].price || usage.lines[i].price == NO_PRICE)
            return false;
    return usage.count > 0;
}

double statement_list_price(const Statement *statement, const char *partition)
{
    LabBill usage = usage_lines(statement);
    if (statement_has_one_price(statement))
        return (double)usage.lines[0].price * pow(10, statement->bill->decimals) / MILLION;
    const GPtrArray *partitions = statement->lab->partitions;
    for (unsigned i = 0; partition && i < partitions->len; i++) {
        const PartitionUse *use = partitions->pdata[i];
        if (g_str_equal(use->name, partition) && use->usage.billing > 0)
            return (double)usage_cost_of(statement->costs, statement_account(statement),
                                         KEY_PARTITION, partition)
                       .list /
                   amount_hours(use->usage.billing);
    }
    return usage.sum.billing > 0 ? (double)usage.sum.list / amount_hours(usage.sum.billing) : 0;
}

static bool same_item(const BillLine *a, const BillLine *b)
{
    return a->kind == b->kind && period_equals(a->days, b->days) && a->price == b->price &&
           g_str_equal(a->price_name, b->price_name) &&
           g_str_equal(a->entry.reason, b->entry.reason) && g_str_equal(a->entry.job, b->entry.job);
}

static char *cut_short(char *text)
{
    if (g_utf8_strlen(text, -1) <= MOST_ITEM_CHARACTERS)
        return text;
    g_autofree char *whole = text;
    *g_utf8_offset_to_pointer(whole, MOST_ITEM_CHARACTERS - 1) = '\0';
    return g_strconcat(whole, "…", NULL);
}

/* Usage is shown at list price, and all else at its net. */
static void add_lines(GArray *items, LabBill lines)
{
    for (size_t i = 0; i < lines.count; i++) {
        const BillLine *line = &lines.lines[i];
        if (i == 0 || !same_item(line - 1, line))
            g_array_append_vals(items, &(Item){cut_short(line_words(line, line->days)), line, 0, 0},
                                1);
        Item *item = item_at(items, items->len - 1);
        item->billing += due_as_printed(&line->due, true).billing;
        item->amount += line->kind == LINE_USAGE ? line->due.list : line->due.net;
    }
}

static void add_subsidies(GArray *items, LabBill usage, unsigned most_named)
{
    unsigned first = items->len;
    for (size_t i = 0; i < usage.count; i++) {
        const char *name = usage.lines[i].subsidy;
        add_named(items, words_of("Subsidy%s%s", *name ? ": " : "", name).text,
                  -usage.lines[i].due.less[LESS_SUBSIDY]);
    }
    if (items->len - first <= most_named)
        return;
    g_array_set_size(items, first);
    add_named(items, "Subsidies", -usage.sum.less[LESS_SUBSIDY]);
}

static void add_deduction_items(GArray *items, LabBill usage, unsigned most_subsidies)
{
    for (Deduction step = 0; step < DEDUCTIONS; step++) {
        if (step == LESS_SUBSIDY)
            add_subsidies(items, usage, most_subsidies);
        else
            add_named(items, deduction_title(step), -usage.sum.less[step]);
    }
}

static GArray *every_item(const Statement *statement)
{
    GArray *items = items_new();
    add_lines(items, usage_lines(statement));
    add_deduction_items(items, usage_lines(statement), G_MAXUINT);
    add_lines(items, other_lines(statement));
    return items;
}

/* "3,088,895 billing hours at USD 0.002" */
static Words usage_words(const Statement *statement, LabBill usage)
{
    Words hours = words_billing_hours(usage.sum.billing);
    if (!statement_has_one_price(statement))
        return words_of("%s at list prices", hours.text);
    double price = (double)usage.lines[0].price / MILLION;
    return words_of(
        "%s at %s %s", hours.text, statement->bill->currency,
        number_grouped(price, MAX(words_decimals(price), statement->bill->decimals)).text);
}

static GArray *brief_items(const Statement *statement)
{
    LabBill usage = usage_lines(statement), others = other_lines(statement);
    GArray *items = items_new();
    if (usage.count > 0)
        g_array_append_vals(
            items,
            &(Item){g_strdup(usage_words(statement, usage).text), usage.lines, 0, usage.sum.list},
            1);
    add_deduction_items(items, usage, MOST_NAMED_SUBSIDIES);
    unsigned first = items->len;
    add_lines(items, others);
    if (items->len - first <= MOST_NAMED_LINES)
        return items;
    g_array_set_size(items, first);
    for (const BillLine *line = others.lines; line < others.lines + others.count; line++)
        add_named(items,
                  line->kind != LINE_ENTRY ? "Adjustments for closed months"
                  : line->due.net > 0      ? "Other charges"
                                           : "Other credits and refunds",
                  line->due.net);
    return items;
}

static bool is_only_usage(const GArray *items)
{
    return items->len == 1 && item_at(items, 0)->line &&
           item_at(items, 0)->line->kind == LINE_USAGE;
}

Table *receipt_table(const Statement *statement)
{
    g_autoptr(GArray) items = statement_has_charge(statement) ? brief_items(statement) : NULL;
    if (!items || items->len == 0 || is_only_usage(items))
        return NULL;
    const Bill *bill = statement->bill;
    const Column columns[] = {{.title = "From list price to net"},
                              {NULL, bill->currency, COLUMN_MONEY, bill->decimals, .summed = true}};
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (unsigned i = 0; i < items->len; i++) {
        table_add_text(table, item_at(items, i)->text);
        table_add_money(table, item_at(items, i)->amount);
    }
    table_add_total(table, "Net");
    return table;
}

void receipt_write(const Statement *statement, GString *text)
{
    g_autoptr(GArray) items = statement_has_charge(statement) ? brief_items(statement) : NULL;
    if (items && is_only_usage(items)) {
        say(text, "That is %s.", item_at(items, 0)->text);
        return;
    }
    for (unsigned i = 0; items && i < items->len; i++)
        g_string_append_printf(text, "%s%s: %s", text->len ? "\n" : "", item_at(items, i)->text,
                               statement_money(statement, item_at(items, i)->amount).text);
}

static int dearer_first(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    return a->amount != b->amount ? (a->amount < b->amount ? 1 : -1) : strcmp(a->text, b->text);
}

static GArray *fund_items(const Statement *statement)
{
    LabBill due = statement_due(statement);
    GArray *funds = items_new();
    for (size_t i = 0; i < due.count; i++)
        add_named(funds, due.lines[i].fund, due.lines[i].due.net);
    g_array_sort(funds, dearer_first);
    return funds;
}

/* "USD 6.00 to NSF and USD 4.00 to F-1" */
static char *fund_list(const Statement *statement, const GArray *funds)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < funds->len; i++) {
        const Item *fund = item_at(funds, i);
        g_ptr_array_add(parts,
                        g_strdup_printf("%s to %s", statement_money(statement, fund->amount).text,
                                        *fund->text ? fund->text : "no named fund"));
    }
    return words_list((const char *const *)parts->pdata, parts->len, parts->len);
}

void receipt_write_funds(const Statement *statement, GString *text)
{
    g_autoptr(GArray) funds = fund_items(statement);
    if (funds->len == 1 && *item_at(funds, 0)->text)
        say(text, "It goes to fund %s.", item_at(funds, 0)->text);
    if (funds->len > MOST_NAMED_FUNDS)
        say(text, "It is split between %u funds.", funds->len);
    if (funds->len < 2 || funds->len > MOST_NAMED_FUNDS)
        return;
    g_autofree char *list = fund_list(statement, funds);
    say(text, "It is split between funds: %s.", list);
}

char *receipt_net_by_fund(const Statement *statement)
{
    g_autoptr(GArray) funds = fund_items(statement);
    Words net = statement_money(statement, statement_due(statement).sum.net);
    if (funds->len == 0 || (funds->len == 1 && !*item_at(funds, 0)->text))
        return g_strdup(net.text);
    g_autofree char *list = fund_list(statement, funds);
    return funds->len == 1 ? g_steal_pointer(&list) : g_strdup_printf("%s (%s)", net.text, list);
}

/* Those past `most` become one. */
static void join_the_rest(GArray *items, unsigned most, const char *what)
{
    if (items->len <= most)
        return;
    Item rest = {.text =
                     g_strdup_printf("%u more %s, in the CSV file", items->len - most + 1, what)};
    for (unsigned i = most - 1; i < items->len; i++) {
        rest.billing += item_at(items, i)->billing;
        rest.amount += item_at(items, i)->amount;
    }
    g_array_set_size(items, most - 1);
    g_array_append_val(items, rest);
}

static Table *item_table(const Statement *statement, const GArray *items)
{
    const Bill *bill = statement->bill;
    LabBill due = statement_due(statement);
    Table *table = table_new(&(Column){.title = "Item", .implied = true}, 1);
    add_billing_column(table);
    if (bill->currency) {
        add_price_column(table, bill, due.lines, due.count);
        add_money_column(table, bill, "amount", "Amount");
    }
    for (const Item *item = item_at(items, 0); item < item_at(items, items->len); item++) {
        table_add_text(table, item->text);
        if (item->billing != 0)
            table_add_time(table, item->billing);
        else
            table_add_blank(table);
        if (bill->currency) {
            add_price(table, item->line ? item->line->price : NO_PRICE);
            table_add_money(table, item->amount);
        }
    }
    if (items->len > 1)
        table_add_total(table, "Total");
    return table;
}

static void add_funds(const Statement *statement, Document *document)
{
    g_autoptr(GArray) funds = fund_items(statement);
    if (funds->len <= MOST_NAMED_FUNDS)
        return;
    join_the_rest(funds, MOST_LISTED_FUNDS, "funds");
    Table *table = table_new(&(Column){.title = "Fund", .implied = true}, 1);
    add_money_column(table, statement->bill, "net", "Net");
    for (const Item *fund = item_at(funds, 0); fund < item_at(funds, funds->len); fund++) {
        table_add_text(table, *fund->text ? fund->text : "(none)");
        table_add_money(table, fund->amount);
    }
    table_add_total(table, "Total");
    document_add_table(document, "Charges by fund", table);
}

bool receipt_joins_lines(const Statement *statement)
{
    g_autoptr(GArray) items = every_item(statement);
    g_autoptr(GArray) brief = statement->bill->currency ? brief_items(statement) : items_new();
    return items->len > brief->len;
}

void receipt_add_details(const Statement *statement, Document *document)
{
    if (receipt_joins_lines(statement)) {
        g_autoptr(GArray) items = every_item(statement);
        join_the_rest(items,
                      statement_is_for_year(statement) ? MOST_ITEMS_OF_YEAR : MOST_LISTED_ITEMS,
                      "items");
        document_add_table(document,
                           statement->bill->currency ? "The bill, line by line" : "Adjustments",
                           item_table(statement, items));
    }
    add_funds(statement, document);
}
