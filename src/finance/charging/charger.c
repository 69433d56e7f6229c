/* charger.c - one month's rules of money applied to priced usage. */
#include "finance/charging/charger.h"

#include "fairbill/base/slots.h"
#include "fairbill/books/contributions.h"
#include "fairbill/slurm/qos.h"
#include "finance/charging/own_nodes.h"

#include <math.h>

/* The QOS factors of one of the site's dated files. */
typedef struct {
    QosFactors *factors;
    GArray *by_pricing; /* millionths, each 1 above the factor */
} QosTable;

struct Charger {
    Books *books;
    Policy *policy;
    Pricer *pricer;
    Period month;
    int64_t midnights[MOST_MONTH_DAYS + 1];
    bool same_places; /* the store's runs have the start days and hardware of this site */
    bool same_days;   /* the rollup's days are those of `midnights` */
    GPtrArray *qos_tables;
    QosTable *qos_on[MOST_MONTH_DAYS]; /* NULL where every factor is 1 */
    OwnNodes *own;                     /* NULL where no use is free for that reason */
    bool lacks_qos;                    /* some use had none, where that could matter */
    JobId lacks_nodes;                 /* an owner's job with no NodeList, or number 0 */
};

MonthBounds month_bounds(const Zone *zone, Period month)
{
    return (MonthBounds){zone_day_start(zone, month.first), zone_day_start(zone, month.last + 1)};
}

static void qos_table_free(void *data)
{
    QosTable *table = data;
    qos_factors_free(table->factors);
    g_array_unref(table->by_pricing);
    g_free(table);
}

void charger_free(Charger *charger)
{
    pricer_free(charger->pricer);
    g_ptr_array_unref(charger->qos_tables);
    g_clear_pointer(&charger->own, own_nodes_free);
    g_free(charger);
}

Books *charger_books(const Charger *charger)
{
    return charger->books;
}

Policy *charger_policy(const Charger *charger)
{
    return charger->policy;
}

Period charger_month(const Charger *charger)
{
    return charger->month;
}

MonthBounds charger_bounds(const Charger *charger)
{
    return (MonthBounds){charger->midnights[0], charger->midnights[period_days(charger->month)]};
}

static bool read_qos_factors(Charger *charger, GError **error)
{
    const Site *site = charger->books->site;
    const DatedFile *read = NULL;
    QosTable *table = NULL;
    for (int at = 0; site->finance.qos_factors && at < period_days(charger->month); at++) {
        const DatedFile *file = dated_file_on(site->qos, charger->month.first + at);
        if (file != read) {
            QosFactors *factors = qos_factors_read(file->path, error);
            if (!factors)
                return false;
            table = g_new(QosTable, 1);
            *table = (QosTable){factors, slots_new(sizeof(int64_t))};
            g_ptr_array_add(charger->qos_tables, table);
            read = file;
        }
        charger->qos_on[at] = table;
    }
    return true;
}

static bool find_own_nodes(Charger *charger, GError **error)
{
    if (charger->books->site->finance.charge_own_nodes)
        return true;
    const Ledger *ledger = books_ledger(charger->books, error);
    g_autoptr(OwnNodes) own =
        ledger ? own_nodes_new(charger->books, ledger, charger->month, charger->midnights, error)
               : NULL;
    if (!own)
        return false;
    if (own_nodes_any(own))
        charger->own = g_steal_pointer(&own);
    return true;
}

static bool compare_with_rollup(Charger *charger, const Books *today, GError **error)
{
    const Books *books = charger->books;
    Day conf_day = 0;
    if (books != today && !store_last_conf_day(today->store, charger->month, &conf_day, error))
        return false;
    charger->same_places = books == today || (g_str_equal(zone_name(books->site->zone),
                                                          zone_name(today->site->zone)) &&
                                              node_map_fingerprint(books->nodes, conf_day) ==
                                                  node_map_fingerprint(today->nodes, conf_day));
    MonthBounds own = charger_bounds(charger),
                stored = month_bounds(today->site->zone, charger->month);
    charger->same_days = own.from == stored.from && own.to == stored.to;
    return true;
}

/* The factor goes on the rate, so that a run's days and the rollup's sums come out the same. */
static Amount rate_in_qos(Charger *charger, const Charge *charge, Day day)
{
    QosTable *table = charger->qos_on[day - charger->month.first];
    if (!table)
        return charge->rate;
    int64_t *factor = slot_at(table->by_pricing, int64_t, charge->pricing->index);
    if (G_UNLIKELY(!*factor)) {
        const char *qos = charge->pricing->venue->qos;
        *factor = 1 + llround(qos_factor(table->factors, qos) * MILLION);
        charger->lacks_qos |= !*qos && qos_factors_matter(table->factors);
    }
    return *factor == 1 + MILLION ? charge->rate
                                  : amount_divide((Amount)charge->rate * (*factor - 1), MILLION);
}

