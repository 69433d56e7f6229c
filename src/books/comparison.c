/* comparison.c - the same usage under two policies, each with its own shares, in one pass. */
#include "fairbill/books/group_by.h"
#include "fairbill/policy/deployment.h"
#include "fairbill/slurm/assoc.h"

#include <math.h>
#include <stdlib.h>

/* Equal shares, written differently, come within this. */
static const double SHARE_ROUNDING = 1e-12;

/* A row's usage is under the old policy. These are its further sums; each pair is by side. */
enum { NEW_BILLING, ROW_SUMS };
enum { GPU_WORK = ROW_SUMS, LAB_SUMS = GPU_WORK + SIDES };
enum { ORDINARY = ROW_SUMS, UNKNOWN = ORDINARY + SIDES, FLAT = UNKNOWN + SIDES, HARDWARE_SUMS };

struct ComparisonReading {
    Books *books;
    ComparisonQuery query;
    TotalsReading *rows;
    Pricer *new_prices;
    GroupBy *labs, *hardware;
};

static void add_ordinary(Amount *sums, int side, const RunSize *size, const Charge *charge)
{
    if (!tariff_is_flat(charge->pricing->tariff)) {
        sums[ORDINARY + side] += charge->usage.billing;
        return;
    }
    const Tariff *ordinary = pricing_ordinary_tariff(charge->pricing);
    sums[FLAT]++;
    if (ordinary)
        sums[ORDINARY + side] += amount_of(tariff_rate(ordinary, size), charge->billed_seconds);
    else
        sums[UNKNOWN + side]++;
}

static Amount *add_both(GroupBy *groups, const PricedUse *old, const Charge *new)
{
    Amount *sums = group_by_add(groups, old)->sums;
    sums[NEW_BILLING] += new->usage.billing;
    return sums;
}

static void add_use(GroupBy *rows, const PricedUse *old, void *context)
{
    const ComparisonReading *reading = context;
    const DailyUse *use = old->use;
    Charge new;
    if (old->run ? !pricer_charge(reading->new_prices, &use->holding, use->held, &new)
                 : !pricer_charge_day(reading->new_prices, use,
                                      reading->query.coverage->period.first, &new))
        return;
    add_both(rows, old, &new);
    Amount *sums = add_both(reading->labs, old, &new);
    if (new.pricing->gpus > 0) {
        sums[GPU_WORK + OLD] += old->charge->usage.billing;
        sums[GPU_WORK + NEW] += new.usage.billing;
    }
    if (reading->query.for_report) {
        sums = add_both(reading->hardware, old, &new);
        add_ordinary(sums, OLD, &use->holding.size, old->charge);
        add_ordinary(sums, NEW, &use->holding.size, &new);
    }
}

static int compare_labs(const void *a, const void *b)
{
    return strcmp(((const LabShift *)a)->lab->account, ((const LabShift *)b)->lab->account);
}

static double share_of(const Standings *standings, const char *account)
{
    const LabStanding *lab = standings_find(standings, account);
    if (!lab)
        return standings->has_shares ? 0 : NAN;
    return standings->has_allocations ? fraction_of(lab->granted, standings->granted) : lab->share;
}

static void add_lab(Comparison *comparison, const Lab *lab, const Standings *const sides[SIDES])
{
    LabShift row = {.lab = lab};
    if (site_leaves_out(comparison->site, lab->account))
        return;
    for (int side = OLD; side < SIDES; side++) {
        row.shift.share[side] = share_of(sides[side], lab->account);
    }
    comparison->shares_move |= fabs(row.shift.share[NEW] - row.shift.share[OLD]) > SHARE_ROUNDING;
    g_array_append_val(comparison->labs, row);
}

static void add_work(Comparison *comparison, LabShift *lab, const TotalsRow *row)
{
    const Amount billing[SIDES] = {row->usage.billing, row->sums[NEW_BILLING]};
    for (int side = OLD; side < SIDES; side++) {
        comparison->shared[side] += billing[side];
        lab->shift.billing[side] += billing[side];
        lab->work[WORK_GPU][side] += row->sums[GPU_WORK + side];
        lab->work[WORK_CPU][side] += billing[side] - row->sums[GPU_WORK + side];
    }
}

