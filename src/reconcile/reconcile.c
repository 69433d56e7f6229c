/* reconcile.c - every check of a period's books, with what each one found. */
#include "fairbill/reconcile/check.h"

#include "fairbill/base/slots.h"
#include "fairbill/base/words.h"
#include "fairbill/books/completeness.h"
#include "fairbill/policy/deployment.h"

/* A lab's usage, added up in two ways. */
typedef struct {
    Usage by_day, by_run;
} TwoSums;

typedef struct {
    const Books *books;
    Period period;
    GArray *runaways;
} RunawayWalk;

void reconciliation_free(Reconciliation *reconciliation)
{
    coverage_free(reconciliation->coverage);
    g_ptr_array_unref(reconciliation->unlisted);
    g_array_unref(reconciliation->runaways);
    g_clear_pointer(&reconciliation->drift, g_array_unref);
    g_clear_pointer(&reconciliation->bridge, bridge_free);
    g_ptr_array_unref(reconciliation->faults);
    g_free(reconciliation);
}

static void add_day(const DailyUse *use, const Charge *charge, void *sums)
{
    usage_add(&slot_at(sums, TwoSums, use->holding.lab)->by_day, &charge->usage);
}

static void add_run(const StoredRun *run, const Charge *charge, void *sums)
{
    usage_add(&slot_at(sums, TwoSums, run->holding.lab)->by_run, &charge->usage);
}

static bool sums_agree(const TwoSums *sums)
{
    const Usage *one = &sums->by_day;
    const Usage *other = &sums->by_run;
    return one->runs == other->runs && one->cpu == other->cpu && one->gpu == other->gpu &&
           one->billing == other->billing;
}

/* Accounts that ran but have no row in labs.csv, so that nobody is mailed their statements. */
static void list_unlisted(const Books *books, const GArray *sums, GPtrArray *unlisted)
{
    const GPtrArray *rows = books->site->labs;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < rows->len; i++)
        g_hash_table_add(listed, rows->pdata[i]);
    for (LabId id = 0; rows->len > 0 && id < sums->len; id++)
        if (g_array_index(sums, TwoSums, id).by_run.runs > 0 &&
            !g_hash_table_contains(listed, books_lab(books, id)))
            g_ptr_array_add(unlisted, (char *)books_lab(books, id)->account);
}

/* Runs that cannot be priced are one fault. Both sums leave them out, and so still agree. */
static bool check_prices_and_rollup(Books *books, Period period, Policy *policy,
                                    Reconciliation *result, GError **error)
{
    g_autoptr(Pricer) pricer = pricer_new(books, policy);
    g_autoptr(GArray) sums = slots_new(sizeof(TwoSums));
    g_autoptr(GError) cause = NULL;
    unsigned faults_before = result->faults->len;
    if (!faults_add_unpriced(result->faults, pricer, period, add_day, sums, error))
        return false;
    result->all_priced = result->faults->len == faults_before;
    if (!pricer_each_run(pricer, period, add_run, sums, &cause) &&
        !ignore_if_unpriced(cause, error))
        return false;

    list_unlisted(books, sums, result->unlisted);
    for (unsigned lab = 0; lab < sums->len; lab++) {
        result->runs += g_array_index(sums, TwoSums, lab).by_run.runs;
        result->labs_off_rollup += !sums_agree(&g_array_index(sums, TwoSums, lab));
    }
    if (result->labs_off_rollup > 0)
        g_ptr_array_add(result->faults,
                        g_strdup("the store's daily totals are not the sum of its runs, as happens "
                                 "when it is edited by hand; to have them worked out again, run "
                                 "sqlite3 fairbill.db 'DELETE FROM rollup'"));
    return true;
}

static bool list_runaway(const StoredRun *run, void *context, G_GNUC_UNUSED GError **error)
{
    const RunawayWalk *walk = context;
    const Store *store = walk->books->store;
    Runaway runaway = {
        .job = run->job,
        .lab = books_lab(walk->books, run->holding.lab)->account,
        .user = store_user(store, run->holding.user),
        .partition = store_venue(store, run->holding.venue)->partition,
        .start_day = run->holding.start_day,
        .time_limit = run->times.time_limit,
        .seconds = run_held_on_days(&run->times, walk->books->site->zone, walk->period).seconds,
    };
    if (runaway.seconds > 0)
        g_array_append_val(walk->runaways, runaway);
    return true;
}

Reconciliation *books_reconcile(Books *books, Period period, Policy *policy, const Sreport *sreport,
                                const Zone *sreport_zone, GError **error)
{
    g_autoptr(Reconciliation) result = g_new0(Reconciliation, 1);
    result->unlisted = g_ptr_array_new();
    result->runaways = g_array_new(false, false, sizeof(Runaway));
    result->faults = g_ptr_array_new_with_free_func(g_free);
    result->coverage = books_coverage(books, period, error);
    if (!result->coverage)
        return NULL;
    faults_add_gaps(result->faults, result->coverage);
    RunawayWalk walk = {books, period, result->runaways};
    if (!check_prices_and_rollup(books, period, policy, result, error) ||
        !store_each_runaway(books->store, list_runaway, &walk, error))
        return NULL;

    if (pricing_conf_on(&books->site->pricing, period.last))
        result->drift = policy_drift(policy, period.last);
    if (sreport) {
        result->bridge = books_bridge(books, policy, sreport, sreport_zone, error);
        if (!result->bridge)
            return NULL;
        if (result->bridge->fault)
            g_ptr_array_add(result->faults, g_strdup(result->bridge->fault));
    }
    return g_steal_pointer(&result);
}

/* sreport can be a little over the truth for good: an hour that was rolled up while a job's node
 * booted keeps that time. A missing day is 3% of a month. */
enum { MOST_SHORTFALL_PERCENT = 2 };

/* Only billing is compared, since idle reservations add to the other resources, and only a
 * shortfall counts, since an unfinished rollup or PrivateData=usage lowers sreport's figures. */
bool books_check_no_jobs_missing(Books *books, const Sreport *sreport, GError **error)
{
    Policy *deployed = books_deployed_policy(books);
    g_autoptr(Bridge) bridge = books_bridge(books, deployed, sreport, books->site->zone, error);
    if (!bridge)
        return false;
    int short_labs = 0;
    const BridgeLab *worst = NULL;
    Amount most_missing = 0;
    for (unsigned i = 0; i < bridge->labs->len; i++) {
        const BridgeLab *lab = bridge->labs->pdata[i];
        const BridgeLine *line = &lab->lines[SREPORT_BILLING];
        Amount missing = -line->steps[STEP_UNEXPLAINED];
        if (missing * 100 <= (line->slurm + line->steps[STEP_RUNAWAYS]) * MOST_SHORTFALL_PERCENT ||
            missing <= 0)
            continue;
        short_labs++;
        if (missing > most_missing) {
            worst = lab;
            most_missing = missing;
        }
    }
    if (!worst)
        return true;
    double hours = amount_hours(most_missing);
    return fail_as(error, ERROR_INCOMPLETE,
                   "%s is not fit to bill: sreport shows usage for %s that no job from sacct "
                   "accounts for, most of all for %s, which lacks %s of Slurm's billing hours",
                   period_words(sreport->days).text, words_count(short_labs, "lab", "labs").text,
                   worst->lab, number_grouped(hours, hours < 1 ? 4 : 1).text);
}
