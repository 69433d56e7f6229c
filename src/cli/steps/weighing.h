/* weighing.h - the policy, the day and the models that `weights` and `advise` speak of. */
#pragma once

#include "cli/command.h"

#define DATE_OPTION                                                                                \
    {                                                                                              \
        "date", "DAY", "the day whose weights hold, such as 2026-11-01; today by default"          \
    }

#define ALL_OPTION                                                                                 \
    {                                                                                              \
        "all", NULL, "list every model, not only the site's and the common ones"                   \
    }

typedef struct {
    const PricingSettings *settings;
    Policy *policy;
    Day day;
} WeightsQuery;

bool cli_weighing(Invocation *call, WeightsQuery *weighing, GError **error);

/* A model named on the command line. */
const Model *cli_model(const WeightsQuery *weighing, const char *id, GError **error);

/* Of Model. A table for people has the site's and the common ones, unless --all is given; other
 * formats have all. `also` may be NULL. */
GPtrArray *cli_listed_models(const Invocation *call, const WeightsQuery *weighing,
                             const Model *also);
/* Says so if those are not all. */
void cli_say_unlisted(const Invocation *call, const WeightsQuery *weighing,
                      const GPtrArray *listed);