static void list_labs(Comparison *comparison, const Totals *by_lab,
                      const Standings *const sides[SIDES])
{
    comparison->has_shares = sides[OLD]->has_shares && sides[NEW]->has_shares;
    comparison->all[OLD] = by_lab->total->usage.billing;
    comparison->all[NEW] = by_lab->total->sums[NEW_BILLING];
    comparison->granted[OLD] = sides[OLD]->granted;
    comparison->granted[NEW] = sides[NEW]->granted;
    for (size_t i = 0; i < sides[OLD]->count; i++)
        add_lab(comparison, sides[OLD]->labs[i].lab, sides);
    for (size_t i = 0; i < sides[NEW]->count; i++)
        if (!standings_find(sides[OLD], sides[NEW]->labs[i].lab->account))
            add_lab(comparison, sides[NEW]->labs[i].lab, sides);
    g_array_sort(comparison->labs, compare_labs);

    for (size_t i = 0; i < by_lab->count; i++) {
        const TotalsRow *row = totals_row(by_lab, i);
        const char *account = standings_find(sides[OLD], row->labels[0])->lab->account;
        LabShift *lab = (LabShift *)comparison_lab(comparison, account);
        if (lab)
            add_work(comparison, lab, row);
    }
    for (unsigned i = 0; i < comparison->labs->len; i++) {
        LabShift *lab = &g_array_index(comparison->labs, LabShift, i);
        lab->shift =
            shift_of(lab->shift.billing, comparison->shared, comparison->granted, lab->shift.share);
        for (int side = OLD; side < SIDES; side++)
            if (lab->work[WORK_GPU][side] > lab->work[WORK_CPU][side])
                lab->kind = WORK_GPU;
    }
}

/* Where the key whose labels have shares is in the grouping, or -1. */
static int holder_key(const Grouping *grouping)
{
    int lab = grouping_find(grouping, KEY_LAB);
    return lab >= 0 ? lab : grouping_find(grouping, KEY_DEPARTMENT);
}

/* A lab, or a department's labs. */
typedef struct {
    bool shares; /* false for an account that is left out, which is still charged */
    double share[SIDES];
    Money net[SIDES];
} Holder;

static bool rows_are_of_labs(const Comparison *comparison)
{
    return grouping_find(&comparison->rows->grouping, KEY_LAB) >= 0;
}

static Holder *holder_of(Comparison *comparison, const Lab *lab)
{
    const char *label = rows_are_of_labs(comparison) ? lab->account : lab->department;
    if (!g_hash_table_contains(comparison->holders, label))
        g_hash_table_insert(comparison->holders, (char *)label,
                            g_memdup2(&(Holder){.share = {NAN, NAN}}, sizeof(Holder)));
    return g_hash_table_lookup(comparison->holders, label);
}

static void list_holders(Comparison *comparison)
{
    comparison->holders = rows_are_of_labs(comparison)
                              ? g_hash_table_new_full(account_hash, account_equal, NULL, g_free)
                              : g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (unsigned i = 0; i < comparison->labs->len; i++) {
        const LabShift *lab = &g_array_index(comparison->labs, LabShift, i);
        Holder *holder = holder_of(comparison, lab->lab);
        for (int side = OLD; side < SIDES; side++)
            holder->share[side] =
                (holder->shares ? holder->share[side] : 0) + lab->shift.share[side];
        holder->shares = true;
    }
}

void comparison_add_charge(Comparison *comparison, const char *account, int side, Money net)
{
    const Lab *lab = site_lab(comparison->site, account);
    LabShift *shared = (LabShift *)comparison_lab(comparison, lab->account);
    if (shared)
        shared->shift.net[side] += net;
    holder_of(comparison, lab)->net[side] += net;
    comparison->net[side] += net;
}

static void list_hardware(Comparison *comparison, const Totals *totals)
{
    for (size_t i = 0; i < totals->count; i++) {
        const TotalsRow *row = totals_row(totals, i);
        const Amount *sums = row->sums;
        HardwareShift shift = {
            .partition = row->labels[0],
            .hardware = row->labels[1],
            .billing = {row->usage.billing, sums[NEW_BILLING]},
            .flat = sums[FLAT] > 0,
            .ordinary = {sums[ORDINARY + OLD], sums[ORDINARY + NEW]},
            .ordinary_lacks = {sums[UNKNOWN + OLD] > 0, sums[UNKNOWN + NEW] > 0},
        };
        g_array_append_val(comparison->hardware, shift);
    }
}

