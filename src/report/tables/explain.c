/* explain.c - an explanation as words and tables that can be checked by hand. */
#include "fairbill/report/working.h"
#include "report/tables/finance/money.h"

#include <math.h>

#include "fairbill/base/words.h"
#include "fairbill/hardware/weight.h"

enum { RATE_DECIMALS = 6 };

static const char *or_unknown(const char *text)
{
    return *text ? text : "not in the dump";
}

static char *allocation_text(const ExplainedRun *run)
{
    const RunSize *size = &run->size;
    return g_strdup_printf("cpu=%u,mem=%" G_GINT64_FORMAT "M,node=%u%s%s", size->cpus,
                           size->memory_mib, size->nodes, *run->venue->devices ? "," : "",
                           run->venue->devices);
}

static void add_times(const Explanation *explanation, const ExplainedRun *run, GString *out)
{
    const Zone *zone = explanation->site->zone;
    const RunTimes *times = &run->times;
    g_string_append_printf(out, "  Held        %s to %s%s\n",
                           zone_time_text(zone, run_billed_start(times)).text,
                           zone_time_text(zone, times->end).text,
                           times->unfinished ? ", when it was last seen still going" : "");
    if (times->start < times->submit)
        g_string_append_printf(out, "  Resized     Slurm's Start, %s, is that of the run before\n",
                               zone_time_text(zone, times->start).text);
    if (times->suspended > 0)
        g_string_append_printf(out, "  Suspended   %s s, which the site %s\n",
                               number_whole(times->suspended).text,
                               explanation->site->pricing.waive_suspended ? "waives" : "bills");
    if (run->runaway)
        g_string_append(out, "  Runaway     far past its time limit, so it is not charged\n");
}

char *working_run_facts(const Explanation *explanation, const ExplainedRun *run)
{
    const Venue *venue = run->venue;
    g_autofree char *allocation = allocation_text(run);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Job %s%s%s%s, submitted %s: %s\n", job_id_text(run->job).text,
                    *run->name ? " (" : "", run->name, *run->name ? ")" : "",
                    zone_time_text(explanation->site->zone, run->times.submit).text,
                    run_state_name(run->state));
    g_string_append_printf(out, "  Read from   %s\n", run->source ? run->source : "not known");
    g_string_append_printf(out, "  Lab, user   %s, %s\n", run->lab, or_unknown(run->user));
    g_string_append_printf(out, "  Partition   %s%s%s%s%s\n", or_unknown(venue->partition),
                           *venue->cluster ? " on " : "", venue->cluster,
                           *venue->qos ? ", QOS " : "", venue->qos);
    g_string_append_printf(out, "  Nodes       %s (%s)\n", or_unknown(run->hosts),
                           run->prices[0].hardware);
    add_times(explanation, run, out);
    g_string_append_printf(out, "  Allocated   %s", allocation);
    return g_string_free(out, false);
}

char *working_heading(const ExplainedRun *run, const RunPrice *price)
{
    static const char *const modes[] = {
        [BILLING_UNSTATED] = "",
        [BILLING_SUM] = "",
        [BILLING_MAX_TRES] = "; MAX_TRES charges the largest of cores, memory, nodes and GRES",
        [BILLING_MAX_TRES_GRES] = "; MAX_TRES_GRES charges the largest of cores, memory and nodes",
    };
    const char *name = policy_name(price->policy);
    const char *basis = policy_basis(price->policy, run->start_day);
    GString *out = g_string_new("Under ");
    g_string_append(out, name);
    const char *cause = tariff_fallback_cause(price->tariff);
    if (cause)
        g_string_append_printf(out, ", by the fallback (%s)", cause);
    else if (!g_str_equal(name, basis))
        g_string_append_printf(out, " (%s when it started)", basis);
    if (tariff_is_flat(price->tariff))
        g_string_append(out, "; the partition is flat");
    return g_string_free(g_string_append(out, modes[tariff_mode(price->tariff)]), false);
}

/* Each column has the decimals that its finest figure needs. */
static Table *term_table_new(const GArray *terms, double rate)
{
    Column columns[] = {
        {.title = "Resource"},
        {.title = "Count", .type = COLUMN_NUMBER},
        {.title = "Weight", .type = COLUMN_NUMBER},
        {.title = "Rate", .type = COLUMN_NUMBER, .decimals = words_decimals(rate)},
        {.title = "Weight from"},
    };
    for (unsigned i = 0; i < terms->len; i++) {
        const TariffTerm *term = &g_array_index(terms, TariffTerm, i);
        const double values[] = {term->count, term->weight, term->count * term->weight};
        for (size_t j = 0; j < G_N_ELEMENTS(values); j++)
            columns[j + 1].decimals = MAX(columns[j + 1].decimals, words_decimals(values[j]));
    }
    return table_new(columns, G_N_ELEMENTS(columns));
}