static void visit_use(const ChargedWalk *walk, const PricedUse *priced, double own_part)
{
    enum { BILLION = 1000 * MILLION };
    Charger *charger = walk->charger;
    const FinanceSettings *finance = &charger->books->site->finance;
    const DailyUse *use = priced->use;
    const Charge *charge = priced->charge;
    Amount parts[BILLING_PARTS] = {0};
    int64_t seconds = finance->charge_suspended ? charge->billed_seconds
                                                : use->held.seconds - use->held.suspended;
    Amount usable = amount_of(charge->rate, seconds);
    parts[LESS_SUSPENDED] = charge->usage.billing - usable;
    if (use->holding.node_failed && !finance->charge_node_failures) {
        parts[LESS_NODE_FAILURE] = usable;
    } else {
        Amount in_qos = rate_in_qos(charger, charge, use->day) * seconds;
        parts[in_qos < usable ? LESS_QOS_DISCOUNT : LESS_QOS_PREMIUM] = usable - in_qos;
        int64_t billionths = own_part > 0 ? llround(own_part * BILLION) : 0;
        if (billionths > 0)
            parts[LESS_OWN_NODES] =
                billionths == BILLION ? in_qos : (Amount)((double)in_qos * own_part);
        parts[CHARGED] = in_qos - parts[LESS_OWN_NODES];
    }
    walk->visit(priced, parts, walk->context);
}

/* As a store would give it whose zone and nodes were those of the charger's books. */
static Holding holding_of(const Charger *charger, const StoredRun *run)
{
    const Books *books = charger->books;
    Holding holding = run->holding;
    if (charger->same_places)
        return holding;
    holding.start_day = zone_day(books->site->zone, run_billed_start(&run->times));
    holding.venue = store_venue_placed(books->store, holding.venue,
                                       node_map_place(books->nodes, run->hosts, holding.start_day));
    return holding;
}

/* `watch_gpus` lets the pricer look for untracked GPUs here, where it is not shown the rollup. */
static void visit_days_of_run(const ChargedWalk *walk, const StoredRun *run, bool watch_gpus)
{
    Charger *charger = walk->charger;
    const int64_t *midnights = charger->midnights;
    int first = walk->days.first - charger->month.first,
        last = walk->days.last - charger->month.first;
    int64_t start = run_billed_start(&run->times);
    if (start >= midnights[last + 1] || run->times.end <= midnights[first] ||
        run_is_runaway(&run->times))
        return;
    DailyUse use = {.holding = holding_of(charger, run), .runs = 1};
    bool on_own_nodes = charger->own && own_nodes_take_run(charger->own, run);
    if (charger->own && run->hosts.length == 0 && own_nodes_of_lab(run->holding.lab, charger->own))
        charger->lacks_nodes = run->job;
    /* The month's bounds are at most two days from its midnights. */
    first = MAX(first, use.holding.start_day - charger->month.first - 2);
    for (int at = first; at <= last && midnights[at] < run->times.end; at++) {
        use.day = charger->month.first + at;
        use.held = run_held_within(&run->times, midnights[at], midnights[at + 1]);
        Charge charge;
        if (use.held.seconds > 0 &&
            (watch_gpus ? pricer_charge_day(charger->pricer, &use, walk->days.first, &charge)
                        : pricer_charge(charger->pricer, &use.holding, use.held, &charge)))
            visit_use(walk, &(PricedUse){.use = &use, .charge = &charge, .run = run},
                      on_own_nodes ? own_nodes_part(charger->own, use.day) : 0);
    }
}

void charger_visit_run(const ChargedWalk *walk, const StoredRun *run)
{
    visit_days_of_run(walk, run, false);
}

static GHashTable *nodes_of_lab(LabId lab, void *walk)
{
    return own_nodes_of_lab(lab, ((const ChargedWalk *)walk)->charger->own);
}

static bool each_run_of_owners(ChargedWalk *walk, RunVisit visit, GError **error)
{
    MonthBounds bounds = charger_bounds(walk->charger);
    return store_each_run_on_nodes(walk->charger->books->store, bounds.from, bounds.to,
                                   nodes_of_lab, visit, walk, error);
}

static bool costs_nothing(Charger *charger, const StoredRun *run)
{
    const Books *books = charger->books;
    Holding holding = holding_of(charger, run);
    Charge charge;
    if (holding.node_failed && !books->site->finance.charge_node_failures)
        return true;
    if (!pricer_charge(charger->pricer, &holding, (Held){0}, &charge))
        return false;
    Period month = charger->month;
    return rate_in_qos(charger, &charge, CLAMP(holding.start_day, month.first, month.last)) == 0 &&
           rate_in_qos(
               charger, &charge,
               CLAMP(zone_day(books->site->zone, run->times.end), month.first, month.last)) == 0;
}

/* A run that is free anyway, as in a scavenger QOS, leaves the lab's part to those that are not. */
static bool add_to_own_nodes(const StoredRun *run, void *context, G_GNUC_UNUSED GError **error)
{
    Charger *charger = ((const ChargedWalk *)context)->charger;
    if (own_nodes_take_run(charger->own, run) && !costs_nothing(charger, run))
        own_nodes_add_run(charger->own, run);
    return true;
}

