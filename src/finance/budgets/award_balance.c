/* award_balance.c - spending one lab's use from its awards, day by day. */
#include "finance/budgets/award_balance.h"

#include "finance/budgets/awards.h"

#include <math.h>

enum { YEAR_DAYS = 365 };

/* The last day of the period on which the lab has an award in the unit, or one before the period.
 */
static Day last_day_in_force(const GArray *awards, AwardUnit unit, Period period)
{
    Day last = period.first - 1;
    for (unsigned i = 0; i < awards->len; i++)
        if (award_at(awards, i)->unit == unit && periods_meet(award_at(awards, i)->days, period))
            last = MAX(last, MIN(award_at(awards, i)->days.last, period.last));
    return last;
}

/* What an earlier award paid for was not spent from those that overlap it. */
static Day first_day_that_counts(const GArray *awards, AwardUnit unit, Day first)
{
    for (Day before = first + 1; first < before;) {
        before = first;
        for (unsigned i = 0; i < awards->len; i++)
            if (award_at(awards, i)->unit == unit && period_holds(award_at(awards, i)->days, first))
                first = award_at(awards, i)->days.first;
    }
    return first;
}

AwardBalance *award_balance_new(const GArray *awards, AwardUnit unit, Period period,
                                Day *first_needed)
{
    Day last = last_day_in_force(awards, unit, period);
    if (last < period.first)
        return NULL;
    AwardBalance *balance = g_new(AwardBalance, 1);
    *balance = (AwardBalance){.unit = unit,
                              .awards = g_array_new(false, false, sizeof(Award)),
                              .span = NO_DAYS,
                              .prepaid = true};
    for (unsigned i = 0; i < awards->len; i++) {
        const Award *award = award_at(awards, i);
        if (award->unit != unit || !period_holds(award->days, last))
            continue;
        bool endless = award->days.last == DAY_LATEST;
        g_array_append_vals(balance->awards, award, 1);
        balance->span.first = MIN(balance->span.first, award->days.first);
        balance->span.last =
            MAX(balance->span.last, endless ? MIN(last + YEAR_DAYS, DAY_LATEST) : award->days.last);
        balance->endless |= endless;
        balance->prepaid &= award->prepaid;
        balance->granted += award->granted;
    }
    *first_needed = MIN(*first_needed, first_day_that_counts(awards, unit, balance->span.first));
    return balance;
}

void award_balance_free(AwardBalance *balance)
{
    if (!balance)
        return;
    g_array_unref(balance->awards);
    g_free(balance->left_by_day);
    g_free(balance->even_by_day);
    g_free(balance);
}

/* Returns what the awards in force could not take. */
static Amount fill(GArray *awards, Day day, bool prepaid, Amount amount)
{
    for (unsigned i = 0; i < awards->len && amount > 0; i++) {
        Award *award = award_at(awards, i);
        if (award->prepaid != prepaid || !period_holds(award->days, day))
            continue;
        Amount part = CLAMP(award->granted - award->used, 0, amount);
        award->used += part;
        amount -= part;
    }
    return amount;
}

/* From the awards that are not prepaid. An overdraft rests on the last to expire, until a top-up
 * takes it over. A credit goes back to the last that was used. */
static void spend(GArray *awards, Day day, Amount amount)
{
    Award *last = NULL;
    for (unsigned i = awards->len; i-- > 0;) {
        Award *award = award_at(awards, i);
        if (award->prepaid || !period_holds(award->days, day))
            continue;
        Amount back = MAX(award->used - award->granted, MIN(MAX(-amount, 0), award->used));
        award->used -= back;
        amount += back;
        last = last ? last : award;
    }
    if (last && amount > 0) {
        Amount over = fill(awards, day, false, amount);
        last->used += over;
    }
}

/* `drawn` has the sum so far for each award's days, which is more than it grants where its row has
 * since been cut. Rows with the same days fill in turn. */