Table *working_terms(const ExplainedRun *run, const RunPrice *price)
{
    g_autoptr(GArray) terms = tariff_terms(price->tariff, &run->size);
    double rate = (double)price->rate / MILLION;
    Table *table = term_table_new(terms, rate);
    for (unsigned i = 0; i < terms->len; i++) {
        const TariffTerm *term = &g_array_index(terms, TariffTerm, i);
        table_add_text(table, term->label);
        table_add_number(table, term->count);
        table_add_number(table, term->weight);
        table_add_number(table, term->charged ? term->count * term->weight : NAN);
        table_add_text(table, term->origin);
    }
    table_begin_total(table);
    table_add_text(table, "Rate");
    table_add_blank(table);
    table_add_blank(table);
    table_add_number(table, rate);
    table_add_blank(table);
    return table;
}

static void add_derivation(const Explanation *explanation, const RunPrice *price,
                           const Model *model, Day day, GString *out)
{
    ModelWeight weight = policy_model_weight(price->policy, model, day);
    if (isnan(weight.derived))
        return;
    const Model *baseline = explanation->site->pricing.baseline;
    const Model *device = model->whole ? model->whole : model;
    Category own = policy_model_weight(price->policy, baseline, day).category;
    g_string_append_printf(
        out, "%s: %s, %s GFLOPS x %d/64 / %s", model->id, category_title(weight.category),
        words_number(device->gflops[weight.category]).text, category_bits(weight.category),
        words_number(model_normalised(baseline, own)).text);
    if (model->whole)
        g_string_append_printf(out, " x %d/%d", model->slices, device->slices);
    double core = explanation->site->pricing.core_weight;
    if (core > 0)
        g_string_append_printf(out, " x %s (core_weight)", words_number(core).text);
    g_string_append_printf(out, " = %s", words_number(weight.derived).text);
    if (weight.overridden)
        g_string_append_printf(out, ", overridden to %s", words_number(weight.weight).text);
    g_string_append_c(out, '\n');
}

static void add_month(const MonthCharge *month, Rate rate, Unit unit, GString *out)
{
    static const Column charge = {"billing", "Billing", .type = COLUMN_TIME, .decimals = 3};
    g_string_append_printf(out, "%s: %s s x %s = ", period_words(month->month).text,
                           number_whole(month->billed_seconds).text,
                           words_number((double)rate / MILLION).text);
    cell_spell_for_people(&(Cell){.time = month->billing}, &charge, unit, out);
    g_string_append(out, unit == UNIT_HOURS ? " billing hours\n" : " billing seconds\n");
}

char *working_steps(const Explanation *explanation, const ExplainedRun *run, const RunPrice *price,
                    Unit unit)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GArray) terms = tariff_terms(price->tariff, &run->size);
    for (unsigned i = 0; i < terms->len; i++) {
        const Model *model = g_array_index(terms, TariffTerm, i).model;
        if (model)
            add_derivation(explanation, price, model, run->start_day, out);
    }
    for (unsigned i = 0; i < price->months->len; i++)
        add_month(&g_array_index(price->months, MonthCharge, i), price->rate, unit, out);
    if (price->months->len == 0)
        g_string_append(out, "No time is billed.\n");
    return g_string_free(out, false);
}

static bool same_owner(const ExplainedRun *a, const ExplainedRun *b)
{
    return g_str_equal(a->lab, b->lab) && g_str_equal(a->user, b->user);
}

static void add_totals(Table *table, const Explanation *explanation, const ExplainedRun *owner)
{
    for (unsigned at = 0; at < explanation->policies->len; at++) {
        Usage total = {0};
        for (unsigned i = 0; i < explanation->runs->len; i++) {
            const ExplainedRun *run = &g_array_index(explanation->runs, ExplainedRun, i);
            if (same_owner(run, owner))
                usage_add(&total, &(Usage){.runs = 1, .billing = run->prices[at].billing});
        }
        table_add_text(table, owner->lab);
        table_add_text(table, owner->user);
        table_add_text(table, policy_name(explanation->policies->pdata[at]));
        table_add_count(table, total.runs);
        table_add_time(table, total.billing);
    }
}

/* Job ids come round again, so unrelated jobs are kept apart by their owners. */
Table *working_totals(const Explanation *explanation)
{
    static const Column columns[] = {
        {"lab", "Lab", .type = COLUMN_TEXT},
        {"user", "User", .type = COLUMN_TEXT},
        {"policy", "Policy", .type = COLUMN_TEXT},
        {"runs", "Runs", .type = COLUMN_COUNT},
        {"billing", "Billing", .type = COLUMN_TIME, .decimals = 3},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (unsigned i = 0; i < explanation->runs->len; i++) {
        ExplainedRun *run = &g_array_index(explanation->runs, ExplainedRun, i);
        unsigned known = 0;
        while (known < owners->len && !same_owner(owners->pdata[known], run))
            known++;
        if (known == owners->len) {
            g_ptr_array_add(owners, run);
            add_totals(table, explanation, run);
        }
    }
    return table;
}

/* "4 cpu x 1.15 (slurm.conf line 9); ..." */
static char *terms_text(const ExplainedRun *run, const RunPrice *price)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GArray) terms = tariff_terms(price->tariff, &run->size);
    for (unsigned i = 0; i < terms->len; i++) {
        const TariffTerm *term = &g_array_index(terms, TariffTerm, i);
        g_string_append_printf(
            out, "%s%s %s x %s (%s%s)", i ? " + " : "", words_number(term->count).text, term->label,
            words_number(term->weight).text, term->origin, term->charged ? "" : ", not charged");
    }
    return g_string_free(out, false);
}

