/* roofline.h - the most that a device can do with some work, and what that costs. */
#pragma once

#include "fairbill/hardware/catalogue.h"

typedef struct {
    Category category;
    double intensity; /* FLOP for each byte moved; NAN for work that memory never holds up */
} Work;

/* "fp64", "fp64-tensor", "fp32", "tf32", "fp16", "bf16", "fp8" or "fp4". */
bool precision_parse(const char *text, Category *category, GError **error);

/* min(peak, intensity x bandwidth) */
typedef struct {
    double gflops;  /* 0 where the device lacks the category; NAN where a figure is unknown */
    double balance; /* the intensity at which it turns compute-bound; NAN where unknown */
    bool memory_bound;
} Ceiling;

/* One device set beside another for the same work. */
typedef struct {
    const Model *model;
    double weight; /* NAN where unknown */
    Ceiling ceiling;
    double speed_up, relative_cost;
} Choice;

/* Takes an array of Choice with their models and weights, works out the rest, and sorts it:
 * cheapest first, then unknown costs, then those with no speed. Ratios are to `reference`, or for
 * NULL to the cheapest. Returns the Choice that they are to, or NULL where it has no speed. */
const Choice *roofline_rank(GArray *choices, Work work, const Model *reference);