static void add_draw(GArray *awards, Amount *drawn, Period days, Amount amount)
{
    Amount before = 0;
    for (unsigned i = 0; i < awards->len; i++) {
        Award *award = award_at(awards, i);
        if (!award->prepaid || !period_equals(award->days, days))
            continue;
        drawn[i] += amount;
        award->used = CLAMP(drawn[i] - before, 0, award->granted);
        before += award->granted;
    }
}

typedef struct {
    AwardBalance *balance;
    const PastUse *past;
    GArray *awards; /* the lab's in the unit that may bear on it, with what is used so far */
    Day in_force;   /* a day on which just the balance's own are */
    Prepaid *prepaid;
    Amount *drawn; /* as in add_draw */
    LabBill entries;
    Amount paced_use;
} Replay;

static double for_readers(const Replay *replay, double quantity)
{
    return replay->balance->unit == IN_HOURS
               ? quantity / ((double)MILLION * SECONDS_PER_HOUR)
               : quantity / (double)number_round(1, replay->past->decimals);
}

static void note_day(Replay *replay, Day day)
{
    AwardBalance *balance = replay->balance;
    if (!period_holds(balance->span, day))
        return;
    Amount left = 0;
    for (unsigned i = 0; i < replay->awards->len; i++) {
        const Award *award = award_at(replay->awards, i);
        if (award->days.first <= day && period_holds(award->days, replay->in_force))
            left += award->granted - award->used;
    }
    balance->runs_out = left > 0 ? 0 : balance->runs_out ? balance->runs_out : day;
    if (balance->left_by_day)
        balance->left_by_day[day - balance->span.first] = for_readers(replay, (double)left);
}

static Amount entries_on(const Replay *replay, Day day)
{
    Amount sum = 0;
    for (size_t i = 0; i < replay->entries.count; i++)
        if (replay->entries.lines[i].days.first == day)
            sum += replay->entries.lines[i].due.net;
    return sum;
}

/* `lab` is NULL for a month in which it used nothing. */
static void replay_month(Replay *replay, const LabMonth *lab, Period month)
{
    const PastUse *past = replay->past;
    AwardUnit unit = replay->balance->unit;
    LabDay days[MOST_MONTH_DAYS];
    lab_month_days(lab, month, days);
    unsigned next = 0;
    for (Day day = month.first; day <= MIN(month.last, past->days.last); day++) {
        const LabDay *use = &days[day - month.first];
        for (; lab && next < lab->draws->len && draw_at(lab, next)->day <= day; next++) {
            const Draw *draw = draw_at(lab, next);
            if (draw->unit == unit)
                add_draw(replay->awards, replay->drawn,
                         prepaid_award_of(replay->prepaid, lab, draw), draw->amount);
        }
        spend(replay->awards, day, day_unpaid(use, unit) + entries_on(replay, day));
        note_day(replay, day);
        if (period_holds(past->paced, day) && coverage_has(past->coverage, day))
            replay->paced_use += day_demand(use, unit);
        if (use->used[IN_HOURS] != 0)
            replay->balance->as_of = MAX(replay->balance->as_of, day);
    }
}

/* The last day before any award begins or ends. */
static Day last_like_day(const GArray *awards, Day day)
{
    Day last = DAY_LATEST;
    for (unsigned i = 0; i < awards->len; i++) {
        Period days = award_at(awards, i)->days;
        if (days.last >= day)
            last = MIN(last, days.first > day ? days.first - 1 : days.last);
    }
    return last;
}

