/* gpus.h - the GPU terms of a tariff. */
#pragma once

#include "policy/tariff/draft.h"

/* Adds a term for each kind of GPU. Refuses where a GPU would go uncharged, or its model is needed
 * and not known. */
bool draft_gpus(const TariffDraft *draft);
