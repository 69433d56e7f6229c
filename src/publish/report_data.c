/* report_data.c - all that a request needs from the books, read before anything is drawn.
 *
 * Every figure is begun, the rollup is read once for them all, and then each is finished. */
#include "publish/report_data.h"

#include "fairbill/finance/budgeting.h"
#include "fairbill/finance/net_prices.h"

static bool choose_labs(ReportData *data, const Site *site, const ReportRequest *request,
                        GError **error)
{
    const char *wanted = request->lab ? site_lab(site, request->lab)->account : NULL;
    g_autoptr(GPtrArray) accounts = g_ptr_array_new();
    for (unsigned i = 0; i < data->figures->labs->len; i++) {
        LabFigures *lab = data->figures->labs->pdata[i];
        g_ptr_array_add(accounts, (void *)lab->standing->lab->account);
        if (!wanted || strcmp(lab->standing->lab->account, wanted) == 0)
            g_ptr_array_add(data->labs, lab);
    }
    if (!wanted || data->labs->len > 0)
        return true;
    g_ptr_array_add(accounts, NULL);
    g_autofree char *suggestion =
        text_suggestion(request->lab, (const char *const *)accounts->pdata);
    return fail(error, "no lab '%s' has usage, a share or a row in labs.csv in %s%s", request->lab,
                period_name(request->period).text, suggestion);
}

/* The figures of a request while they are gathered. What it has no use for is NULL. */
typedef struct {
    Books *books;
    const ReportRequest *request;
    ReportData *data;
    GArray *readers;
    Months *months;
    Months *budget_months; /* the same, unless the request names a policy */
    FinanceReading *finance;
    ComparisonQuery compared;
    ComparisonReading *comparison;
    FiguresReading *labs;
} Gathering;

