/* rate_sheet.c - list prices in money, as a table. */
#include "fairbill/base/words.h"
#include "report/tables/finance/money.h"

static Words item_words(const MoneyRate *rate)
{
    static const char *const words[][2] = {
        {"billing", "billing hour"}, {"cpu", "core"}, {"mem", "GiB of memory"}, {"node", "node"}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(rate->tres, words[i][0]))
            return words_of("%s", words[i][1]);
    if (!g_str_has_prefix(rate->tres, "gres/gpu"))
        return words_of("%s", rate->tres);
    const char *type = strchr(rate->tres, ':');
    if (!*rate->model && !type)
        return words_of("GPU");
    return words_of("%s GPU", *rate->model ? words_hardware(rate->model).text : type + 1);
}

Table *rate_sheet_table(const RateSheet *sheet, Audience audience)
{
    bool named = audience == FOR_PROGRAMS;
    for (unsigned i = 0; i < sheet->rates->len; i++)
        named |= *g_array_index(sheet->rates, MoneyRate, i).price_name != '\0';
    Table *table = table_new(NULL, 0);
    if (named)
        add_text_column(table, "price_name", "Price", false);
    add_text_column(table, "partition", "Partition", false);
    add_text_column(table, "item", "For each", false);
    table_add_column(
        table, (Column){"weight", "Billing hours an hour", COLUMN_NUMBER, 6, .trimmed = true});
    table_add_column(table, (Column){"price_per_hour", words_of("%s an hour", sheet->currency).text,
                                     COLUMN_NUMBER, .decimals = 6});
    if (audience == FOR_PROGRAMS)
        add_text_column(table, "tres", "TRES", true);
    for (unsigned i = 0; i < sheet->rates->len; i++) {
        const MoneyRate *rate = &g_array_index(sheet->rates, MoneyRate, i);
        if (named)
            table_add_text(table, *rate->price_name || audience == FOR_PROGRAMS ? rate->price_name
                                                                                : "standard");
        table_add_text(table, rate->partition);
        table_add_text(table, item_words(rate).text);
        table_add_number(table, rate->weight);
        table_add_number(table, rate->weight * (double)rate->price / MILLION);
        if (audience == FOR_PROGRAMS)
            table_add_text(table, rate->tres);
    }
    return table;
}

const char *rate_sheet_note(const RateSheet *sheet)
{
    switch (sheet->mode) {
    case BILLING_MAX_TRES:
        return "A job pays for the dearest of its cores, memory, nodes and GPUs, and for any "
               "licences.";
    case BILLING_MAX_TRES_GRES:
        return "A job pays for its GPUs and licences, and for the dearest of its cores, memory and "
               "nodes.";
    default:
        return "A job pays for all that it holds, whether or not it uses it.";
    }
}
