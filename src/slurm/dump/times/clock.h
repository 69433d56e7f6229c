/* clock.h - the ways in which dumps spell times and lengths of time. */
#pragma once

#include "fairbill/base/text.h"
#include "fairbill/base/zone.h"

/* One printed time, in epoch seconds. */
typedef struct {
    int64_t first; /* 0 for "Unknown", "None" and 1970 */
    int64_t last;  /* later than `first` only in the repeated autumn hour */
    int64_t clock; /* as printed, read as if UTC; 0 unless the zone had to be assumed */
} Stamp;

/* Remembers each hour that it meets. */
typedef struct Clock Clock;

Clock *clock_new(const Zone *zone);
void clock_free(Clock *clock);
bool clock_read(Clock *clock, Text text, Stamp *stamp, GError **error);
bool clock_has_used_zone(const Clock *clock);

/* Whether the text has the form of a time, whatever the zone. */
bool is_time(Text text);
/* Whether it has that form, but lies before the year 2000. */
bool is_too_early(Text text);

enum { DURATION_UNKNOWN = -1 };

/* "[D-]HH:MM:SS", or a plain number of `unit` seconds. Words such as "UNLIMITED", and no text at
 * all, give DURATION_UNKNOWN. */
bool duration_read(Text text, int unit, int64_t *seconds);
