/* day_sums.h - one day's usage summed over like runs, and packed as bytes. */
#pragma once

#include "store/lookups.h"

/* Raise it when the packing changes, or what is summed: every store then makes its rollup again. */
enum { DAY_SUMS_PACKING = 3 };

typedef struct DaySums DaySums;
DaySums *day_sums_new(Day day);
void day_sums_free(DaySums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DaySums, day_sums_free)

/* Negative figures take away. True where the holding is new to the day. */
bool day_sums_add(DaySums *sums, uint32_t member, const Holding *holding, int64_t runs, Held held);
/* These need the members loaded, and fail on bytes that day_sums_pack did not make. */
bool day_sums_add_packed(DaySums *sums, Store *store, Text packed, GError **error);
bool day_sums_visit_packed(Store *store, Day day, Text packed, DailyVisit visit, void *context,
                           GError **error);

/* Whether these sums would leave the stored day as it is, only add usage, or remove some. */
typedef enum { SUMS_CHANGE_NOTHING, SUMS_ONLY_ADD, SUMS_TAKE_AWAY } SumsEffect;
SumsEffect day_sums_effect(const DaySums *sums);

/* The days on which its runs started. */
Period day_sums_start_days(const DaySums *sums);

/* Empty where nothing is left. */
GBytes *day_sums_pack(const DaySums *sums, const Store *store);
