/* tally.c - a period's waste, added up from the runs that the figures read anyway. */
#include "books/waste/tally.h"

#include "books/waste/idle_trend.h"
#include "books/waste/suggest.h"
#include "fairbill/slurm/assoc.h"

/* A habit must also save one part in so many of its lab's billing. */
enum { LEAST_PART_OF_LAB = 200 };

/* Advice is for after the period, so it follows the partitions as they are by then. */
enum { DAYS_UNTIL_READ = 7 };

/* One user in one lab. */
typedef struct {
    MemberRuns runs;
    const LabFigures *lab;
} Member;

struct WasteTally {
    Books *books;
    const FiguresQuery *query;
    HourPrices prices;
    IdleMeter *meter;
    RunGroups *groups;
    GroupBy *members;         /* a row's data is a Member */
    GroupBy *hardware;        /* a row's data is one of `hardware_sums` */
    GPtrArray *hardware_sums; /* of NamedWaste */
    int64_t *midnights;       /* of each day of the period, and of the next */
    IdleHours *days;
    int64_t measured_runs;
};

WasteTally *waste_tally_new(Books *books, const FiguresQuery *query, HourPrices prices)
{
    Period period = query->coverage->period;
    WasteTally *tally = g_new(WasteTally, 1);
    *tally = (WasteTally){.books = books,
                          .query = query,
                          .prices = prices,
                          .meter = idle_meter_new(books, query->policy),
                          .groups = run_groups_new(),
                          .members = group_by_new(books, &(Grouping){{KEY_LAB, KEY_USER}, 2}, 0),
                          .hardware = group_by_new(books, &(Grouping){{KEY_HARDWARE}, 1}, 0),
                          .hardware_sums = g_ptr_array_new_with_free_func(g_free),
                          .midnights = g_new(int64_t, period_days(period) + 1),
                          .days = g_new0(IdleHours, period_days(period))};
    for (int day = 0; day <= period_days(period); day++)
        tally->midnights[day] = zone_day_start(books->site->zone, period.first + day);
    return tally;
}

void waste_tally_free(WasteTally *tally)
{
    run_groups_free(tally->groups);
    idle_meter_free(tally->meter);
    const GPtrArray *members = group_by_rows(tally->members);
    for (unsigned i = 0; i < members->len; i++) {
        Member *member = ((TotalsRow *)members->pdata[i])->data;
        g_ptr_array_unref(member->runs.groups);
        g_free(member);
    }
    group_by_free(tally->members);
    group_by_free(tally->hardware);
    g_ptr_array_unref(tally->hardware_sums);
    g_free(tally->midnights);
    g_free(tally->days);
    g_free(tally);
}

static MemberRuns *member_of(WasteTally *tally, const LabFigures *lab, const PricedUse *priced)
{
    TotalsRow *row = group_by_row(tally->members, priced);
    if (G_UNLIKELY(!row->data)) {
        Member member = {{{.name = row->labels[1]}, g_ptr_array_new()}, lab};
        row->data = g_memdup2(&member, sizeof member);
    }
    return &((Member *)row->data)->runs;
}

static NamedWaste *hardware_of(WasteTally *tally, const PricedUse *priced)
{
    TotalsRow *row = group_by_row(tally->hardware, priced);
    if (G_UNLIKELY(!row->data)) {
        row->data = g_memdup2(&(NamedWaste){.name = row->labels[0]}, sizeof(NamedWaste));
        g_ptr_array_add(tally->hardware_sums, row->data);
    }
    return row->data;
}

static void named_waste_add(NamedWaste *sum, const Efficiency *use, double money)
{
    efficiency_add(&sum->use, use);
    sum->money += money;
}

static void spread_over_days(WasteTally *tally, const StoredRun *run, IdleHours hours)
{
    Period period = tally->query->coverage->period;
    const int64_t *midnights = tally->midnights;
    int64_t from = MAX(run_billed_start(&run->times), midnights[0]);
    int64_t to = MIN(run->times.end, midnights[period_days(period)]);
    for (int day = MAX(run->holding.start_day - period.first, 0); midnights[day] < to; day++) {
        double part =
            (double)(MIN(to, midnights[day + 1]) - MAX(from, midnights[day])) / (double)(to - from);
        tally->days[day].measured += part * hours.measured;
        tally->days[day].idle += part * hours.idle;
    }
}

void waste_tally_add(WasteTally *tally, const LabFigures *lab, const PricedUse *priced)
{
    const StoredRun *run = priced->run;
    const Charge *charge = priced->charge;
    const HourPrices *prices = &tally->prices;
    MemberRuns *member = member_of(tally, lab, priced);
    MeteredRun metered;
    double price = 0;
    if (idle_meter_read(tally->meter, run, charge, METER_RUNNING, &metered)) {
        const Efficiency *use = &metered.efficiency;
        double idle = amount_hours(use->idle);
        price = prices->of_run ? prices->of_run(prices->context, run, NULL) : 0;
        named_waste_add(&member->waste, use, idle * price);
        named_waste_add(hardware_of(tally, priced), use, idle * price);
        if (metered.weights)
            spread_over_days(tally, run, (IdleHours){amount_hours(use->measured), idle});
        tally->measured_runs++;
    }
    if (lab->detailed)
        run_groups_add(tally->groups, member, run, charge, &metered, price);
}

/* Of pointers to what begins with a NamedWaste. */
static int by_idle(const void *left, const void *right)
{
    const NamedWaste *one = *(NamedWaste *const *)left, *other = *(NamedWaste *const *)right;
    if (one->use.idle != other->use.idle)
        return one->use.idle > other->use.idle ? -1 : 1;
    return strcmp(one->name, other->name);
}

