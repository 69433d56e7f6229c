/* tariff_lookup.h - a rule's tariff for each venue, remembered. */
#pragma once

#include "policy/rule.h"

/* From weights, under `recorded` too; NULL where it cannot be priced. The policy owns it. */
const Tariff *ruling_tariff(Ruling ruling, const Venue *venue);
