/* bill.c - a whole bill as tables: grouped, line by line, and as a journal. */
#include "fairbill/base/words.h"
#include "report/tables/finance/money.h"

static bool is_only_by(const Charges *charges, GroupKey key)
{
    return charges->grouping.count == 1 && charges->grouping.keys[0] == key && !charges->usage;
}

/* The different values that a field has in some lines. */
static GPtrArray *values_in(const ChargeRow *row, size_t field)
{
    GPtrArray *values = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < row->line_count; i++) {
        char *value = G_STRUCT_MEMBER(char *, row->lines[i], field);
        if (*value && g_hash_table_add(seen, value))
            g_ptr_array_add(values, value);
    }
    return values;
}

static void add_values(Table *table, const ChargeRow *row, size_t field)
{
    g_autoptr(GPtrArray) values = values_in(row, field);
    g_ptr_array_add(values, NULL);
    g_autofree char *joined = g_strjoinv(", ", (char **)values->pdata);
    table_add_text(table, joined);
}

/* A lab with several funds counts once in the total. */
static int64_t labs_in(const Charges *charges, size_t at)
{
    ChargeRow row = charges_row(charges, at);
    if (at == charges->count)
        row = (ChargeRow){.lines = charges_row(charges, 0).lines,
                          .line_count = charges->bill->lines->len};
    g_autoptr(GPtrArray) accounts = values_in(&row, offsetof(BillLine, account));
    return accounts->len;
}

static bool counts_labs(const Charges *charges)
{
    return is_only_by(charges, KEY_FUND) || is_only_by(charges, KEY_DEPARTMENT);
}

static void add_keys(Table *table, const Charges *charges, size_t at, const ChargeRow *row,
                     Audience audience)
{
    for (size_t i = 0; i < charges->grouping.count; i++) {
        GroupKey key = charges->grouping.keys[i];
        const char *label = at < charges->count ? row->labels[i] : i == 0 ? "Total" : "";
        bool none = at < charges->count && !*label && (key == KEY_FUND || key == KEY_DEPARTMENT);
        table_add_text(table, none ? "(none)" : label);
    }
    if (counts_labs(charges))
        table_add_count(table, labs_in(charges, at));
    if (!is_only_by(charges, KEY_LAB))
        return;
    table_add_text(table, row->line_count ? row->lines[0]->name : "");
    if (audience == FOR_PROGRAMS)
        add_values(table, row, offsetof(BillLine, department));
    add_values(table, row, offsetof(BillLine, fund));
}

static void add_charge_row(Table *table, size_t at, const Charges *charges, Audience audience)
{
    ChargeRow row = charges_row(charges, at);
    add_keys(table, charges, at, &row, audience);
    table_add_time(table, row.due.billing);
    add_due(table, charges->bill, audience, &row.due);
    if (audience == FOR_PEOPLE)
        return;
    table_add_money(table, row.adjustments);
    add_deductions(table, &row.due);
}

static void add_row_for_people(Table *table, size_t at, const void *charges)
{
    add_charge_row(table, at, charges, FOR_PEOPLE);
}

static void add_row_for_programs(Table *table, size_t at, const void *charges)
{
    add_charge_row(table, at, charges, FOR_PROGRAMS);
}

Table *charges_table(const Charges *charges, Audience audience)
{
    const Bill *bill = charges->bill;
    Table *table = table_new(NULL, 0);
    for (size_t i = 0; i < charges->grouping.count; i++)
        add_text_column(table, key_name(charges->grouping.keys[i]),
                        key_title(charges->grouping.keys[i]), false);
    if (counts_labs(charges))
        table_add_column(table, (Column){"labs", "Labs", COLUMN_COUNT, .summed = true});
    if (is_only_by(charges, KEY_LAB)) {
        add_text_column(table, "name", "Name", true);
        if (audience == FOR_PROGRAMS)
            add_text_column(table, "department", "Department", true);
        add_text_column(table, "fund", "Fund", true);
    }
    add_billing_column(table);
    add_due_columns(table, bill, audience);
    if (audience == FOR_PROGRAMS) {
        add_money_column(table, bill, "net_adjustments", "Of which adjustments");
        add_deduction_columns(table, bill->decimals);
    }
    RowMaker maker = {charges->count,
                      audience == FOR_PEOPLE ? add_row_for_people : add_row_for_programs, charges,
                      NULL};
    if (charges->usage) {
        table_make_rows_with(table, maker);
        return table;
    }
    for (size_t at = 0; at <= charges->count; at++) {
        if (at == charges->count)
            table_begin_total(table);
        maker.add_row(table, at, charges);
    }
    return table;
}

static void add_step(Table *table, const char *title, Money amount)
{
    table_add_text(table, title);
    table_add_money(table, amount);
}

