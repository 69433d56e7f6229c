/* months.h - which months are closed, and the Charger of each: a closed month charges by the site
 * that it kept, and an open one by today's. */
#pragma once

#include "fairbill/finance/finance.h"
#include "fairbill/store/closings.h"
#include "finance/charging/usage_sums.h"

typedef struct Spending Spending;

struct Months {
    Books *books;
    const char *asked;       /* the policy that the user named, or NULL */
    GPtrArray *closings;     /* as store_closings gives them */
    GPtrArray *sources;      /* as store_sources gives them */
    GHashTable *kept, *sums; /* private */
    GPtrArray *chargers;     /* private */
    bool funds_checked;      /* private */
    Spending *spending;      /* spending.c makes it on first use, and says how to free it */
    void (*free_spending)(Spending *spending);
};

/* The closing that stands for a month, or NULL. */
const Closing *months_closing(const Months *months, Period month);
/* The first day of the closed months that come just before a month; its own if there are none. */
Day months_closed_since(const Months *months, Period month);

/* True where the policy that the user asked for, which may be NULL, is not the one that is charged:
 * the closing's, or with no closing the site's. */
bool is_what_if(const Site *site, const Closing *closing, const char *policy);

/* The site as the month was closed with it, or today's. */
const Site *months_site(Months *months, Period month, GError **error);
/* An open month takes a bound that it shares with a closed one from that closing, so that a change
 * of time zone leaves no gap or overlap. */
bool months_bounds(Months *months, Period month, MonthBounds *bounds, GError **error);
/* Each is made once, and the months own it. */
Charger *months_charger(Months *months, Period month, GError **error);
/* The same, except that a closed month under another policy is charged as if it were open. */
Charger *months_charger_as_asked(Months *months, Period month, GError **error);
/* By today's site and calendar under any policy, whether or not the month is closed. */
Charger *months_charger_under(Months *months, Policy *policy, Period month, GError **error);

/* The sums of one of those chargers, which may not be finished yet. The months own them, so each
 * month is summed once. The first call begins them: by run or not, which gives the same sums, and
 * in the pass of `readers`, or with NULL in one of their own. */
UsageSums *months_sums(Months *months, Charger *charger, bool by_run, GArray *readers);

/* Whether an input added or changed anything between two moments. */
static inline bool source_changed(const Source *source, int64_t from, int64_t to)
{
    return source->changed_from < to && source->changed_to > from;
}

/* The id of the last input that may have changed a month, in any zone; 0 where none has. */
int64_t last_source_of_month(const GPtrArray *sources, const Zone *zone, Period month);
/* The whole months from the first to the last that may have runs or be closed. */
Period months_on_record(const Months *months);

/* Whether all that has reached a closed month has been billed. */
bool months_settled(const Months *months, const Closing *closing);