static void add_row(Table *table, const Zone *zone, const ExplainedRun *run, const RunPrice *price,
                    const MonthCharge *month)
{
    g_autofree char *allocation = allocation_text(run);
    g_autofree char *working = terms_text(run, price);
    table_add_text(table, job_id_text(run->job).text);
    table_add_text(table, zone_time_text(zone, run->times.submit).text);
    table_add_text(table, zone_time_text(zone, run_billed_start(&run->times)).text);
    table_add_text(table, zone_time_text(zone, run->times.end).text);
    const char *texts[] = {run->runaway ? "RUNAWAY" : run_state_name(run->state),
                           run->lab,
                           run->user,
                           run->venue->cluster,
                           run->venue->partition,
                           run->hosts,
                           price->hardware,
                           allocation,
                           policy_name(price->policy)};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        table_add_text(table, texts[i]);
    table_add_text(table, period_name(month->month).text);
    table_add_number(table, (double)price->rate / MILLION);
    table_add_time(table, amount_of(MILLION, month->billed_seconds));
    table_add_time(table, month->billing);
    table_add_text(table, working);
    table_add_text(table, run->source ? run->source : "");
}

static Table *machine_table_new(void)
{
    static const char *const texts[] = {"submit",     "start",   "end",       "state", "lab",
                                        "user",       "cluster", "partition", "nodes", "hardware",
                                        "allocation", "policy",  "month"};
    static const Column last[] = {
        {"rate", "Rate", .type = COLUMN_NUMBER, .decimals = RATE_DECIMALS},
        {"billed", "Billed", .type = COLUMN_TIME},
        {"billing", "Billing", .type = COLUMN_TIME},
        {"working", "Working", .type = COLUMN_TEXT},
        {"source", "Source", .type = COLUMN_TEXT},
    };
    Table *table = table_new(&(Column){"job", "Job", .type = COLUMN_TEXT}, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        table_add_column(table, (Column){texts[i], texts[i], .type = COLUMN_TEXT});
    for (size_t i = 0; i < G_N_ELEMENTS(last); i++)
        table_add_column(table, last[i]);
    return table;
}

static char *run_month_key(JobId job, int64_t submit, Day month)
{
    return g_strdup_printf("%u %" G_GINT64_FORMAT " %d", job.part, submit, month);
}

/* Of Due, by run_month_key. */
static GHashTable *dues_of_runs(const JobCharges *charges)
{
    GHashTable *dues = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; charges && i < charges->runs->len; i++) {
        RunCharge *run = &g_array_index(charges->runs, RunCharge, i);
        g_hash_table_insert(dues, run_month_key(run->job, run->submit, run->month), &run->due);
    }
    return dues;
}

static void add_money(Table *table, const Bill *bill, const Due *due)
{
    if (due)
        add_due(table, bill, FOR_PROGRAMS, due);
    for (int i = 0; !due && i < 3; i++)
        table_add_blank(table);
    add_deductions(table, due);
}

Table *working_table(const Explanation *explanation, const JobCharges *charges)
{
    Table *table = machine_table_new();
    if (charges) {
        add_due_columns(table, charges->bill, FOR_PROGRAMS);
        add_deduction_columns(table, charges->bill->decimals);
    }
    g_autoptr(GHashTable) dues = dues_of_runs(charges);
    for (unsigned i = 0; i < explanation->runs->len; i++) {
        const ExplainedRun *run = &g_array_index(explanation->runs, ExplainedRun, i);
        MonthCharge none = {.month = period_month(run->start_day, 0)};
        for (unsigned at = 0; at < explanation->policies->len; at++) {
            const GArray *months = run->prices[at].months;
            for (unsigned row = 0; row < MAX(months->len, 1); row++) {
                const MonthCharge *month =
                    months->len ? &g_array_index(months, MonthCharge, row) : &none;
                g_autofree char *key =
                    run_month_key(run->job, run->times.submit, month->month.first);
                add_row(table, explanation->site->zone, run, &run->prices[at], month);
                if (charges)
                    add_money(table, charges->bill,
                              at == 0 ? g_hash_table_lookup(dues, key) : NULL);
            }
        }
    }
    return table;
}