static GHashTable *models_in_use(const Comparison *comparison)
{
    const PricingSettings *pricing = &comparison->site->pricing;
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(ids, g_strdup(pricing->baseline->id));
    for (unsigned i = 0; i < comparison->hardware->len; i++) {
        g_autofree char **used =
            g_strsplit(g_array_index(comparison->hardware, HardwareShift, i).hardware, "+", -1);
        for (char **id = used; *id; id++)
            g_hash_table_add(ids, *id);
    }
    GHashTableIter each;
    void *model;
    for (g_hash_table_iter_init(&each, pricing->gpu_types);
         g_hash_table_iter_next(&each, NULL, &model);)
        g_hash_table_add(ids, g_strdup(((const Model *)model)->id));
    for (unsigned i = 0; i < pricing->node_hardware->len; i++) {
        const Model *cpu = g_array_index(pricing->node_hardware, NodeHardware, i).cpu;
        if (cpu)
            g_hash_table_add(ids, g_strdup(cpu->id));
    }
    return ids;
}

static int compare_weights(const void *left, const void *right)
{
    const Model *a = ((const WeightShift *)left)->model, *b = ((const WeightShift *)right)->model;
    return a->is_gpu != b->is_gpu ? a->is_gpu - b->is_gpu : strcmp(a->id, b->id);
}

static void list_weights(Comparison *comparison, const Side sides[SIDES], Day day)
{
    g_autoptr(GHashTable) ids = models_in_use(comparison);
    GHashTableIter each;
    void *id;
    for (g_hash_table_iter_init(&each, ids); g_hash_table_iter_next(&each, &id, NULL);) {
        WeightShift row = {.model = catalogue_model(comparison->site->pricing.catalogue, id, NULL)};
        if (!row.model)
            continue;
        for (int side = OLD; side < SIDES; side++)
            row.weight[side] = policy_model_weight(sides[side].policy, row.model, day).weight;
        g_array_append_val(comparison->weights, row);
    }
    g_array_sort(comparison->weights, compare_weights);
}

static bool add_shares(Comparison *comparison, Books *books, const ComparisonQuery *query,
                       const Totals *by_lab, GError **error)
{
    const Side *sides = query->sides;
    g_autoptr(GArray) usage = totals_named(by_lab, NULL);
    g_autoptr(Standings) old =
        books_standings(books, query->coverage, sides[OLD].policy, sides[OLD].shares, usage, error);
    g_autoptr(Standings) new = old ? books_standings(books, query->coverage, sides[NEW].policy,
                                                     sides[NEW].shares, usage, error)
                                   : NULL;
    if (!new)
        return false;
    list_labs(comparison, by_lab, (const Standings *[]){old, new});
    comparison->rows_have_shares =
        holder_key(&query->grouping) >= 0 && (old->has_shares || new->has_shares);
    list_holders(comparison);
    return true;
}

/* A site that bills as Slurm does is shown what max-category would change or, if Slurm already runs
 * that, what it did change. */
bool books_site_sides(Books *books, Period period, Side sides[SIDES], GError **error)
{
    const ReportSettings *report = &books->site->report;
    Policy *new = books_policy(books, report->compare_new, error);
    bool follows = new && !report->compare_new &&policy_follows_slurm(new, period);
    bool looks_ahead = follows && !g_str_equal(policy_basis(new, period.last), "max-category");
    bool unasked = follows && !report->compare_old;
    if (looks_ahead)
        new = books_policy(books, "max-category", error);
    if (!new)
        return false;
    Policy *old =
        report->compare_old || policy_follows_slurm(new, period)
            ? books_policy(books, report->compare_old ? report->compare_old : "fp64", error)
            : books_deployed_policy(books);
    sides[OLD] = (Side){old, NULL, unasked && old != books_deployed_policy(books)};
    sides[NEW] = (Side){new, NULL, old == books_deployed_policy(books) && unasked};
    return old != NULL;
}

