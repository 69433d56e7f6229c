/* roofline.c - the most that a device can do with some work, and what that costs. */
#include "fairbill/hardware/roofline.h"

#include <math.h>

bool precision_parse(const char *text, Category *category, GError **error)
{
    static const struct {
        const char *name;
        Category category;
    } precisions[] = {
        {"fp64", CATEGORY_FP64},        {"fp64-tensor", CATEGORY_FP64_TENSOR},
        {"fp32", CATEGORY_FP32},        {"tf32", CATEGORY_FP32_TENSOR},
        {"fp16", CATEGORY_FP16_TENSOR}, {"bf16", CATEGORY_FP16_TENSOR},
        {"fp8", CATEGORY_FP8_TENSOR},   {"fp4", CATEGORY_FP4_TENSOR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(precisions); i++) {
        if (g_ascii_strcasecmp(text, precisions[i].name) == 0) {
            *category = precisions[i].category;
            return true;
        }
    }
    return fail_as(error, ERROR_USAGE,
                   "'%s' is not a precision; choose fp64, fp64-tensor, fp32, tf32, fp16, bf16, fp8 "
                   "or fp4",
                   text);
}

static Ceiling ceiling_of(const Model *model, Work work)
{
    double peak = model->gflops[work.category];
    Ceiling ceiling = {.gflops = peak, .balance = peak / model->bandwidth_gb_s};
    if (isnan(work.intensity) || !(peak > 0))
        return ceiling;
    double fed = work.intensity * model->bandwidth_gb_s;
    ceiling.memory_bound = fed < peak;
    ceiling.gflops = fed >= peak ? peak : fed;
    return ceiling;
}

static double cost_of(const Choice *choice)
{
    return choice->ceiling.gflops > 0 ? choice->weight / choice->ceiling.gflops : NAN;
}

static int standing_of(const Choice *choice)
{
    return isnan(cost_of(choice)) ? 1 + !(choice->ceiling.gflops > 0) : 0;
}

static int compare_costs(const void *left, const void *right)
{
    int order = standing_of(left) - standing_of(right);
    return order ? order : (cost_of(left) > cost_of(right)) - (cost_of(left) < cost_of(right));
}

const Choice *roofline_rank(GArray *choices, Work work, const Model *reference)
{
    Choice *all = (Choice *)(void *)choices->data;
    for (unsigned i = 0; i < choices->len; i++)
        all[i].ceiling = ceiling_of(all[i].model, work);
    g_array_sort(choices, compare_costs);

    unsigned at = 0;
    while (reference && at < choices->len && all[at].model != reference)
        at++;
    if (at == choices->len || !(all[at].ceiling.gflops > 0))
        return NULL;
    double cost = cost_of(&all[at]);
    for (unsigned i = 0; i < choices->len; i++) {
        all[i].speed_up = all[i].ceiling.gflops / all[at].ceiling.gflops;
        all[i].relative_cost = cost > 0 ? cost_of(&all[i]) / cost : NAN;
    }
    return &all[at];
}
