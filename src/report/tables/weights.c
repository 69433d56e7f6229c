/* weights.c - a policy's weights with the peaks behind them, for the terminal and for machines. */
#include "fairbill/report/weights.h"

#include <math.h>

#include "fairbill/base/words.h"
#include "fairbill/hardware/weight.h"

static const char *const short_titles[CATEGORY_COUNT] = {"FP64",  "FP64T", "FP32", "FP32T",
                                                         "FP16T", "FP8T",  "FP4T"};

static ModelWeight weight_of(const WeightList *list, const Model *model)
{
    return policy_model_weight(list->policy, model, list->day);
}

static void add_number_column(Table *table, const char *name, const char *title, int decimals)
{
    table_add_column(table, (Column){name, title, .type = COLUMN_NUMBER, .decimals = decimals});
}

static void add_text_column(Table *table, const char *name, const char *title)
{
    table_add_column(table, (Column){name, title, .type = COLUMN_TEXT});
}

static void add_full_row(Table *table, const Model *model, ModelWeight weight)
{
    bool has_winner = weight.category < CATEGORY_COUNT;
    table_add_text(table, model->id);
    table_add_text(table, model->name);
    table_add_text(table, model->is_gpu ? "gpu" : "cpu");
    table_add_number(table, weight.weight);
    table_add_number(table, weight.derived);
    table_add_number(table, weight.overridden ? weight.weight : NAN);
    if (has_winner)
        table_add_text(table, category_name(weight.category));
    else
        table_add_blank(table);
    table_add_number(table, has_winner ? model_normalised(model, weight.category) : NAN);
    for (Category category = 0; category < CATEGORY_COUNT; category++)
        table_add_number(table, model->gflops[category]);
    table_add_number(table, model->bandwidth_gb_s);
    table_add_text(table, model->source);
}

