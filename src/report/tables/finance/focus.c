/* focus.c - a bill in version 1.2 of the FinOps Open Cost and Usage Specification (FOCUS).
 *
 * Usage is a row at list price, and each deduction is a row of its own, so that BilledCost adds up
 * to the net. An empty cell is FOCUS's null. */
#include "fairbill/base/words.h"
#include "fairbill/report/bill_tables.h"

#include <math.h>

static const char UNIT[] = "Billing-Hours";

typedef struct {
    const char *part; /* ends its ResourceId */
    const char *category, *description;
    Money billed;
} FocusRow;

typedef struct {
    Table *table;
    const Bill *bill;
    const Site *site;
    const BillLine *line;
    unsigned number; /* of the line, among those of its lab and month */
} Export;

static Table *focus_table_new(int decimals)
{
    static const char *const texts[] = {
        "BillingAccountId", "BillingAccountName", "BillingCurrency", "BillingPeriodStart",
        "BillingPeriodEnd", "ChargePeriodStart",  "ChargePeriodEnd", "ChargeCategory",
        "ChargeClass",      "ChargeDescription",  "ChargeFrequency", "InvoiceIssuerName",
        "ProviderName",     "PublisherName",      "ResourceId",      "ResourceName",
        "ServiceCategory",  "ServiceSubcategory", "ServiceName",     "SkuId",
        "SkuMeter",         "SkuPriceId",         "SkuPriceDetails", "ConsumedUnit",
        "PricingUnit"};
    static const char *const numbers[] = {"ConsumedQuantity", "PricingQuantity", "ListUnitPrice",
                                          "ListCost", "ContractedCost"};
    static const char *const own[] = {"x_Fund", "x_Department", "x_PaidBy", "x_Status"};
    Table *table = table_new(NULL, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        table_add_column(table, (Column){texts[i], texts[i], .type = COLUMN_TEXT});
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        table_add_column(table, (Column){numbers[i], numbers[i], COLUMN_NUMBER, .decimals = 6});
    table_add_column(
        table, (Column){"EffectiveCost", "EffectiveCost", COLUMN_MONEY, .decimals = decimals});
    table_add_column(table,
                     (Column){"BilledCost", "BilledCost", COLUMN_MONEY, .decimals = decimals});
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        table_add_column(table, (Column){own[i], own[i], .type = COLUMN_TEXT});
    return table;
}

/* In UTC, and without the moment that ends them. */
static void add_days(const Export *export, Period days)
{
    const Day ends[] = {days.first, days.last + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        g_autoptr(GDateTime) time =
            g_date_time_new_from_unix_utc(zone_day_start(export->site->zone, ends[i]));
        g_autofree char *text = g_date_time_format_iso8601(time);
        table_add_text(export->table, text);
    }
}

static void add_texts(Table *table, const char *const *texts)
{
    for (; *texts; texts++)
        table_add_text(table, *texts);
}

static void add_price_and_costs(const Export *export, const FocusRow *row)
{
    const BillLine *line = export->line;
    Table *table = export->table;
    bool used = g_str_equal(row->category, "Usage"), priced = used && line->kind == LINE_USAGE;
    double hours = used ? round(amount_hours(line->due.billing) * MILLION) / MILLION : NAN;
    double price = priced ? (double)MAX(line->price, 0) / MILLION : NAN;
    double list = priced ? hours * price : (double)row->billed / pow(10, export->bill->decimals);
    g_autofree char *price_id =
        g_strconcat("billing-hour/", *line->price_name ? line->price_name : "standard", NULL);
    add_texts(table,
              (const char *[]){used ? "billing-hour" : "", used ? UNIT : "", priced ? price_id : "",
                               "", used ? UNIT : "", used ? UNIT : "", NULL});
    const double numbers[] = {hours, hours, price, list, list};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        table_add_number(table, numbers[i]);
    table_add_money(table, row->billed);
    table_add_money(table, row->billed);
}

static void add_row(const Export *export, FocusRow row)
{
    const BillLine *line = export->line;
    const Bill *bill = export->bill;
    const Site *site = export->site;
    Table *table = export->table;
    Period month = period_month(line->month, 0);
    g_autofree char *resource =
        g_strdup_printf("%s/%s/%s/%u/%s", *site->cluster ? site->cluster : "slurm", line->account,
                        period_name(month).text, export->number, row.part);
    add_texts(table, (const char *[]){line->account, line->name, bill->currency, NULL});
    add_days(export, month);
    add_days(export, line->days);
    add_texts(table, (const char *[]){
                         row.category, line->days.first < month.first ? "Correction" : "",
                         row.description, line->kind == LINE_ENTRY ? "One-Time" : "Usage-Based",
                         site->name, site->name, site->name, resource, "", "Compute",
                         "Other (Compute)", *site->cluster ? site->cluster : "Slurm", NULL});
    add_price_and_costs(export, &row);
    add_texts(table, (const char *[]){
                         line->fund, line->department,
                         g_str_equal(row.part, deduction_name(LESS_SUBSIDY)) ? line->payer : "",
                         bill->what_if ? "what-if"
                         : bill->open  ? "open"
                                       : "closed",
                         NULL});
}

static void add_line(const Export *export)
{
    const BillLine *line = export->line;
    g_autofree char *item = line_words(line, line->days);
    if (line->kind == LINE_ENTRY || line->kind == LINE_BILLED_LATER) {
        bool credit = line->due.less[LESS_CREDIT] != 0;
        add_row(export, (FocusRow){"net", credit ? "Credit" : "Adjustment", item, line->due.net});
        return;
    }
    add_row(export, (FocusRow){"usage", "Usage", item, line->due.list});
    for (Deduction step = 0; step < DEDUCTIONS; step++) {
        bool named = step == LESS_SUBSIDY && *line->subsidy;
        g_autofree char *title =
            g_strconcat(deduction_title(step), named ? ": " : "", named ? line->subsidy : "", NULL);
        if (line->due.less[step] != 0)
            add_row(export, (FocusRow){deduction_name(step),
                                       step == LESS_QOS_PREMIUM ? "Adjustment" : "Credit", title,
                                       -line->due.less[step]});
    }
}

Table *bill_focus_table(const Bill *bill, const Site *site)
{
    Export export = {focus_table_new(bill->decimals), bill, site, NULL, 0};
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL); /* month -> lines of the lab */
    for (size_t i = 0; i < bill->lines->len; i++) {
        const BillLine *line = bill_line(bill, i);
        if (export.line && !g_str_equal(export.line->account, line->account))
            g_hash_table_remove_all(counts);
        void *month = GINT_TO_POINTER(line->month);
        export.line = line;
        export.number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, month)) + 1;
        g_hash_table_insert(counts, month, GUINT_TO_POINTER(export.number));
        add_line(&export);
    }
    return export.table;
}
