/* spending.c - each month's use by lab and day, with all that prepaid awards pay for. */
#include "finance/budgets/spending.h"

#include "finance/bills/lines.h"
#include "finance/budgets/awards.h"
#include "finance/budgets/refunds.h"
#include "finance/charging/usage_lines.h"
#include "finance/closing/month_cache.h"

typedef struct {
    Period month;
    const Closing *closing;
    MonthUse *billed; /* all that closings in force kept for it */
    Day last_billed;  /* the first day of the last of their months */
    MonthUse *now;    /* NULL where that is no different */
    bool drawn;       /* all that it can draw has been drawn */
    MonthUse *earlier;
} SpentMonth;

struct Spending {
    Months *months;
    GHashTable *awards;
    GHashTable *prepaid; /* Lab -> Prepaid */
    GHashTable *spent;   /* first day -> SpentMonth */
    GArray *covered;     /* of Period: the months, in order, that meet a prepaid award */
    bool ever_prepaid;   /* some closing has billed anything as prepaid */
    Refunds *refunds;    /* NULL until a month is needed */
    MonthCache *cache;
};

static void spent_month_free(void *data)
{
    SpentMonth *spent = data;
    month_use_free(spent->billed);
    month_use_free(spent->now);
    month_use_free(spent->earlier);
    g_free(spent);
}

static void spending_free(Spending *spending)
{
    g_clear_pointer(&spending->awards, g_hash_table_unref);
    g_hash_table_unref(spending->prepaid);
    g_hash_table_unref(spending->spent);
    g_array_unref(spending->covered);
    g_clear_pointer(&spending->refunds, refunds_free);
    g_clear_pointer(&spending->cache, month_cache_free);
    g_free(spending);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spending, spending_free)

static int64_t last_source(const Months *months, Period month)
{
    return last_source_of_month(months->sources, months->books->site->zone, month);
}

static bool has_prepaid_in(const GArray *awards, Period month)
{
    for (unsigned i = 0; i < awards->len && award_at(awards, i)->prepaid; i++)
        if (periods_meet(award_at(awards, i)->days, month))
            return true;
    return false;
}

static bool any_prepaid_in(GHashTable *awards, Period month)
{
    GHashTableIter labs;
    void *own;
    for (g_hash_table_iter_init(&labs, awards); g_hash_table_iter_next(&labs, NULL, &own);)
        if (has_prepaid_in(own, month))
            return true;
    return false;
}

static Spending *spending_of(Months *months, GError **error)
{
    if (months->spending)
        return months->spending;
    g_autoptr(Spending) spending = g_new(Spending, 1);
    *spending = (Spending){.months = months,
                           awards_read(months->books, error),
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)prepaid_free),
                           g_hash_table_new_full(NULL, NULL, NULL, spent_month_free),
                           g_array_new(false, false, sizeof(Period))};
    if (!spending->awards ||
        (months->closings->len > 0 &&
         !store_has_prepaid(months->books->store, &spending->ever_prepaid, error)))
        return NULL;
    Period span = months_on_record(months);
    for (Period month = first_month_of(span); !period_is_empty(month);
         month = next_month_of(span, month))
        if (any_prepaid_in(spending->awards, month))
            g_array_append_val(spending->covered, month);
    months->free_spending = spending_free;
    return months->spending = g_steal_pointer(&spending);
}

GHashTable *months_awards(Months *months, GError **error)
{
    const Spending *spending = spending_of(months, error);
    return spending ? spending->awards : NULL;
}

static Prepaid *prepaid_of(Spending *spending, const Lab *lab)
{
    Prepaid *prepaid = g_hash_table_lookup(spending->prepaid, lab);
    if (!prepaid) {
        prepaid = prepaid_new(g_hash_table_lookup(spending->awards, lab));
        g_hash_table_insert(spending->prepaid, (Lab *)lab, prepaid);
    }
    return prepaid;
}

