/* purchase_value.c - what contributors bought, and what they got for it. */
#include "finance/contributions/purchase_value.h"

#include "fairbill/base/slots.h"
#include "fairbill/books/group_by.h"
#include "fairbill/books/standing.h"
#include "fairbill/finance/payback.h"
#include "finance/closing/month_cache.h"
#include "finance/contributions/node_use.h"

#include <math.h>

typedef struct {
    Books *books;
    const Coverage *coverage; /* of the value's period */
    Policy *policy;
    ShareSettings shares;
    const Totals *by_month; /* BY_LAB_AND_MONTH; NULL where the parts need no prices */
    GArray *usage;          /* of NamedUsage, for the whole period */
    ContributionValue *value;
    GHashTable *labs; /* account -> LabWorth */
} Appraisal;

static void appraisal_clear(Appraisal *appraisal)
{
    g_hash_table_unref(appraisal->labs);
    g_clear_pointer(&appraisal->usage, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Appraisal, appraisal_clear)

void value_free(ContributionValue *value)
{
    if (!value)
        return;
    g_free(value->labs);
    g_free(value->purchases);
    g_free(value->old_policy);
    g_free(value->new_policy);
    g_free(value);
}

double value_whole_units(const ContributionValue *value, Money money)
{
    return (double)money / pow(10, value->ledger->cost_decimals);
}

double value_per_thousand(const ContributionValue *value, const Worth *worth, double share)
{
    return 1000 * share / value_whole_units(value, worth->serving_cost);
}

static int by_account(const void *a, const void *b)
{
    return strcmp(((const LabWorth *)a)->lab->account, ((const LabWorth *)b)->lab->account);
}

static void list_lab(GArray *labs, GHashTable *seen, const Lab *lab, const LabStanding *standing)
{
    LabWorth worth = {.lab = lab, .current = standing, .fraction = standing ? standing->share : 0};
    if (g_hash_table_add(seen, (char *)lab->account))
        g_array_append_val(labs, worth);
}

/* A contributor whose hardware and jobs are all gone is still listed. */
static void list_labs(Appraisal *appraisal, const Standings *standings)
{
    ContributionValue *value = appraisal->value;
    const Ledger *ledger = value->ledger;
    g_autoptr(GArray) labs = g_array_new(false, false, sizeof(LabWorth));
    for (size_t i = 0; i < standings->count; i++)
        list_lab(labs, appraisal->labs, standings->labs[i].lab, &standings->labs[i]);
    for (size_t i = 0; i < ledger->count; i++)
        list_lab(labs, appraisal->labs, site_lab(appraisal->books->site, ledger->purchases[i].lab),
                 NULL);
    g_array_sort(labs, by_account);
    value->labs = g_array_steal(labs, &value->lab_count);
    for (size_t i = 0; i < value->lab_count; i++)
        g_hash_table_insert(appraisal->labs, (char *)value->labs[i].lab->account, &value->labs[i]);

    value->purchases = g_new0(PurchaseWorth, ledger->count);
    for (size_t i = 0; i < ledger->count; i++) {
        LabWorth *owner = g_hash_table_lookup(appraisal->labs, ledger->purchases[i].lab);
        owner->contributor = true;
        value->purchases[i] = (PurchaseWorth){.purchase = &ledger->purchases[i], .owner = owner};
    }
}

static size_t owner_index(const ContributionValue *value, size_t purchase)
{
    return (size_t)(value->purchases[purchase].owner - value->labs);
}

/* For each purchase, pro-rated over the days. */
static double *mean_shares(const Appraisal *appraisal, Period days, GError **error)
{
    const Ledger *ledger = appraisal->value->ledger;
    g_autofree double *means = g_new0(double, ledger->count + 1);
    for (size_t i = 0; i < ledger->count; i++) {
        g_autofree double *daily = g_new0(double, period_days(days));
        if (!purchase_add_shares(ledger, &ledger->purchases[i], appraisal->policy, days, daily,
                                 error))
            return NULL;
        for (int day = 0; day < period_days(days); day++)
            means[i] += daily[day];
        means[i] /= period_days(days);
    }
    return g_steal_pointer(&means);
}

static ShareHours lab_yield(const Standings *standings, const char *account)
{
    const LabStanding *lab = standings_find(standings, account);
    return lab ? (ShareHours){.entitled = lab->share * amount_hours(standings->sum.billing),
                              .used = amount_hours(lab->usage.billing)}
               : (ShareHours){0};
}

/* Adds some days to every `to_date`. */
static void add_yields(ContributionValue *value, const Standings *standings,
                       const Coverage *coverage, const double *means)
{
    g_autofree double *purchased = g_new0(double, value->lab_count + 1);
    for (size_t i = 0; i < value->ledger->count; i++)
        purchased[owner_index(value, i)] += means[i];
    for (size_t i = 0; i < value->lab_count; i++) {
        ShareHours lab = lab_yield(standings, value->labs[i].lab->account);
        value->labs[i].worth.to_date.entitled += lab.entitled;
        value->labs[i].worth.to_date.used += lab.used;
    }
    for (size_t i = 0; i < value->ledger->count; i++) {
        const Purchase *purchase = &value->ledger->purchases[i];
        ShareHours *yield = &value->purchases[i].worth.to_date;
        ShareHours *owners = &value->labs[owner_index(value, i)].worth.to_date;
        ShareHours lab = lab_yield(standings, purchase->lab);
        double part =
            means[i] > 0 ? means[i] / (value->base_share + purchased[owner_index(value, i)]) : 0;
        double delivered = purchase->has_cost ? part * lab.used : 0;
        Money cost = purchase_write_off(purchase, standings->period, coverage);
        yield->entitled += part * lab.entitled;
        yield->used += part * lab.used;
        yield->delivered += delivered;
        yield->written_off += cost;
        owners->delivered += delivered;
        owners->written_off += cost;
    }
}

/* Each lab that ran, with its billing hours. */
#define HOURS_BY_LAB G_VARIANT_TYPE("a(ayd)")

/* NULL where the policy cannot price the days. Whole months are priced only once. */
static GVariant *hours_by_lab(const Appraisal *appraisal, const MonthCache *cache, Period days)
{
    static const char name[] = "billing by lab";
    g_autoptr(GBytes) kept = period_is_month(days) ? month_cache_get(cache, name, days) : NULL;
    if (kept)
        return g_variant_ref_sink(g_variant_new_from_bytes(HOURS_BY_LAB, kept, false));
    g_autoptr(Totals) totals = books_totals(
        appraisal->books,
        &(TotalsQuery){.period = days, .policy = appraisal->policy, .grouping = BY_LAB}, NULL);
    if (!totals)
        return NULL;
    GVariantBuilder labs;
    g_variant_builder_init(&labs, HOURS_BY_LAB);
    for (size_t i = 0; i < totals->count; i++) {
        const TotalsRow *row = totals_row(totals, i);
        g_variant_builder_add(&labs, "(^ayd)", row->labels[0], amount_hours(row->usage.billing));
    }
    GVariant *hours = g_variant_ref_sink(g_variant_builder_end(&labs));
    kept = g_variant_get_data_as_bytes(hours);
    if (period_is_month(days))
        month_cache_put(cache, name, days, kept);
    return hours;
}

/* Of usage, they have only the billing. */
static Standings *earlier_standings(const Appraisal *appraisal, const MonthCache *cache,
                                    const Coverage *coverage)
{
    g_autoptr(GVariant) by_lab = hours_by_lab(appraisal, cache, coverage->period);
    if (!by_lab)
        return NULL;
    g_autoptr(GArray) usage = g_array_new(false, false, sizeof(NamedUsage));
    for (size_t i = 0; i < g_variant_n_children(by_lab); i++) {
        NamedUsage lab = {0};
        double hours;
        g_variant_get_child(by_lab, i, "(^&ayd)", &lab.name, &hours);
        lab.usage.billing = amount_of_hours(hours);
        g_array_append_val(usage, lab);
    }
    return books_standings(appraisal->books, coverage, appraisal->policy, &appraisal->shares, usage,
                           NULL);
}

/* An old month that is incomplete, or that this policy cannot price, is left out and counted. */
static bool add_earlier_days(Appraisal *appraisal, const MonthCache *cache, Period days)
{
    g_autoptr(Coverage) coverage = coverage_of_days(appraisal->coverage, days);
    g_autoptr(Standings) standings =
        coverage->missing_days > 0 ? NULL : earlier_standings(appraisal, cache, coverage);
    g_autofree double *means = standings ? mean_shares(appraisal, days, NULL) : NULL;
    if (means)
        add_yields(appraisal->value, standings, coverage, means);
    return means != NULL;
}

static bool add_earlier_months(Appraisal *appraisal, GError **error)
{
    ContributionValue *value = appraisal->value;
    Period stored;
    g_autoptr(MonthCache) cache =
        month_cache_new(appraisal->books, policy_opened_as(appraisal->policy), error);
    if (!cache || !store_span(appraisal->books->store, &stored, error))
        return false;
    Day first_bought = DAY_LATEST;
    for (size_t i = 0; i < value->ledger->count; i++)
        first_bought = MIN(first_bought, value->ledger->purchases[i].service.first);
    Day earliest = MAX(stored.first, first_bought);

    int passed = 0;
    for (Day last = value->period.first - 1; last >= earliest;) {
        Period days = {period_month(last, 0).first, last};
        bool added = add_earlier_days(appraisal, cache, days);
        if (added) {
            value->since = days.first;
            value->months_left_out = passed;
        }
        passed += !added;
        last = days.first - 1;
    }
    return true;
}

static bool note_holding(Appraisal *appraisal, const Purchase *purchase, double mean, Worth *worth,
                         GError **error)
{
    Period period = appraisal->value->period, days = period_overlap(purchase->service, period);
    double count = purchase->count * MAX(period_days(days), 0) / period_days(period);
    *(purchase->model->is_gpu ? &worth->gpus : &worth->cores) = count;
    worth->purchased_share = mean;
    worth->has_cost = purchase->has_cost && purchase->service.first <= period.last;
    worth->cost = worth->has_cost ? purchase->cost : 0;
    worth->serving_cost = count > 0 ? worth->cost : 0;
    if (period_holds(purchase->service, period.last) &&
        !purchase_share_on(appraisal->value->ledger, purchase, appraisal->policy, period.last,
                           &worth->final_share, error))
        return false;
    if (purchase_expires_soon(purchase, period.last))
        worth->expiring_share = worth->final_share;
    return true;
}

/* One side of the site's comparison, by the weights of the period's last day. */
static char *note_shares_under(Appraisal *appraisal, const char *name, size_t field, GError **error)
{
    ContributionValue *value = appraisal->value;
    Policy *policy = books_policy(appraisal->books, name, error);
    for (size_t i = 0; policy && i < value->ledger->count; i++) {
        PurchaseWorth *item = &value->purchases[i];
        double *share = &G_STRUCT_MEMBER(double, &item->worth, field);
        if (item->worth.serving_cost > 0 &&
            !purchase_share_on(value->ledger, item->purchase, policy, value->period.last, share,
                               NULL))
            *share = NAN;
    }
    return policy ? g_strdup(policy_name(policy)) : NULL;
}

static bool note_both_weights(Appraisal *appraisal, GError **error)
{
    const ReportSettings *report = &appraisal->books->site->report;
    ContributionValue *value = appraisal->value;
    value->old_policy =
        note_shares_under(appraisal, report->compare_old ? report->compare_old : "fp64",
                          offsetof(Worth, old_share), error);
    if (value->old_policy)
        value->new_policy =
            note_shares_under(appraisal, report->compare_new ? report->compare_new : "max-category",
                              offsetof(Worth, new_share), error);
    return value->new_policy != NULL;
}

static bool note_node_use(Appraisal *appraisal, GError **error)
{
    ContributionValue *value = appraisal->value;
    g_autofree NodeUse *uses = g_new0(NodeUse, value->ledger->count);
    if (!books_node_use(appraisal->books, value->ledger, appraisal->coverage, uses,
                        &value->node_days, error))
        return false;
    for (size_t i = 0; i < value->ledger->count; i++) {
        Worth *worth = &value->purchases[i].worth;
        *(value->ledger->purchases[i].model->is_gpu ? &worth->gpu_nodes : &worth->cpu_nodes) =
            uses[i];
    }
    return true;
}

static bool note_slurm_shares(Appraisal *appraisal, GError **error)
{
    ContributionValue *value = appraisal->value;
    ShareSettings tree = {SHARES_TREE, .trees = appraisal->shares.trees};
    value->has_tree = tree.trees->len > 0;
    if (!value->has_tree)
        return true;
    g_autoptr(Standings) standings = books_standings(
        appraisal->books, appraisal->coverage, appraisal->policy, &tree, appraisal->usage, error);
    for (size_t i = 0; standings && i < value->lab_count; i++) {
        const LabStanding *lab = standings_find(standings, value->labs[i].lab->account);
        value->labs[i].slurm_share = lab ? lab->share : 0;
        value->labs[i].usage_fraction = lab ? lab->usage_fraction : 0;
    }
    return standings != NULL;
}

static void worth_add(Worth *sum, const Worth *purchase)
{
    sum->cores += purchase->cores;
    sum->gpus += purchase->gpus;
    sum->purchased_share += purchase->purchased_share;
    sum->has_cost |= purchase->has_cost;
    sum->cost += purchase->cost;
    sum->serving_cost += purchase->serving_cost;
    sum->old_share += purchase->old_share;
    sum->new_share += purchase->new_share;
    sum->final_share += purchase->final_share;
    sum->expiring_share += purchase->expiring_share;
    node_use_add(&sum->cpu_nodes, &purchase->cpu_nodes);
    node_use_add(&sum->gpu_nodes, &purchase->gpu_nodes);
}

static void note_lab(const DailyUse *use, G_GNUC_UNUSED const Charge *charge, void *ran)
{
    *slot_at(ran, bool, use->holding.lab) = true;
}

/* Of NamedUsage, all 0. A partition that the policy cannot price has no bearing on shares. */
static GArray *labs_that_ran(Books *books, Period period, GError **error)
{
    g_autoptr(GArray) ran = slots_new(sizeof(bool));
    g_autoptr(GArray) readers = readers_new();
    add_reader(readers, (DayReader){NULL, period, note_lab, ran});
    if (!books_each_day(books, readers, error))
        return NULL;
    GArray *labs = g_array_new(false, false, sizeof(NamedUsage));
    for (LabId lab = 0; lab < ran->len; lab++)
        if (g_array_index(ran, bool, lab))
            g_array_append_vals(labs, &(NamedUsage){.name = store_lab(books->store, lab)}, 1);
    return labs;
}

/* Each month of the period stands alone, as earlier ones do, so that a quarter is their sum. */
static bool add_months(const Appraisal *appraisal, GError **error)
{
    Period period = appraisal->value->period;
    for (Period days = first_month_of(period); !period_is_empty(days);
         days = next_month_of(period, days)) {
        g_autoptr(Coverage) coverage = coverage_of_days(appraisal->coverage, days);
        g_autoptr(GArray) usage =
            totals_named(appraisal->by_month, period_name(period_month(days.first, 0)).text);
        g_autoptr(Standings) standings = books_standings(
            appraisal->books, coverage, appraisal->policy, &appraisal->shares, usage, error);
        g_autofree double *means = standings ? mean_shares(appraisal, days, error) : NULL;
        if (!means)
            return false;
        add_yields(appraisal->value, standings, appraisal->coverage, means);
    }
    return true;
}

static bool appraise_period(Appraisal *appraisal, GError **error)
{
    ContributionValue *value = appraisal->value;
    appraisal->usage = appraisal->by_month ? totals_named(appraisal->by_month, NULL)
                                           : labs_that_ran(appraisal->books, value->period, error);
    if (!appraisal->usage)
        return false;
    g_autoptr(Standings) standings =
        books_standings(appraisal->books, appraisal->coverage, appraisal->policy,
                        &appraisal->shares, appraisal->usage, error);
    g_autofree double *means = standings ? mean_shares(appraisal, value->period, error) : NULL;
    if (!means)
        return false;
    list_labs(appraisal, standings);
    if (value->parts & VALUE_YIELDS && !add_months(appraisal, error))
        return false;
    for (size_t i = 0; i < value->lab_count; i++)
        value->labs[i].worth.in_period = value->labs[i].worth.to_date;
    for (size_t i = 0; i < value->ledger->count; i++) {
        value->purchases[i].worth.in_period = value->purchases[i].worth.to_date;
        if (!note_holding(appraisal, &value->ledger->purchases[i], means[i],
                          &value->purchases[i].worth, error))
            return false;
    }
    return true;
}

ContributionValue *value_of_usage(Books *books, const Coverage *coverage, Policy *policy,
                                  unsigned parts, const Totals *by_month, GError **error)
{
    const ShareSettings *shares = site_shares(books->site, policy_name(policy));
    g_autoptr(ContributionValue) value = g_new(ContributionValue, 1);
    *value = (ContributionValue){.period = coverage->period,
                                 .ledger = books_ledger(books, error),
                                 .parts = parts,
                                 .base_share = shares->base_share,
                                 .source = shares->source,
                                 .since = coverage->period.first};
    g_auto(Appraisal) appraisal = {
        books,    coverage, policy, *shares,
        by_month, NULL,     value,  g_hash_table_new(g_str_hash, g_str_equal)};
    appraisal.shares.source = SHARES_CONTRIBUTIONS;
    if (!value->ledger || !appraise_period(&appraisal, error) ||
        !note_both_weights(&appraisal, error) ||
        ((parts & VALUE_TO_DATE) && !add_earlier_months(&appraisal, error)) ||
        ((parts & VALUE_SLURM) && !note_slurm_shares(&appraisal, error)) ||
        ((parts & VALUE_NODES) && !note_node_use(&appraisal, error)))
        return NULL;
    for (size_t i = 0; i < value->ledger->count; i++)
        worth_add(&value->labs[owner_index(value, i)].worth, &value->purchases[i].worth);
    return g_steal_pointer(&value);
}

ContributionValue *books_value(Books *books, const Coverage *coverage, Policy *policy,
                               unsigned parts, GError **error)
{
    bool has_tree = site_shares(books->site, policy_name(policy))->trees->len > 0;
    bool priced = parts & VALUE_YIELDS || (parts & VALUE_SLURM && has_tree);
    if (!books_ledger(books, error))
        return NULL;
    TotalsQuery query = {
        .period = coverage->period, .policy = policy, .grouping = BY_LAB_AND_MONTH};
    g_autoptr(Totals) by_month = priced ? books_totals(books, &query, error) : NULL;
    return by_month || !priced ? value_of_usage(books, coverage, policy, parts, by_month, error)
                               : NULL;
}
