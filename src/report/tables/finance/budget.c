/* budget.c - the table of `budget`. */
#include "fairbill/report/budget.h"
#include "report/tables/finance/money.h"

enum { QUANTITIES = 4 };

typedef struct {
    Table *table;
    const Budgets *budgets;
    bool by_award, for_people;
    unsigned units; /* a bit for each whose columns it has */
} BudgetTable;

static void add_quantity_columns(const BudgetTable *rows, AwardUnit unit)
{
    static const struct {
        const char *hours, *money, *title;
    } names[QUANTITIES] = {{"granted", "granted_amount", "Granted"},
                           {"used", "used_amount", "Used"},
                           {"left", "left_amount", "Left"},
                           {"daily", "daily_amount", "Daily"}};
    for (int i = 0; i < QUANTITIES - rows->by_award; i++) {
        if (unit == IN_HOURS)
            table_add_column(rows->table,
                             (Column){names[i].hours, names[i].title, .type = COLUMN_TIME});
        else
            add_currency_column(rows->table, (Column){names[i].money, .title = names[i].title},
                                rows->budgets->currency, rows->budgets->decimals);
    }
}

static void add_columns(const BudgetTable *rows)
{
    Table *table = rows->table;
    table_add_column(table, (Column){"lab", "Lab", .type = COLUMN_TEXT});
    if (rows->by_award)
        table_add_column(table, (Column){"name", "Award", .type = COLUMN_TEXT});
    if (rows->by_award || !rows->for_people)
        table_add_column(table, (Column){"from", "From", .type = COLUMN_DATE});
    table_add_column(table, (Column){"until", "Until", .type = COLUMN_DATE});
    table_add_column(table, (Column){"prepaid", "Prepaid", .type = COLUMN_TEXT});
    for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++)
        if (rows->units & 1U << unit)
            add_quantity_columns(rows, unit);
    table_add_column(table,
                     (Column){"used_percent", "Used", .type = COLUMN_PERCENT, .decimals = 1});
    if (rows->by_award)
        return;
    table_add_column(table, (Column){"runs_out", "Runs out", .type = COLUMN_DATE});
    if (rows->for_people)
        return;
    table_add_column(table, (Column){"as_of", .type = COLUMN_DATE});
    table_add_column(table, (Column){"missing_days", .type = COLUMN_COUNT});
}

/* DAY_EARLIEST and DAY_LATEST stand for none. */
static void add_day(Table *table, Day day)
{
    if (day > DAY_EARLIEST && day < DAY_LATEST)
        table_add_date(table, day);
    else
        table_add_blank(table);
}

static void add_award(const BudgetTable *rows, const Lab *lab, const Award *award,
                      const char *prepaid, Amount pace)
{
    Table *table = rows->table;
    table_add_text(table, lab->account);
    if (rows->by_award)
        table_add_text(table, award->name);
    if (rows->by_award || !rows->for_people)
        add_day(table, award->days.first);
    add_day(table, award->days.last);
    table_add_text(table, prepaid);
    const Amount figures[QUANTITIES] = {award->granted, award->used, award->granted - award->used,
                                        pace};
    for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++)
        for (int i = 0; rows->units & 1U << unit && i < QUANTITIES - rows->by_award; i++) {
            if (unit != award->unit)
                table_add_blank(table);
            else if (unit == IN_HOURS)
                table_add_time(table, figures[i]);
            else
                table_add_money(table, (Money)figures[i]);
        }
    table_add_number(table, 100 * fraction_of(award->used, award->granted));
}

static void add_balance(const BudgetTable *rows, const Lab *lab, const AwardBalance *balance)
{
    const Award *awards = (const Award *)balance->awards->data;
    for (unsigned i = 0; rows->by_award && i < balance->awards->len; i++)
        add_award(rows, lab, &awards[i], awards[i].prepaid ? "yes" : "no", 0);
    if (rows->by_award)
        return;
    Award all = {.unit = balance->unit,
                 .days = {balance->span.first, balance->endless ? DAY_LATEST : balance->span.last},
                 .granted = balance->granted,
                 .used = balance->used};
    add_award(rows, lab, &all,
              balance->prepaid    ? "yes"
              : awards[0].prepaid ? "partly"
                                  : "no",
              balance->pace);
    add_day(rows->table, balance->runs_out);
    if (rows->for_people)
        return;
    add_day(rows->table, balance->as_of);
    table_add_count(rows->table, balance->missing_days);
}

static Table *table_of(BudgetTable rows, const GPtrArray *labs)
{
    rows.table = table_new(NULL, 0);
    add_columns(&rows);
    for (unsigned i = 0; i < labs->len; i++) {
        const LabBudget *lab = labs->pdata[i];
        for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++)
            if (rows.units & 1U << unit && lab->balances[unit])
                add_balance(&rows, lab->lab, lab->balances[unit]);
    }
    return rows.table;
}

Table *budget_table(const Budgets *budgets, BudgetRows rows)
{
    return table_of((BudgetTable){NULL, budgets, rows.by_award, false, ~0U}, rows.labs);
}

Table *budget_table_of_unit(const Budgets *budgets, BudgetRows rows, AwardUnit unit)
{
    g_autoptr(Table) table =
        table_of((BudgetTable){NULL, budgets, rows.by_award, true, 1U << unit}, rows.labs);
    return table_row_count(table) > 0 ? g_steal_pointer(&table) : NULL;
}
