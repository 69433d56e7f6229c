/* plan.c - which days to ask Slurm for. */
#include "collect/plan.h"

/* Records reach slurmdbd late when it has been down, so the last covered days are fetched again. */
enum { OVERLAP_DAYS = 2 };

/* For each day up to today, whether to fetch it. */
static bool *days_to_carry_on_with(const GPtrArray *sources, Day today)
{
    bool *wanted = g_new0(bool, today + 1);
    for (Day day = MAX(period_month(today, -1).first, 0); day <= today; day++)
        wanted[day] = true;

    Day resume = -1;
    for (unsigned i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (period_is_empty(source->covers) || source->covers.first > today)
            continue;
        Day last = MIN(source->covers.last, today);
        for (Day day = source->covers.first; day <= last && !source->lacks_requeues; day++)
            wanted[day] = false;
        resume = MAX(resume, MAX(MIN(last, today - 1) + 1 - OVERLAP_DAYS, 0));
    }
    for (Day day = resume; day >= 0 && day <= today; day++)
        wanted[day] = true;
    return wanted;
}

static bool *days_of(Period period, Day today)
{
    bool *wanted = g_new0(bool, today + 1);
    for (Day day = period.first; day <= MIN(period.last, today); day++)
        wanted[day] = true;
    return wanted;
}

GArray *plan_windows(const GPtrArray *sources, const Period *period, Day today, int window_days)
{
    g_autofree bool *wanted =
        period ? days_of(*period, today) : days_to_carry_on_with(sources, today);
    GArray *windows = g_array_new(false, false, sizeof(Period));
    for (Day day = 0; day <= today; day++) {
        if (!wanted[day])
            continue;
        Period window = {day, day};
        while (day < today && wanted[day + 1] && period_days(window) < window_days)
            window.last = ++day;
        g_array_append_val(windows, window);
    }
    return windows;
}
