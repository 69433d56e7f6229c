/* model_weight.h - what one core or GPU of a model weighs under a rule. */
#pragma once

#include "policy/rule.h"

/* As policy_weight. `origin`, if given, receives where the weight comes from. */
bool ruling_weight(Ruling ruling, const Model *model, double *weight, const char **origin,
                   PriceRefusal *refusal);