Table *weights_table(const WeightList *list)
{
    static const Column columns[] = {
        {"model", "Model", .type = COLUMN_TEXT},
        {"name", "Name", .type = COLUMN_TEXT},
        {"kind", "Kind", .type = COLUMN_TEXT},
        {"weight", "Weight", .type = COLUMN_NUMBER, .decimals = 2},
        {"derived_weight", "Derived", .type = COLUMN_NUMBER, .decimals = 2},
        {"override", "Override", .type = COLUMN_NUMBER, .decimals = 2},
        {"winner", "Winner", .type = COLUMN_TEXT},
        {"normalised_gflops", "Normalised GFLOPS", .type = COLUMN_NUMBER},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (Category category = 0; category < CATEGORY_COUNT; category++) {
        g_autofree char *name = g_strconcat(category_name(category), "_gflops", NULL);
        add_number_column(table, name, category_title(category), 0);
    }
    add_number_column(table, "bandwidth_gb_s", "GB/s", 0);
    add_text_column(table, "source", "Source");
    for (unsigned i = 0; i < list->models->len; i++)
        add_full_row(table, list->models->pdata[i], weight_of(list, list->models->pdata[i]));
    return table;
}

/* Which of the summary's columns have anything in them. */
typedef struct {
    bool gpus;
    bool categories[CATEGORY_COUNT];
    bool winner, derived;
} FilledColumns;

static FilledColumns summary_shape(const WeightList *list, bool gpus)
{
    FilledColumns shape = {.gpus = gpus};
    for (unsigned i = 0; i < list->models->len; i++) {
        const Model *model = list->models->pdata[i];
        if (model->is_gpu != gpus)
            continue;
        ModelWeight weight = weight_of(list, model);
        shape.winner |= weight.category < CATEGORY_COUNT;
        shape.derived |= weight.overridden && !isnan(weight.derived);
        for (Category category = 0; category < CATEGORY_COUNT; category++)
            shape.categories[category] |= model->gflops[category] > 0;
    }
    return shape;
}

static char *cite(const char *source, GPtrArray *sources)
{
    GString *numbers = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit(source, ";", -1);
    for (char **part = parts; *part; part++) {
        unsigned at = sources->len;
        if (!g_ptr_array_find_with_equal_func(sources, g_strstrip(*part), g_str_equal, &at))
            g_ptr_array_add(sources, g_strdup(*part));
        g_string_append_printf(numbers, "%s%u", numbers->len ? "," : "", at + 1);
    }
    return g_string_free(numbers, false);
}

static void add_summary_row(Table *table, const FilledColumns *shape, const Model *model,
                            ModelWeight weight, GPtrArray *sources)
{
    table_add_text(table, model->id);
    for (Category category = 0; category < CATEGORY_COUNT; category++) {
        double peak = model->gflops[category] / (shape->gpus ? 1000 : 1);
        if (shape->categories[category])
            table_add_number(table, peak > 0 ? peak : NAN);
    }
    if (shape->winner)
        table_add_text(table,
                       weight.category < CATEGORY_COUNT ? short_titles[weight.category] : "?");
    if (shape->derived)
        table_add_number(table, weight.overridden ? weight.derived : NAN);
    table_add_number(table, weight.weight);
    g_autofree char *numbers = cite(model->source, sources);
    table_add_text(table, numbers);
}

Table *weights_summary(const WeightList *list, bool gpus, GPtrArray *sources)
{
    FilledColumns shape = summary_shape(list, gpus);
    int decimals = gpus ? 1 : 2;
    Table *table = table_new(&(Column){"model", gpus ? "GPU" : "Core", .type = COLUMN_TEXT}, 1);
    for (Category category = 0; category < CATEGORY_COUNT; category++)
        if (shape.categories[category])
            add_number_column(table, category_name(category), short_titles[category],
                              gpus && category > CATEGORY_FP32 ? 0 : decimals);
    if (shape.winner)
        add_text_column(table, "winner", "Winner");
    if (shape.derived)
        add_number_column(table, "derived_weight", "Derived", decimals);
    add_number_column(table, "weight", "Weight", decimals);
    add_text_column(table, "source", "Source");
    for (unsigned i = 0; i < list->models->len; i++) {
        const Model *model = list->models->pdata[i];
        if (model->is_gpu == gpus)
            add_summary_row(table, &shape, model, weight_of(list, model), sources);
    }
    return table;
}

Table *weights_working(const WeightList *list, const Model *model)
{
    static const Column columns[] = {
        {"category", "Category", .type = COLUMN_TEXT},
        {"quoted", "As quoted", .type = COLUMN_TEXT},
        {"gflops", "Dense GFLOPS", .type = COLUMN_NUMBER, .decimals = 2},
        {"bits", "Bits", .type = COLUMN_COUNT},
        {"normalised_gflops", "x bits / 64", .type = COLUMN_NUMBER, .decimals = 2},
        {"winner", "", .type = COLUMN_TEXT},
    };
    Category winner = weight_of(list, model).category;
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (Category category = 0; category < CATEGORY_COUNT; category++) {
        bool has_peak = model->gflops[category] > 0;
        table_add_text(table, category_title(category));
        table_add_text(table, model->quoted[category]);
        table_add_number(table, has_peak ? model->gflops[category] : NAN);
        table_add_count(table, category_bits(category));
        table_add_number(table, has_peak ? model_normalised(model, category) : NAN);
        table_add_text(table, category == winner ? "wins" : "");
    }
    return table;
}

static void account_for_weight(const WeightList *list, const Model *model, GString *out)
{
    ModelWeight weight = weight_of(list, model);
    const Model *baseline = list->settings->baseline;
    Category own = weight_of(list, baseline).category;
    double core = list->settings->core_weight;
    if (!isnan(weight.derived))
        g_string_append_printf(
            out, "Derived weight: %s / %s (%s)%s = %s\n",
            number_grouped(model_normalised(model, weight.category), 2).text,
            number_grouped(model_normalised(baseline, own), 2).text, baseline->id,
            core > 0 ? words_of(" x %s (core_weight)", words_number(core).text).text : "",
            words_number(weight.derived).text);
    if (isnan(weight.weight))
        g_string_append(out, "Weight: not known\n");
    else if (weight.overridden || isnan(weight.derived))
        g_string_append_printf(out, "Weight: %s, %s\n", words_number(weight.weight).text,
                               weight.overridden ? "by an override" : "as slurm.conf has it");
}

char *weights_explanation(const WeightList *list, const Model *model)
{
    GString *out = g_string_new(NULL);
    account_for_weight(list, model, out);
    if (model->whole)
        g_string_append_printf(
            out, "It has %d of the %d compute slices of %s, whose figures are quoted.\n",
            model->slices, model->whole->slices, model->whole->id);
    if (model->count > 1)
        g_string_append_printf(out, "Quoted figures are totals of %d %s, unless marked \"each\".\n",
                               model->count, model->is_gpu ? "GPUs" : "cores");
    if (!isnan(model->bandwidth_gb_s))
        g_string_append_printf(out, "Memory bandwidth: %s GB/s\n",
                               number_grouped(model->bandwidth_gb_s, model->is_gpu ? 0 : 2).text);
    if (*model->remark)
        g_string_append_printf(out, "%s\n", model->remark);
    g_string_append_printf(out, "Source: %s", *model->source ? model->source : "not given");
    return g_string_free(out, false);
}