Table *bill_steps_table(const Bill *bill, const Due *due)
{
    g_autoptr(Table) table = table_new(NULL, 0);
    add_text_column(table, "step", "From list price to net", false);
    add_money_column(table, bill, "amount", "Amount");
    add_step(table, "At list price", due->list);
    for (Deduction step = 0; step < DEDUCTIONS; step++)
        if (due->less[step] != 0)
            add_step(table, deduction_title(step), -due->less[step]);
    table_add_total(table, "Net");
    return table_row_count(table) > 1 ? g_steal_pointer(&table) : NULL;
}

static void add_line(Table *table, const Bill *bill, const BillLine *line, Unit unit,
                     Audience audience)
{
    g_autofree char *item = line_words(line, line->days);
    table_add_text(table, line->account);
    table_add_text(table, line->fund);
    if (audience == FOR_PEOPLE) {
        table_add_text(table, item);
    } else {
        table_add_text(table, line_kind_name(line->kind));
        table_add_date(table, line->days.first);
        table_add_date(table, line->days.last);
    }
    if (line->kind == LINE_ENTRY)
        table_add_blank(table);
    else
        table_add_time(table, due_as_printed(&line->due, unit == UNIT_HOURS).billing);
    add_price(table, line->price);
    add_due(table, bill, audience, &line->due);
    if (audience == FOR_PEOPLE)
        return;
    add_deductions(table, &line->due);
    DateText month = period_name(period_month(line->month, 0));
    const char *texts[] = {month.text,  line->price_name,   line->subsidy,
                           line->payer, line->entry.reason, line->entry.job};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        table_add_text(table, texts[i]);
}

Table *bill_lines_table(const Bill *bill, unsigned kinds, Unit unit, Audience audience)
{
    static const Column days[] = {{"kind", "Kind", .type = COLUMN_TEXT},
                                  {"from", "From", .type = COLUMN_DATE},
                                  {"until", "Until", .type = COLUMN_DATE}};
    static const char *const texts[][2] = {{"month", "Billed in"},      {"price_name", "Price"},
                                           {"subsidy_name", "Subsidy"}, {"paid_by", "Paid by"},
                                           {"reason", "Reason"},        {"job", "Job"}};
    Table *table = table_new(NULL, 0);
    add_text_column(table, "lab", "Lab", false);
    add_text_column(table, "fund", "Fund", true);
    if (audience == FOR_PEOPLE)
        add_text_column(table, "item", "Item", false);
    for (size_t i = 0; audience == FOR_PROGRAMS && i < G_N_ELEMENTS(days); i++)
        table_add_column(table, days[i]);
    add_billing_column(table);
    add_price_column(table, bill, (const BillLine *)bill->lines->data, bill->lines->len);
    add_due_columns(table, bill, audience);
    if (audience == FOR_PROGRAMS)
        add_deduction_columns(table, bill->decimals);
    for (size_t i = 0; audience == FOR_PROGRAMS && i < G_N_ELEMENTS(texts); i++)
        add_text_column(table, texts[i][0], texts[i][1], true);
    for (size_t i = 0; i < bill->lines->len; i++)
        if (kinds & 1U << bill_line(bill, i)->kind)
            add_line(table, bill, bill_line(bill, i), unit, audience);
    table_add_total(table, "Total");
    return table;
}

/* People get one row for each lab and month. */
static bool adjust_alike(const BillLine *one, const BillLine *other)
{
    return other->kind == LINE_ADJUSTMENT && other->days.first == one->days.first &&
           g_str_equal(other->account, one->account);
}

Table *bill_adjustments_table(const Bill *bill, Audience audience)
{
    bool detailed = bill->currency && audience == FOR_PROGRAMS;
    Table *table = table_new(NULL, 0);
    add_text_column(table, "lab", "Lab", false);
    add_text_column(table, "fund", "Fund", true);
    add_text_column(table, "month", "For", false);
    add_billing_column(table);
    add_due_columns(table, bill, audience);
    if (detailed)
        add_deduction_columns(table, bill->decimals);
    for (size_t i = 0; i < bill->lines->len; i++) {
        const BillLine *line = bill_line(bill, i);
        if (line->kind != LINE_ADJUSTMENT)
            continue;
        Due due = due_as_printed(&line->due, true);
        while (audience == FOR_PEOPLE && i + 1 < bill->lines->len &&
               adjust_alike(line, bill_line(bill, i + 1))) {
            Due more = due_as_printed(&bill_line(bill, ++i)->due, true);
            due_add(&due, &more);
        }
        if (audience == FOR_PEOPLE && due.billing == 0 && due.net == 0)
            continue;
        table_add_text(table, line->account);
        table_add_text(table, audience == FOR_PEOPLE ? "" : line->fund);
        table_add_text(table, period_name(line->days).text);
        table_add_time(table, due.billing);
        add_due(table, bill, audience, &due);
        if (detailed)
            add_deductions(table, &due);
    }
    table_add_total(table, "Total");
    return table;
}