Charger *charger_new(Books *books, const Books *today, Policy *policy, Period month,
                     MonthBounds bounds, GError **error)
{
    g_autoptr(Charger) charger = g_new(Charger, 1);
    *charger = (Charger){.books = books,
                         .policy = policy,
                         .pricer = pricer_new(books, policy),
                         .month = month,
                         .qos_tables = g_ptr_array_new_with_free_func(qos_table_free)};
    int days = period_days(month);
    for (int at = 1; at < days; at++) {
        int64_t midnight = zone_day_start(books->site->zone, month.first + at);
        charger->midnights[at] = CLAMP(midnight, bounds.from, bounds.to);
    }
    charger->midnights[0] = bounds.from;
    charger->midnights[days] = bounds.to;
    if (!compare_with_rollup(charger, today, error) || !read_qos_factors(charger, error) ||
        !find_own_nodes(charger, error))
        return NULL;
    if (charger->own && own_nodes_are_shared(charger->own)) {
        if (!each_run_of_owners(&(ChargedWalk){.charger = charger}, add_to_own_nodes, error))
            return NULL;
        own_nodes_sum_runs(charger->own);
    }
    return g_steal_pointer(&charger);
}

static void visit_day(const DailyUse *use, const Charge *charge, void *walk)
{
    visit_use(walk, &(PricedUse){.use = use, .charge = charge}, 0);
}

static bool rollup_will_do(const Charger *charger)
{
    return charger->same_places && charger->same_days;
}

/* The days are priced even for a walk by run, since untracked GPUs show best in order of day. */
void charger_walk_begin(const ChargedWalk *walk, GArray *readers)
{
    if (rollup_will_do(walk->charger))
        add_reader(readers, (DayReader){walk->charger->pricer, walk->days,
                                        walk->by_run ? NULL : visit_day, (void *)walk});
}

static void deduct_own_use(const PricedUse *priced, const Amount parts[BILLING_PARTS],
                           void *context)
{
    const ChargedWalk *walk = context;
    Amount own = parts[LESS_OWN_NODES];
    if (own != 0)
        walk->visit(priced, (Amount[BILLING_PARTS]){[LESS_OWN_NODES] = own, [CHARGED] = -own},
                    walk->context);
}

static bool visit_run(const StoredRun *run, void *context, G_GNUC_UNUSED GError **error)
{
    const ChargedWalk *walk = context;
    visit_days_of_run(walk, run, !rollup_will_do(walk->charger));
    return true;
}

bool charger_walk_finish(const ChargedWalk *walk, GError **error)
{
    Charger *charger = walk->charger;
    if (rollup_will_do(charger) && !pricer_check(charger->pricer, error))
        return false;
    if (walk->by_run || !rollup_will_do(charger)) {
        const int64_t *midnights = charger->midnights;
        Day first = charger->month.first;
        return store_each_run(charger->books->store, midnights[walk->days.first - first],
                              midnights[walk->days.last + 1 - first], visit_run, (void *)walk,
                              error) &&
               pricer_check(charger->pricer, error);
    }
    /* The rollup does not say which nodes were used, so the owners' runs are read as well. */
    ChargedWalk deducting = {charger, walk->days, deduct_own_use, .context = (void *)walk};
    return !charger->own || each_run_of_owners(&deducting, visit_run, error);
}

/* With a pricer of its own, since the charger's may have met the faults of the whole month. */
static bool check_runs(const Charger *charger, const GArray *runs, GError **error)
{
    g_autoptr(Pricer) pricer = pricer_new(charger->books, charger->policy);
    MonthBounds bounds = charger_bounds(charger);
    for (unsigned i = 0; i < runs->len; i++) {
        const StoredRun *run = &g_array_index(runs, StoredRun, i);
        Held held = run_held_within(&run->times, bounds.from, bounds.to);
        Holding holding = holding_of(charger, run);
        Charge charge;
        if (held.seconds > 0 && !run_is_runaway(&run->times))
            pricer_charge(pricer, &holding, held, &charge);
    }
    return pricer_check(pricer, error);
}

bool charger_walk_runs(const ChargedWalk *walk, const GArray *runs, GError **error)
{
    if (!check_runs(walk->charger, runs, error))
        return false;
    for (unsigned i = 0; i < runs->len; i++)
        charger_visit_run(walk, &g_array_index(runs, StoredRun, i));
    return true;
}

bool charger_check_records(const Charger *charger, GError **error)
{
    static const char remedy[] = "Ingest a dump that has the column, or charge them in full with";
    DateText month = period_words(charger->month);
    if (charger->lacks_qos)
        return fail_as(error, ERROR_INCOMPLETE,
                       "%s is not fit to bill: some runs have no QOS, so their usage factor is not "
                       "known. %s 'qos_factors = no' under [finance]",
                       month.text, remedy);
    return !charger->lacks_nodes.number ||
           fail_as(
               error, ERROR_INCOMPLETE,
               "%s is not fit to bill: runs of a lab that bought nodes have no NodeList, such as "
               "job %s. %s 'charge_own_nodes = yes' under [finance]",
               month.text, job_id_text(charger->lacks_nodes).text, remedy);
}