/* What closings of months up to that of `until` kept for a month. */
static MonthUse *read_billed(const Months *months, Period month, Day until, Day *last,
                             GError **error)
{
    g_autoptr(MonthUse) use = month_use_new(months->books->site, month);
    for (unsigned i = 0; i < months->closings->len; i++) {
        const Closing *closing = months->closings->pdata[i];
        g_autoptr(GBytes) packed = NULL;
        if (!closing->in_force || closing->month.first < month.first ||
            closing->month.first > until)
            continue;
        if (!store_closed_use(months->books->store, closing->id, month, &packed, error) ||
            (packed && !month_use_add_packed(use, text_of_bytes(packed), error)))
            return NULL;
        if (packed && last)
            *last = closing->month.first;
    }
    return g_steal_pointer(&use);
}

static bool has_later_records(const Months *months, Period month)
{
    return last_source(months, period_month(month.first, 1)) > 0;
}

/* The name that a month's use is cached under. */
static char *cache_name(Spending *spending, Period month, GError **error)
{
    Months *months = spending->months;
    const Closing *closing = months_closing(months, month);
    MonthBounds bounds;
    if (!months_bounds(months, month, &bounds, error) ||
        (!spending->cache &&
         !(spending->cache = month_cache_new(months->books, months->asked, error))))
        return NULL;
    return g_strdup_printf("use %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                           closing ? closing->id : 0, bounds.from, bounds.to);
}

/* Before any draw. The latest month changes every day, so it is not worth keeping. */
static MonthUse *price_month(Spending *spending, Period month, GError **error)
{
    Months *months = spending->months;
    g_autoptr(MonthUse) use = month_use_new(months->books->site, month);
    if (last_source(months, month) == 0)
        return g_steal_pointer(&use);
    g_autofree char *name = cache_name(spending, month, error);
    if (!name)
        return NULL;
    g_autoptr(GBytes) packed = month_cache_get(spending->cache, name, month);
    if (packed)
        return month_use_add_packed(use, text_of_bytes(packed), error) ? g_steal_pointer(&use)
                                                                       : NULL;
    Charger *charger = months_charger(months, month, error);
    if (!charger || !month_use_add_usage(use, months_sums(months, charger, false, NULL), error))
        return NULL;
    if (has_later_records(months, month)) {
        packed = month_use_pack(use);
        month_cache_put(spending->cache, name, month, packed);
    }
    return g_steal_pointer(&use);
}

static void expect_month(Spending *spending, Period month, GArray *readers)
{
    Months *months = spending->months;
    const Closing *closing = months_closing(months, month);
    if (last_source(months, month) == 0 ||
        (closing && !closing->early_rules && months_settled(months, closing)))
        return;
    g_autofree char *name = cache_name(spending, month, NULL);
    g_autoptr(GBytes) packed = name ? month_cache_get(spending->cache, name, month) : NULL;
    Charger *charger = name && !packed ? months_charger(months, month, NULL) : NULL;
    if (charger)
        months_sums(months, charger, false, readers);
}

void months_expect_use(Months *months, Period days, GArray *readers)
{
    Spending *spending = spending_of(months, NULL);
    if (!spending)
        return;
    for (unsigned i = 0; i < spending->covered->len; i++)
        if (g_array_index(spending->covered, Period, i).last < days.first)
            expect_month(spending, g_array_index(spending->covered, Period, i), readers);
    for (Period part = first_month_of(days); !period_is_empty(part);
         part = next_month_of(days, part))
        expect_month(spending, period_month(part.first, 0), readers);
}

/* Releases before 0.3.0 kept no daily use, and nothing was prepaid under them. */
static bool is_early(const SpentMonth *spent)
{
    return spent->closing && spent->closing->early_rules;
}

static bool find_stamp(Spending *spending, Period month, int64_t *stamp, GError **error)
{
    if (!refunds_stamp(spending->refunds, month, stamp, error))
        return false;
    *stamp += last_source(spending->months, month);
    return true;
}

/* The month's use as it is now. A closed month keeps its draws, and an open one starts afresh. */
static bool reprice(Spending *spending, SpentMonth *spent, GError **error)
{
    g_autoptr(MonthUse) now = price_month(spending, spent->month, error);
    if (!now || !refunds_draw(spending->refunds, now, error) ||
        !find_stamp(spending, spent->month, &now->stamp, error))
        return false;
    GHashTableIter labs;
    void *lab, *billed;
    g_hash_table_iter_init(&labs, spent->billed->labs);
    while (spent->closing && !is_early(spent) && g_hash_table_iter_next(&labs, &lab, &billed)) {
        LabMonth *own = month_use_lab(now, ((const Lab *)lab)->account);
        for (unsigned i = 0; i < ((const LabMonth *)billed)->draws->len; i++)
            if (draw_at(billed, i)->kind != DRAW_REFUND)
                g_array_append_vals(own->draws, draw_at(billed, i), 1);
        prepaid_give_back(prepaid_of(spending, lab), own, spent->month);
    }
    spent->now = g_steal_pointer(&now);
    return true;
}

/* Reads what was billed for a month. If it is closed, its draws come off the balances, less any
 * that it has to give back. */
static SpentMonth *spent_month(Spending *spending, Period month, GError **error)
{
    SpentMonth *spent = g_hash_table_lookup(spending->spent, GINT_TO_POINTER(month.first));
    if (spent)
        return spent;
    spent = g_new(SpentMonth, 1);
    *spent = (SpentMonth){.month = month, .closing = months_closing(spending->months, month)};
    g_hash_table_insert(spending->spent, GINT_TO_POINTER(month.first), spent);
    spent->billed = read_billed(spending->months, month, DAY_LATEST, &spent->last_billed, error);
    if (!spent->billed || !spent->closing || is_early(spent))
        return spent->billed ? spent : NULL;
    GHashTableIter labs;
    void *lab, *own;
    for (g_hash_table_iter_init(&labs, spent->billed->labs);
         g_hash_table_iter_next(&labs, &lab, &own);)
        prepaid_count(prepaid_of(spending, lab), own);
    int64_t stamp;
    return find_stamp(spending, month, &stamp, error) &&
                   (stamp == spent->billed->stamp || reprice(spending, spent, error))
               ? spent
               : NULL;
}

static bool undo_twice_spent(Spending *spending, SpentMonth *spent, GError **error)
{
    GHashTableIter labs;
    void *lab, *billed;
    g_hash_table_iter_init(&labs, spent->billed->labs);
    while (spent->closing && !is_early(spent) && g_hash_table_iter_next(&labs, &lab, &billed)) {
        Prepaid *prepaid = prepaid_of(spending, lab);
        if (!prepaid_spent_twice(prepaid, billed))
            continue;
        if (!spent->now && !reprice(spending, spent, error))
            return false;
        prepaid_undo_twice_spent(prepaid, g_hash_table_lookup(spent->now->labs, lab));
    }
    return true;
}

/* Closed months have the first claim on an award, even over open ones before them. */
static bool count_closed_months(Spending *spending, GError **error)
{
    spending->refunds = refunds_read(spending->months, error);
    const GArray *covered = spending->covered;
    for (unsigned i = 0; spending->refunds && i < covered->len; i++)
        if (!spent_month(spending, g_array_index(covered, Period, i), error))
            return false;
    for (unsigned i = covered->len; spending->refunds && i-- > 0;)
        if (!undo_twice_spent(
                spending, spent_month(spending, g_array_index(covered, Period, i), NULL), error))
            return false;
    return spending->refunds != NULL;
}

static bool draw_month(Spending *spending, SpentMonth *spent, GError **error)
{
    if (spent->drawn)
        return true;
    if ((!spent->closing || is_early(spent)) && !reprice(spending, spent, error))
        return false;
    spent->drawn = true;
    if (!spent->now || is_early(spent))
        return true;
    GHashTableIter labs;
    void *lab, *own;
    for (g_hash_table_iter_init(&labs, spent->now->labs);
         g_hash_table_iter_next(&labs, &lab, &own);) {
        const LabMonth *billed =
            spent->closing ? g_hash_table_lookup(spent->billed->labs, lab) : NULL;
        const GArray *awards = g_hash_table_lookup(spending->awards, lab);
        if (!spent->closing)
            prepaid_list(prepaid_of(spending, lab), own, spent->month);
        if (awards && award_at(awards, 0)->prepaid)
            prepaid_draw(prepaid_of(spending, lab), own, billed, spent->month);
    }
    return true;
}

/* Months draw in order, so the answer does not depend on which of them are asked for. */
static SpentMonth *drawn_month(Months *months, Period month, GError **error)
{
    Spending *spending = spending_of(months, error);
    if (!spending || (!spending->refunds && !count_closed_months(spending, error)))
        return NULL;
    for (unsigned i = 0; i < spending->covered->len; i++) {
        Period earlier = g_array_index(spending->covered, Period, i);
        if (earlier.first >= month.first)
            break;
        SpentMonth *spent = spent_month(spending, earlier, NULL);
        if (!is_early(spent) && !draw_month(spending, spent, error)) {
            g_prefix_error(error, "cannot tell what %s left of the prepaid awards: ",
                           period_words(earlier).text);
            return NULL;
        }
    }
    SpentMonth *spent = spent_month(spending, month, error);
    return spent && draw_month(spending, spent, error) ? spent : NULL;
}

static Day next_open_month(const Months *months, Period month)
{
    while (months_closing(months, month))
        month = period_month(month.first, 1);
    return month.first;
}

const MonthUse *months_use(Months *months, Period month, Day until, GError **error)
{
    SpentMonth *spent = drawn_month(months, month, error);
    if (!spent)
        return NULL;
    if (spent->now && (is_early(spent) || next_open_month(months, month) <= until))
        return spent->now;
    if (spent->last_billed <= until)
        return spent->billed;
    month_use_free(spent->earlier);
    return spent->earlier = read_billed(months, month, until, NULL, error);
}

static bool can_be_prepaid(const Spending *spending, Period month)
{
    const Closing *closing = months_closing(spending->months, month);
    return !(closing && closing->early_rules) &&
           ((closing && spending->ever_prepaid) || any_prepaid_in(spending->awards, month));
}

void months_expect_prepaid(Months *months, Period month, GArray *readers)
{
    const Spending *spending = spending_of(months, NULL);
    if (spending && can_be_prepaid(spending, month))
        months_expect_use(months, month, readers);
}

GHashTable *months_prepaid_labs(Months *months, Period month, GError **error)
{
    const Spending *spending = spending_of(months, error);
    g_autoptr(MonthUse) billed =
        spending ? read_billed(months, month, DAY_LATEST, NULL, error) : NULL;
    if (!billed)
        return NULL;
    GHashTable *found = g_hash_table_new(NULL, NULL);
    GHashTableIter labs;
    void *lab, *own;
    for (g_hash_table_iter_init(&labs, spending->awards);
         g_hash_table_iter_next(&labs, &lab, &own);)
        if (has_prepaid_in(own, month))
            g_hash_table_add(found, lab);
    for (g_hash_table_iter_init(&labs, billed->labs); g_hash_table_iter_next(&labs, &lab, &own);)
        if (((const LabMonth *)own)->draws->len > 0)
            g_hash_table_add(found, lab);
    return found;
}

/* NULL too, with no error, where nothing in the month can be prepaid. */
static bool find_prepaid_month(Months *months, Period month, const SpentMonth **spent,
                               GError **error)
{
    const Spending *spending = spending_of(months, error);
    *spent = NULL;
    if (!spending || !can_be_prepaid(spending, month))
        return spending != NULL;
    *spent = drawn_month(months, month, error);
    return *spent != NULL;
}

bool months_prepaid(Months *months, Period month, const MonthUse **use, GError **error)
{
    const SpentMonth *spent;
    bool found = find_prepaid_month(months, month, &spent, error);
    *use = !spent ? NULL : spent->now ? spent->now : spent->billed;
    return found;
}

bool months_prepaid_changed(Months *months, Period month, bool *changed, GError **error)
{
    const SpentMonth *spent;
    bool found = find_prepaid_month(months, month, &spent, error);
    *changed = spent && spent->now;
    return found;
}

bool closing_keep_use(Months *months, const Closing *closing, GError **error)
{
    Period span = {months_closed_since(months, closing->month), closing->month.last};
    for (Period month = first_month_of(span); !period_is_empty(month);
         month = next_month_of(span, month)) {
        const Closing *own = months_closing(months, month);
        if (own && own->early_rules)
            continue;
        const SpentMonth *spent = drawn_month(months, month, error);
        if (!spent)
            return false;
        if (!spent->now)
            continue;
        g_autoptr(MonthUse) change = month_use_new(months->books->site, month);
        month_use_add(change, spent->now, 1);
        month_use_add(change, spent->billed, -1);
        g_autoptr(GBytes) packed = month_use_pack(change);
        if (!store_add_closed_use(months->books->store, closing->id, month, packed, error))
            return false;
    }
    return true;
}