static void gathering_clear(Gathering *gathering)
{
    g_clear_pointer(&gathering->labs, figures_reading_free);
    g_clear_pointer(&gathering->comparison, comparison_reading_free);
    g_clear_pointer(&gathering->finance, finance_reading_free);
    if (gathering->budget_months != gathering->months)
        g_clear_pointer(&gathering->budget_months, months_free);
    g_clear_pointer(&gathering->months, months_free);
    g_array_unref(gathering->readers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

static bool begin_finance(Gathering *gathering, GError **error)
{
    const ReportData *data = gathering->data;
    if (!(gathering->request->parts & PART_FINANCE))
        return true;
    if (!finance_report_wanted(gathering->books->site))
        return !gathering->request->insist ||
               fail(error, "the site has nothing for a finance report; add contributions.csv, or a "
                           "currency and price under [finance] in fairbill.ini");
    gathering->finance =
        finance_figures_begin(gathering->books, data->coverage, data->policy, gathering->readers);
    return true;
}

static bool finish_finance(Gathering *gathering, GError **error)
{
    g_autoptr(FinanceReading) reading = g_steal_pointer(&gathering->finance);
    if (!reading)
        return true;
    ReportData *data = gathering->data;
    g_autoptr(FinanceFigures) figures = finance_figures_finish(reading, data->bill, error);
    data->finance = figures ? finance_report_new(figures) : NULL;
    return data->finance != NULL;
}

static bool needs_bill(const Gathering *gathering)
{
    return gathering->request->parts & (LAB_PARTS | PART_OVERVIEW) || gathering->finance;
}

static bool begin_bill(Gathering *gathering, GError **error)
{
    const ReportRequest *request = gathering->request;
    if (needs_bill(gathering))
        months_expect_bill(gathering->months, request->period, gathering->readers);
    if (!(request->parts & LAB_PARTS))
        return true;
    gathering->data->costs = usage_costs_begin(gathering->months, request->period, request->lab,
                                               gathering->readers, error);
    return gathering->data->costs != NULL;
}

static bool finish_bill(Gathering *gathering, GError **error)
{
    ReportData *data = gathering->data;
    if (!needs_bill(gathering))
        return true;
    data->bill = months_bill(gathering->months, gathering->request->period, error);
    return data->bill && (!data->costs || usage_costs_finish(data->costs, error));
}

static bool needs_comparison(const ReportRequest *request)
{
    return request->parts & PART_COMPARISON && request->insist;
}

/* A policy that the site has left behind, or not yet taken up, must not hold back its bills. Takes
 * the failure. */
static bool go_without_comparison(const Gathering *gathering, GError *failure, GError **error)
{
    const ReportRequest *request = gathering->request;
    const Side *sides = gathering->compared.sides;
    if (needs_comparison(request)) {
        g_propagate_error(error, failure);
        return false;
    }
    if (sides[OLD].policy)
        g_prefix_error(&failure,
                       "the comparison of %s and %s is left out: ", policy_name(sides[OLD].policy),
                       policy_name(sides[NEW].policy));
    else
        g_prefix_error(&failure, "the comparison is left out: ");
    if (request->on_left_out)
        request->on_left_out(failure->message);
    g_error_free(failure);
    return true;
}

static bool begin_comparison(Gathering *gathering, GError **error)
{
    const ReportRequest *request = gathering->request;
    Books *books = gathering->books;
    if (!(request->parts & PART_COMPARISON) &&
        !(books->site->report.compare_in_statements && request->parts & PART_LABS))
        return true;
    if (!site_has_comparison(books->site))
        return !needs_comparison(request) ||
               fail(error, "the site has no two policies to compare; set compare_old and "
                           "compare_new under [report] in fairbill.ini");
    ComparisonQuery *query = &gathering->compared;
    *query = (ComparisonQuery){gathering->data->coverage, .for_report = true};
    GError *failure = NULL;
    if (!books_site_sides(books, request->period, query->sides, &failure))
        return go_without_comparison(gathering, failure, error);
    gathering->comparison = comparison_begin(books, query, gathering->readers);
    months_expect_comparison(gathering->months, query, gathering->readers);
    return true;
}

static bool finish_comparison(Gathering *gathering, GError **error)
{
    g_autoptr(ComparisonReading) reading = g_steal_pointer(&gathering->comparison);
    if (!reading)
        return true;
    GError *failure = NULL;
    gathering->data->comparison =
        months_finish_comparison(gathering->months, &gathering->compared, reading, &failure);
    return gathering->data->comparison || go_without_comparison(gathering, failure, error);
}

static bool begin_budgets(Gathering *gathering, GError **error)
{
    const ReportRequest *request = gathering->request;
    if (!(request->parts & LAB_PARTS) || request->what_if)
        return true;
    /* A policy that was named for this period need not be the one that other months charge. */
    Months *months = gathering->budget_months =
        request->policy ? months_new(gathering->books, NULL, error) : gathering->months;
    if (months) {
        months_expect_budgets(months, gathering->data->coverage, gathering->readers);
        months_expect_year(months, gathering->data->coverage, gathering->readers);
    }
    return months != NULL;
}

/* These reach into other months, which must not hold back this one's statements. */
static void finish_budgets(const Gathering *gathering)
{
    ReportData *data = gathering->data;
    Months *months = gathering->budget_months;
    if (!months)
        return;
    g_autoptr(GError) failure = NULL;
    data->budgets = months_budgets(months, data->coverage, true, &failure);
    if (!data->budgets)
        g_prefix_error(&failure, "the budgets are left out: ");
    else if (!budgets_add_year(data->budgets, months, data->coverage, data->bill,
                               data->figures->standings, &failure) &&
             !ignore_if_unpriced(failure, NULL))
        g_prefix_error(&failure, "the year to date is left out: ");
    else
        return;
    if (gathering->request->on_left_out)
        gathering->request->on_left_out(failure->message);
}

static bool read_payback(ReportData *data, Books *books, GError **error)
{
    if (!site_has_ledger(books->site))
        return true;
    const Ledger *ledger = books_ledger(books, error);
    data->payback = ledger ? payback_new(books->site, ledger, data->coverage, data->bill) : NULL;
    return ledger != NULL;
}

static bool begin_labs(Gathering *gathering, GError **error)
{
    const ReportRequest *request = gathering->request;
    if (!(request->parts & (LAB_PARTS | PART_OVERVIEW)))
        return true;
    FiguresQuery query = {gathering->data->coverage, gathering->data->policy,
                          request->parts & LAB_PARTS, request->lab, request->parts & PART_OVERVIEW};
    gathering->labs = figures_begin(gathering->books, &query, gathering->readers, error);
    return gathering->labs != NULL;
}

static bool finish_figures(Gathering *gathering, GError **error)
{
    g_autoptr(FiguresReading) reading = g_steal_pointer(&gathering->labs);
    g_autoptr(NetPrices) prices =
        net_prices_new(gathering->months, gathering->request->period, error);
    gathering->data->figures =
        prices ? figures_finish(reading, net_prices_of_runs(prices), error) : NULL;
    const Figures *figures = gathering->data->figures;
    if (figures && gathering->request->fallbacks)
        *gathering->request->fallbacks = totals_ref(figures->fallbacks);
    return figures != NULL;
}

static bool finish_labs(Gathering *gathering, GError **error)
{
    ReportData *data = gathering->data;
    if (gathering->labs && !finish_figures(gathering, error))
        return false;
    if (!(gathering->request->parts & LAB_PARTS))
        return true;
    for (unsigned i = 0; i < data->bill->lines->len; i++)
        figures_add_lab(data->figures, g_array_index(data->bill->lines, BillLine, i).account);
    finish_budgets(gathering);
    return choose_labs(data, gathering->books->site, gathering->request, error) &&
           read_payback(data, gathering->books, error);
}

static bool gather(ReportData *data, Books *books, const ReportRequest *request, GError **error)
{
    g_auto(Gathering) all = {books, request, data, readers_new(),
                             .months = months_new(books, request->policy, error)};
    /* The bill is finished first, since the labs and finance need it. The labs' figures come next,
     * so that the rest can reuse the memory that they free. */
    return all.months && begin_labs(&all, error) && begin_finance(&all, error) &&
           begin_bill(&all, error) && begin_comparison(&all, error) && begin_budgets(&all, error) &&
           books_each_day(books, all.readers, error) && finish_bill(&all, error) &&
           finish_labs(&all, error) && finish_comparison(&all, error) &&
           finish_finance(&all, error);
}

/* "current (max-category)": a site's own name for a policy tells a reader little. */
static char *describe_policy(const Policy *policy, Period period)
{
    const char *name = policy_name(policy);
    const char *first = policy_basis(policy, period.first),
               *last = policy_basis(policy, period.last);
    if (strcmp(first, last) != 0)
        return g_strdup_printf("%s (%s, then %s)", name, first, last);
    return strcmp(name, first) == 0 ? g_strdup(name) : g_strdup_printf("%s (%s)", name, first);
}

ReportData *report_data_read(Books *books, const ReportRequest *request, GError **error)
{
    const Site *site = books->site;
    g_autoptr(ReportData) data = g_new0(ReportData, 1);
    data->labs = g_ptr_array_new();
    data->policy = books_policy(books, request->policy, error);
    if (!data->policy)
        return NULL;
    data->coverage = request->coverage;
    if (!data->coverage)
        data->coverage = data->own_coverage = books_coverage(books, request->period, error);
    data->policy_words = describe_policy(data->policy, request->period);
    data->scope = (ReportScope){.site = site,
                                .coverage = data->coverage,
                                .policy = data->policy_words,
                                .what_if = request->what_if};
    return data->coverage && gather(data, books, request, error) ? g_steal_pointer(&data) : NULL;
}

void report_data_free(ReportData *data)
{
    g_ptr_array_unref(data->labs);
    g_clear_pointer(&data->finance, finance_report_free);
    g_clear_pointer(&data->comparison, comparison_free);
    budgets_free(data->budgets);
    payback_free(data->payback);
    g_clear_pointer(&data->costs, usage_costs_free);
    g_clear_pointer(&data->bill, bill_free);
    g_clear_pointer(&data->figures, figures_free);
    coverage_free(data->own_coverage);
    g_free(data->policy_words);
    g_free(data);
}