/* Awards that have yet to begin count too, and one that ends takes its rest with it. */
static Day day_spent(const AwardBalance *balance, GArray *awards)
{
    Day end = balance->endless ? DAY_LATEST : balance->span.last, all_begun = balance->span.first;
    for (unsigned i = 0; i < balance->awards->len; i++)
        all_begun = MAX(all_begun, award_at(balance->awards, i)->days.first);
    for (Day day = MAX(balance->as_of + 1, balance->span.first); balance->pace > 0 && day <= end;) {
        Day last = MIN(last_like_day(awards, day), end);
        Amount left = 0, wanted = balance->pace * (last - day + 1);
        for (unsigned i = 0; i < awards->len; i++)
            if (period_holds(award_at(awards, i)->days, day))
                left += award_at(awards, i)->granted - award_at(awards, i)->used;
        if (left <= wanted && last >= all_begun)
            return day + (Day)(MAX(left - 1, 0) / balance->pace);
        spend(awards, day, fill(awards, day, true, wanted));
        day = last + 1;
    }
    return 0;
}

static void start_series(const Replay *replay)
{
    AwardBalance *balance = replay->balance;
    int count = period_days(balance->span);
    balance->left_by_day = g_new0(double, count);
    balance->even_by_day = g_new0(double, count);
    for (unsigned i = 0; i < balance->awards->len; i++) {
        const Award *award = award_at(balance->awards, i);
        double granted = for_readers(replay, (double)award->granted);
        for (Day day = award->days.first; day <= balance->span.last; day++) {
            balance->left_by_day[day - balance->span.first] += granted;
            balance->even_by_day[day - balance->span.first] +=
                balance->endless
                    ? NAN
                    : granted * MAX(award->days.last - day, 0) / period_days(award->days);
        }
    }
}

static int days_covered(const Coverage *coverage, Period days)
{
    int count = 0;
    for (Day day = days.first; day <= days.last; day++)
        count += coverage_has(coverage, day);
    return count;
}

static void sum_up(const Replay *replay)
{
    AwardBalance *balance = replay->balance;
    const PastUse *past = replay->past;
    g_array_set_size(balance->awards, 0);
    for (unsigned i = 0; i < replay->awards->len; i++) {
        const Award *award = award_at(replay->awards, i);
        if (period_holds(award->days, replay->in_force)) {
            g_array_append_vals(balance->awards, award, 1);
            balance->used += award->used;
        }
    }
    balance->left = balance->granted - balance->used;
    Period counted = {balance->span.first,
                      MIN(balance->span.last, MAX(past->paced.last, balance->as_of - 1))};
    balance->missing_days = MAX(period_days(counted), 0) - days_covered(past->coverage, counted);
    int paced = days_covered(past->coverage, past->paced);
    balance->pace = paced ? amount_divide(replay->paced_use, paced) : 0;
    if (balance->left > 0)
        balance->runs_out = day_spent(balance, replay->awards);
    for (Day day = MAX(balance->as_of + 1, balance->span.first);
         balance->left_by_day && day <= balance->span.last; day++)
        balance->left_by_day[day - balance->span.first] = NAN;
}

void award_balance_spend(AwardBalance *balance, const Lab *lab, const GArray *awards,
                         const PastUse *past)
{
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(Award));
    for (unsigned i = 0; i < awards->len; i++)
        if (award_at(awards, i)->unit == balance->unit &&
            award_at(awards, i)->days.last >= past->days.first)
            g_array_append_vals(own, award_at(awards, i), 1);
    g_autofree Amount *drawn = g_new0(Amount, own->len);
    Replay replay = {balance,
                     past,
                     own,
                     MIN(balance->span.last, past->days.last),
                     prepaid_new(awards),
                     drawn,
                     balance->unit == IN_MONEY ? bill_of_lab(past->entries, lab->account)
                                               : (LabBill){0},
                     0};
    balance->as_of = past->paced.last;
    if (past->by_day)
        start_series(&replay);
    for (unsigned i = 0; i < past->months->len; i++) {
        const MonthUse *use = past->months->pdata[i];
        replay_month(&replay, g_hash_table_lookup(use->labs, lab), use->month);
    }
    sum_up(&replay);
    prepaid_free(replay.prepaid);
}