static int by_subsidy(const void *left, const void *right)
{
    const BillLine *a = *(const BillLine *const *)left, *b = *(const BillLine *const *)right;
    int order = strcmp(a->subsidy, b->subsidy);
    return order ? order : strcmp(a->payer, b->payer);
}

Table *bill_subsidies_table(const Bill *bill)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < bill->lines->len; i++)
        if (bill_line(bill, i)->due.less[LESS_SUBSIDY] != 0)
            g_ptr_array_add(sorted, (BillLine *)bill_line(bill, i));
    g_ptr_array_sort(sorted, by_subsidy);
    Table *table = table_new(NULL, 0);
    add_text_column(table, "subsidy_name", "Subsidy", false);
    add_text_column(table, "paid_by", "Paid by", false);
    table_add_column(table, (Column){"labs", "Labs", .type = COLUMN_COUNT});
    add_money_column(table, bill, "subsidy", "Amount");
    const BillLine *const *lines = (const BillLine *const *)sorted->pdata;
    for (size_t at = 0; at < sorted->len;) {
        ChargeRow row = {.lines = &lines[at]};
        for (; at < sorted->len && by_subsidy(row.lines, &lines[at]) == 0; at++, row.line_count++)
            due_add(&row.due, &lines[at]->due);
        g_autoptr(GPtrArray) labs = values_in(&row, offsetof(BillLine, account));
        table_add_text(table, *row.lines[0]->subsidy ? row.lines[0]->subsidy : "(not recorded)");
        table_add_text(table, *row.lines[0]->payer ? row.lines[0]->payer : "(the centre)");
        table_add_count(table, labs->len);
        table_add_money(table, row.due.less[LESS_SUBSIDY]);
    }
    table_add_total(table, "Total");
    return table;
}

/* A month that was closed again in another currency has rows in both. */
static Due with_decimals(const JournalRow *row, int decimals)
{
    Due due = row->due;
    for (int more = row->decimals; more < decimals; more++) {
        due.list *= 10;
        due.net *= 10;
        for (int i = 0; i < DEDUCTIONS; i++)
            due.less[i] *= 10;
    }
    return due;
}

static void add_journal_row(Table *table, const JournalRow *row, int decimals)
{
    Due due = with_decimals(row, decimals);
    table_add_text(table, row->fund);
    table_add_date(table, row->date);
    table_add_text(table, row->status);
    table_add_text(table, row->description);
    table_add_text(table, row->currency);
    table_add_time(table, due.billing);
    table_add_money(table, due.list);
    table_add_money(table, due.less[LESS_SUBSIDY]);
    table_add_money(table, due.net);
    table_add_text(table, row->entry);
    table_add_text(table, due.net < 0 ? row->credit : row->debit);
    table_add_text(table, due.net < 0 ? row->debit : row->credit);
    table_add_money(table, ABS(due.net));
    if (row->closed)
        table_add_date(table, row->closed);
    else
        table_add_blank(table);
    add_deductions(table, &due);
}

Table *journal_table(const Journal *journal)
{
    int decimals = 0;
    for (unsigned i = 0; i < journal->rows->len; i++)
        decimals = MAX(decimals, g_array_index(journal->rows, JournalRow, i).decimals);
    const Column columns[] = {
        {"fund", "Fund", .type = COLUMN_TEXT},
        {"date", "Date", .type = COLUMN_DATE},
        {"status", "Status", .type = COLUMN_TEXT},
        {"description", "Description", .type = COLUMN_TEXT},
        {"currency", "Currency", .type = COLUMN_TEXT},
        {"billing", "Billing", COLUMN_TIME, 2, .summed = true},
        {"list", "List", COLUMN_MONEY, decimals, .summed = true},
        {"subsidy", "Subsidy", COLUMN_MONEY, decimals, .summed = true},
        {"net", "Net", COLUMN_MONEY, decimals, .summed = true},
        {"entry", "Entry", .type = COLUMN_TEXT},
        {"debit_account", "Debit account", .type = COLUMN_TEXT},
        {"credit_account", "Credit account", .type = COLUMN_TEXT},
        {"amount", "Amount", COLUMN_MONEY, .decimals = decimals},
        {"closed", "Closed", .type = COLUMN_DATE},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    add_deduction_columns(table, decimals);
    for (unsigned i = 0; i < journal->rows->len; i++)
        add_journal_row(table, &g_array_index(journal->rows, JournalRow, i), decimals);
    table_add_total(table, "Total");
    return table;
}
