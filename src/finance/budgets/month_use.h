/* month_use.h - what each lab would be charged on each day of a month, and what has been taken off
 * that by refunds and prepaid awards. Budgets are worked out from these alone.
 *
 * One MonthUse can be taken from another, so a closing stores only its change from earlier ones. */
#pragma once

#include "fairbill/finance/budget.h"
#include "finance/charging/own_nodes.h"

typedef enum {
    DRAW_REFUND,
    DRAW_PREPAID,
    /* Takes nothing: it records that the lab had such an award when the month was billed. */
    DRAW_LISTED,
} DrawKind;

/* Part of a day's use that is not charged. */
typedef struct {
    DrawKind kind;
    AwardUnit unit;
    Day day;
    Period award;   /* the days of the prepaid award, which are all that tells it from another */
    Amount granted; /* by that, at the time */
    Amount amount;
} Draw;

typedef struct {
    Amount billing;                            /* all of it, charged or not */
    Amount used[MOST_MONTH_DAYS][AWARD_UNITS]; /* before any draw; money is after subsidies */
    GArray *draws;                             /* of Draw */
} LabMonth;

typedef struct {
    const Site *site; /* today's, so that a renamed lab is one lab */
    Period month;
    int64_t stamp;    /* changes with the month's runs and refunds */
    GHashTable *labs; /* Lab -> LabMonth */
} MonthUse;

MonthUse *month_use_new(const Site *site, Period month);
void month_use_free(MonthUse *use);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MonthUse, month_use_free)

/* The lab's part of the month, which is added if it is new. */
LabMonth *month_use_lab(MonthUse *use, const char *account);
/* `sign` is 1 or -1. Like draws are joined, and any that comes to nothing is dropped. */
void month_use_add(MonthUse *sum, const MonthUse *more, int sign);

GBytes *month_use_pack(const MonthUse *use);
bool month_use_add_packed(MonthUse *sum, Text packed, GError **error);

static inline Draw *draw_at(const LabMonth *lab, unsigned index)
{
    return &g_array_index(lab->draws, Draw, index);
}

/* By day, with like ones joined. */
void draws_tidy(GArray *draws);

typedef struct {
    Amount used[AWARD_UNITS];
    Amount due[AWARD_UNITS];     /* that, less refunds */
    Amount prepaid[AWARD_UNITS]; /* drawn from awards in each unit */
} LabDay;

/* For each day of the month. `lab` may be NULL. */
void lab_month_days(const LabMonth *lab, Period month, LabDay days[MOST_MONTH_DAYS]);

/* What a day asks of awards in a unit. Prepaid hours come first, and take their money with them. */
static inline Amount day_demand(const LabDay *day, AwardUnit unit)
{
    Amount hours = day->prepaid[IN_HOURS], money = day->due[IN_MONEY];
    if (unit == IN_HOURS || hours == 0)
        return day->due[unit];
    return hours >= day->due[IN_HOURS]
               ? 0
               : money - number_round((double)money * fraction_of(hours, day->due[IN_HOURS]), 0);
}

/* What is left of that after the prepaid awards. */
static inline Amount day_unpaid(const LabDay *day, AwardUnit unit)
{
    return day_demand(day, unit) - day->prepaid[unit];
}

/* The money that prepaid awards of either unit take off the day's charge. */
static inline Money day_prepaid_money(const LabDay *day)
{
    return (Money)(day->due[IN_MONEY] - day_unpaid(day, IN_MONEY));
}