ComparisonReading *comparison_begin(Books *books, const ComparisonQuery *query, GArray *readers)
{
    ComparisonReading *reading = g_new(ComparisonReading, 1);
    TotalsQuery rows = {query->coverage->period, query->sides[OLD].policy, query->grouping,
                        .sums = ROW_SUMS,        .add = add_use,           .context = reading};
    *reading = (ComparisonReading){
        .books = books,
        .query = *query,
        .rows = totals_begin(books, &rows, readers),
        .new_prices = pricer_new(books, query->sides[NEW].policy),
        .labs = group_by_new(books, &BY_LAB, LAB_SUMS),
        .hardware =
            group_by_new(books, &(Grouping){{KEY_PARTITION, KEY_HARDWARE}, 2}, HARDWARE_SUMS),
    };
    return reading;
}

void comparison_reading_free(ComparisonReading *reading)
{
    totals_reading_free(reading->rows);
    pricer_free(reading->new_prices);
    group_by_free(reading->labs);
    group_by_free(reading->hardware);
    g_free(reading);
}

Comparison *comparison_finish(ComparisonReading *reading, GError **error)
{
    Books *books = reading->books;
    const ComparisonQuery *query = &reading->query;
    const Side *sides = query->sides;
    g_autoptr(Comparison) comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        .site = books->site,
        .names = {g_strdup(policy_name(sides[OLD].policy)),
                  g_strdup(policy_name(sides[NEW].policy))},
        .illustrative = {sides[OLD].illustrative, sides[NEW].illustrative},
        .rows = totals_finish(reading->rows, error),
        .labs = g_array_new(false, false, sizeof(LabShift)),
        .hardware = g_array_new(false, false, sizeof(HardwareShift)),
        .weights = g_array_new(false, false, sizeof(WeightShift)),
    };
    if (!comparison->rows || !pricer_check(reading->new_prices, error))
        return NULL;
    g_autoptr(Totals) by_lab = group_by_finish(reading->labs, NULL);
    if (!add_shares(comparison, books, query, by_lab, error))
        return NULL;
    if (query->for_report) {
        g_autoptr(Totals) by_hardware = group_by_finish(reading->hardware, NULL);
        list_hardware(comparison, by_hardware);
        list_weights(comparison, sides, query->coverage->period.last);
    }
    return g_steal_pointer(&comparison);
}

void comparison_free(Comparison *comparison)
{
    g_free(comparison->names[OLD]);
    g_free(comparison->names[NEW]);
    totals_free(comparison->rows);
    g_clear_pointer(&comparison->holders, g_hash_table_unref);
    g_array_unref(comparison->labs);
    g_array_unref(comparison->hardware);
    g_array_unref(comparison->weights);
    g_free(comparison);
}

bool grouping_has_money(const Grouping *grouping)
{
    return grouping->count == 1 && holder_key(grouping) == 0;
}

bool comparison_rows_have_money(const Comparison *comparison)
{
    return comparison->currency && grouping_has_money(&comparison->rows->grouping);
}

Shift comparison_row(const Comparison *comparison, const TotalsRow *row)
{
    static const Holder nobody = {.share = {NAN, NAN}};
    int key = row->labels ? holder_key(&comparison->rows->grouping) : -1;
    const Holder *holder =
        key >= 0 ? g_hash_table_lookup(comparison->holders, row->labels[key]) : NULL;
    holder = holder ? holder : &nobody;
    bool of_lab = row->labels && rows_are_of_labs(comparison);
    Shift shift =
        shift_of((const Amount[]){row->usage.billing, row->sums[NEW_BILLING]},
                 of_lab ? comparison->shared : comparison->all, comparison->granted, holder->share);
    /* An account that is left out is no part of what the others share. */
    if (of_lab && !holder->shares)
        shift.fraction[OLD] = shift.fraction[NEW] = NAN;
    memcpy(shift.net, row->labels ? holder->net : comparison->net, sizeof shift.net);
    return shift;
}

const LabShift *comparison_lab(const Comparison *comparison, const char *account)
{
    const GArray *labs = comparison->labs;
    LabShift key = {.lab = &(Lab){.account = account}};
    return labs->len > 0 ? bsearch(&key, labs->data, labs->len, sizeof key, compare_labs) : NULL;
}
