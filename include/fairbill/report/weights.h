/* weights.h - a policy's weights with the peaks behind them, for the terminal and for machines. */
#pragma once

#include "fairbill/document/table.h"
#include "fairbill/policy/policy.h"

typedef struct {
    const PricingSettings *settings;
    const Policy *policy;
    Day day;
    const GPtrArray *models;
} WeightList;

/* Every column, in GFLOPS: 0 for a category that the device lacks, and blank for
 * what is unknown. */
Table *weights_table(const WeightList *list);

/* The GPUs or the cores alone, narrow enough for a terminal. Sources go by their number in
 * `sources`, an array of strings that this adds to. */
Table *weights_summary(const WeightList *list, bool gpus, GPtrArray *sources);

/* One model's figures, from how they were quoted to the weight that each would give. */
Table *weights_working(const WeightList *list, const Model *model);

/* Sentences to go under that: its weight and where it comes from, bandwidth and sources. */
char *weights_explanation(const WeightList *list, const Model *model);
