/* finance_figures.c - all that the finance report tells, read from the books. */
#include "fairbill/finance/closing.h"

#include "fairbill/base/slots.h"
#include "finance/contributions/purchase_value.h"

bool finance_report_wanted(const Site *site)
{
    return site->finance.currency || site_has_ledger(site);
}

/* A policy may give no weight to a model that was bought, as `recorded` cannot without a
 * slurm.conf. That is no reason to hold back the charges, or the other reports. */
static bool read_ledger(FinanceFigures *figures, Books *books, Policy *policy,
                        const Totals *by_month, GError **error)
{
    if (!site_has_ledger(books->site))
        return true;
    figures->ledger = books_ledger(books, error);
    if (!figures->ledger)
        return false;
    figures->payback = payback_new(books->site, figures->ledger, figures->coverage, figures->bill);
    g_autoptr(GHashTable) shares =
        ledger_daily_shares(figures->ledger, policy, figures->period, NULL);
    if (!shares)
        return true;
    unsigned parts = VALUE_SLURM | (figures->payback->saves_charges ? 0 : VALUE_YIELDS);
    figures->value = value_of_usage(books, figures->coverage, policy, parts, by_month, error);
    return figures->value != NULL;
}

struct FinanceReading {
    Books *books;
    const Coverage *coverage;
    Policy *policy;
    TotalsReading *by_month;
    GroupBy *by_lab;
    GArray *rates;
    GArray *seen; /* slots of bool, by VenuePricing.index */
};

static void note_rates(FinanceReading *reading, const PricedUse *priced)
{
    const VenuePricing *pricing = priced->charge->pricing;
    bool *seen = slot_at(reading->seen, bool, pricing->index);
    if (*seen || tariff_is_recorded(pricing->tariff))
        return;
    *seen = true;
    g_autoptr(GArray) terms = tariff_terms(pricing->tariff, &priced->use->holding.size);
    for (unsigned i = 0; i < terms->len; i++) {
        UsedRate rate = {pricing->venue->partition, g_array_index(terms, TariffTerm, i)};
        g_array_append_val(reading->rates, rate);
    }
}

static void add_use(GroupBy *by_month, const PricedUse *priced, void *context)
{
    FinanceReading *reading = context;
    group_by_add(by_month, priced);
    group_by_add(reading->by_lab, priced);
    note_rates(reading, priced);
}

FinanceReading *finance_figures_begin(Books *books, const Coverage *coverage, Policy *policy,
                                      GArray *readers)
{
    FinanceReading *reading = g_new(FinanceReading, 1);
    TotalsQuery query = {coverage->period, policy, BY_LAB_AND_MONTH, .add = add_use,
                         .context = reading};
    *reading = (FinanceReading){books,
                                coverage,
                                policy,
                                totals_begin(books, &query, readers),
                                group_by_new(books, &BY_LAB, 0),
                                g_array_new(false, false, sizeof(UsedRate)),
                                slots_new(sizeof(bool))};
    return reading;
}

void finance_reading_free(FinanceReading *reading)
{
    totals_reading_free(reading->by_month);
    group_by_free(reading->by_lab);
    g_array_unref(reading->rates);
    g_array_unref(reading->seen);
    g_free(reading);
}

static bool read_closing(FinanceFigures *figures, Books *books, GError **error)
{
    g_autoptr(Closing) closing = NULL;
    if (!books_closing(books, figures->period, &closing, error))
        return false;
    if (closing) {
        figures->closed_under = g_strdup(closing->policy_name);
        figures->closed_on = zone_day(books->site->zone, closing->closed);
    }
    if (figures->bill->currency)
        figures->journal =
            books_journal(books, figures->bill, figures->coverage->missing_days > 0, error);
    return figures->journal || !figures->bill->currency;
}

static void input_dump_clear(void *input)
{
    g_free(((InputDump *)input)->name);
    g_free(((InputDump *)input)->digest);
}

static bool read_inputs(FinanceFigures *figures, Books *books, GError **error)
{
    g_array_set_clear_func(figures->inputs, input_dump_clear);
    g_autoptr(GPtrArray) sources = books_inputs(books, figures->bill, error);
    for (unsigned i = 0; sources && i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        InputDump input = {g_path_get_basename(source->name), g_strdup(source->digest),
                           source->runs, source->covers};
        g_array_append_val(figures->inputs, input);
    }
    return sources != NULL;
}

FinanceFigures *finance_figures_finish(FinanceReading *reading, const Bill *bill, GError **error)
{
    Books *books = reading->books;
    const Coverage *coverage = reading->coverage;
    g_autoptr(FinanceFigures) figures = g_new(FinanceFigures, 1);
    *figures = (FinanceFigures){.site = books->site,
                                .period = coverage->period,
                                .coverage = coverage,
                                .policy = reading->policy,
                                .bill = bill,
                                .rates = g_array_ref(reading->rates),
                                .inputs = g_array_new(false, false, sizeof(InputDump))};
    g_autoptr(Totals) by_month = totals_finish(reading->by_month, error);
    if (!by_month || !read_closing(figures, books, error) ||
        !read_ledger(figures, books, reading->policy, by_month, error))
        return NULL;
    /* With no money, the totals that an auditor needs are billing hours. */
    if (!bill->currency)
        figures->usage = group_by_finish(reading->by_lab, NULL);
    figures->recovery = recovery_of(&books->site->finance, coverage, bill,
                                    figures->usage ? figures->usage->total->usage.billing : 0);
    return read_inputs(figures, books, error) ? g_steal_pointer(&figures) : NULL;
}

void finance_figures_free(FinanceFigures *figures)
{
    if (!figures)
        return;
    journal_free(figures->journal);
    g_free(figures->closed_under);
    payback_free(figures->payback);
    value_free(figures->value);
    totals_free(figures->usage);
    g_array_unref(figures->rates);
    g_array_unref(figures->inputs);
    g_free(figures);
}
