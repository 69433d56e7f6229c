/* trend.c - each lab's usage, month by month, for a year. */
#include "books/figures/parts.h"

/* Both are NULL for the month that is the period itself. */
typedef struct {
    Pricer *pricer;
    GroupBy *labs;
} MonthReading;

struct TrendReading {
    Books *books;
    MonthReading months[TREND_MONTHS];
};

static Period trend_year(Period period)
{
    return (Period){period_month(period.last, 1 - TREND_MONTHS).first,
                    period_month(period.last, 0).last};
}

static void add_day(const DailyUse *use, const Charge *charge, void *labs)
{
    group_by_add(labs, &(PricedUse){.use = use, .charge = charge});
}

TrendReading *trend_reading_new(Books *books, const FiguresQuery *query, GArray *readers)
{
    Period period = query->coverage->period;
    TrendReading *reading = g_new(TrendReading, 1);
    *reading = (TrendReading){.books = books};
    for (int at = 0; at < TREND_MONTHS; at++) {
        Period days = period_month(trend_year(period).first, at);
        if (period_equals(days, period))
            continue;
        MonthReading *month = &reading->months[at];
        *month = (MonthReading){pricer_new(books, query->policy), group_by_new(books, &BY_LAB, 0)};
        add_reader(readers, (DayReader){month->pricer, days, add_day, month->labs});
    }
    return reading;
}

void trend_reading_free(TrendReading *reading)
{
    for (int at = 0; at < TREND_MONTHS; at++) {
        g_clear_pointer(&reading->months[at].labs, group_by_free);
        pricer_free(reading->months[at].pricer);
    }
    g_free(reading);
}

static void record_period(Trend *trend, int at, const Standings *standings)
{
    trend->months[at].known = standings->sum.runs > 0;
    trend->months[at].billing = standings->sum.billing;
    trend->months[at].shared = standings->shared;
    for (size_t i = 0; i < trend->count; i++)
        trend->labs[i].billing[at] = standings->labs[i].usage.billing;
}

/* A partition retired last year must not hold up this month's statements: its month is left out. */
static bool record_month(Trend *trend, int at, const TrendReading *reading,
                         const Standings *standings, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!pricer_check(reading->months[at].pricer, &cause))
        return ignore_if_unpriced(cause, error);
    const GPtrArray *rows = group_by_rows(reading->months[at].labs);
    trend->months[at].known = rows->len > 0;
    for (unsigned i = 0; i < rows->len; i++) {
        const TotalsRow *row = rows->pdata[i];
        const LabStanding *lab = standings_find(standings, row->labels[0]);
        if (lab)
            trend->labs[lab - standings->labs].billing[at] = row->usage.billing;
        trend->months[at].billing += row->usage.billing;
        if (!site_leaves_out(reading->books->site, row->labels[0]))
            trend->months[at].shared += row->usage.billing;
    }
    return true;
}

Trend *trend_reading_finish(TrendReading *reading, const Standings *standings,
                            const Coverage *coverage, GError **error)
{
    g_autoptr(Trend) trend = g_new0(Trend, 1);
    trend->count = standings->count;
    trend->labs = g_new0(LabTrend, standings->count);
    for (int at = 0; at < TREND_MONTHS; at++) {
        Period days = period_month(trend_year(standings->period).first, at);
        trend->months[at] =
            (TrendMonth){.period = days, .missing_days = coverage_missing_in(coverage, days)};
        if (!reading->months[at].labs)
            record_period(trend, at, standings);
        else if (!record_month(trend, at, reading, standings, error))
            return NULL;
    }
    return g_steal_pointer(&trend);
}

void trend_free(Trend *trend)
{
    g_free(trend->labs);
    g_free(trend);
}