static bool is_worth_telling(const Suggestion *suggestion, Amount least)
{
    return suggestion->saved >= least &&
           (suggestion->money == 0 || suggestion->money >= FINDING_LEAST_MONEY);
}

static void offer_habit(LabWaste *lab, const Habit *habit)
{
    if (!lab->habits)
        lab->habits = g_new0(Habit, WASTE_MOST_HABITS);
    size_t at = lab->habit_count;
    for (; at > 0 && lab->habits[at - 1].suggestion.saved < habit->suggestion.saved; at--)
        if (at < WASTE_MOST_HABITS)
            lab->habits[at] = lab->habits[at - 1];
    if (at < WASTE_MOST_HABITS) {
        lab->habits[at] = *habit;
        lab->habit_count = MIN(lab->habit_count + 1, WASTE_MOST_HABITS);
    }
}

/* Statements give savings in money where there is any. */
static int by_money_saved(const void *left, const void *right)
{
    const Suggestion *one = &((const Habit *)left)->suggestion;
    const Suggestion *other = &((const Habit *)right)->suggestion;
    if (one->money != other->money)
        return one->money > other->money ? -1 : 1;
    if (one->saved != other->saved)
        return one->saved > other->saved ? -1 : 1;
    uint32_t first = ((const Habit *)left)->job.number, second = ((const Habit *)right)->job.number;
    return (first > second) - (first < second);
}

static void find_habits(const SuggestContext *context, const GPtrArray *groups, LabWaste *lab)
{
    double core = pricing_core_weight(&context->books->site->pricing);
    for (unsigned i = 0; i < groups->len; i++) {
        const LikeRuns *group = groups->pdata[i];
        Amount least = MAX(context->lab->standing->usage.billing / LEAST_PART_OF_LAB,
                           amount_of_hours(FINDING_LEAST_HOURS * core));
        if (lab->habit_count == WASTE_MOST_HABITS)
            least = lab->habits[WASTE_MOST_HABITS - 1].suggestion.saved;
        Habit habit;
        if (group->billing >= least && suggest_for(context, group, &habit) &&
            is_worth_telling(&habit.suggestion, least))
            offer_habit(lab, &habit);
    }
}

static void lab_waste_free(void *data)
{
    LabWaste *lab = data;
    g_ptr_array_unref(lab->members);
    g_free(lab->habits);
    g_free(lab);
}

static LabWaste *lab_in(Waste *waste, const char *account)
{
    LabWaste *lab = g_hash_table_lookup(waste->by_account, account);
    if (!lab) {
        lab = g_new(LabWaste, 1);
        *lab = (LabWaste){.sum.name = account, .members = g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(waste->labs, lab);
        g_hash_table_insert(waste->by_account, (char *)account, lab);
    }
    return lab;
}

static bool has_measured_runs(const Efficiency *use)
{
    return use->measured > 0 || efficiency_knows_idle(use);
}

static void sum_members(const WasteTally *tally, Waste *waste)
{
    const FiguresQuery *query = tally->query;
    Period period = query->coverage->period;
    Day read_on = period.last + DAYS_UNTIL_READ;
    g_autoptr(GArray) offers =
        query->statements ? offers_on(tally->books, query->policy, read_on) : NULL;
    const GPtrArray *members = group_by_rows(tally->members);
    for (unsigned i = 0; i < members->len; i++) {
        const Member *member = ((const TotalsRow *)members->pdata[i])->data;
        const NamedWaste *sum = &member->runs.waste;
        if (!has_measured_runs(&sum->use))
            continue;
        LabWaste *lab = lab_in(waste, member->lab->standing->lab->account);
        named_waste_add(&lab->sum, &sum->use, sum->money);
        named_waste_add(&waste->sum, &sum->use, sum->money);
        if (!member->lab->detailed || !offers)
            continue;
        g_ptr_array_add(lab->members, g_memdup2(sum, sizeof *sum));
        find_habits(
            &(SuggestContext){tally->books, period, read_on, offers, tally->prices, member->lab},
            member->runs.groups, lab);
    }
    g_ptr_array_sort(waste->labs, by_idle);
    for (unsigned i = 0; i < waste->labs->len; i++) {
        LabWaste *lab = waste->labs->pdata[i];
        g_ptr_array_sort(lab->members, by_idle);
        if (lab->habits)
            qsort(lab->habits, lab->habit_count, sizeof(Habit), by_money_saved);
    }
}

bool waste_tally_finish(WasteTally *tally, Figures *figures, GError **error)
{
    if (tally->measured_runs == 0)
        return true;
    Waste *waste = figures->waste = g_new(Waste, 1);
    *waste = (Waste){.labs = g_ptr_array_new_with_free_func(lab_waste_free),
                     .hardware = g_ptr_array_ref(tally->hardware_sums),
                     .days = g_steal_pointer(&tally->days),
                     .by_account = g_hash_table_new(account_hash, account_equal)};
    sum_members(tally, waste);
    g_ptr_array_sort(waste->hardware, by_idle);
    return idle_trend_read(tally->books, tally->query, tally->measured_runs, figures, error);
}

void waste_free(Waste *waste)
{
    g_hash_table_unref(waste->by_account);
    g_ptr_array_unref(waste->labs);
    g_ptr_array_unref(waste->hardware);
    g_free(waste->days);
    g_free(waste);
}

const LabWaste *waste_of_lab(const Waste *waste, const char *account)
{
    return waste ? g_hash_table_lookup(waste->by_account, account) : NULL;
}
