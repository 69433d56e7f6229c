/* report_data.c - all that a request needs from the books, read before anything is drawn. */
#include "publish/report_data.h"

#include "fairbill/finance/net_prices.h"

#include "fairbill/books/pricer.h"
#include "fairbill/finance/budgeting.h"
#include "fairbill/finance/finance.h"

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

/* These reach into other months, which must not hold back this one's statements. */
static void read_budgets(ReportData *data, Books *books, Months *billed,
                         const ReportRequest *request)
{
    g_autoptr(GError) failure = NULL;
    /* A policy that was named for this period need not be the one that other months charge. */
    g_autoptr(Months) own = request->policy ? months_new(books, NULL, &failure) : NULL;
    Months *months = request->policy ? own : billed;
    data->budgets = months ? months_budgets(months, data->coverage, true, &failure) : NULL;
    if (!data->budgets)
        g_prefix_error(&failure, "the budgets are left out: ");
    else if (!budgets_add_year(data->budgets, months, data->coverage, data->bill,
                               data->figures->standings, &failure) &&
             !pricer_excuses(failure, NULL))
        g_prefix_error(&failure, "the year to date is left out: ");
    else
        return;
    if (request->on_left_out)
        request->on_left_out(failure->message);
}

static bool read_payback(ReportData *data, Books *books, GError **error)
{
    if (!site_has_ledger(books->site))
        return true;
    const Ledger *ledger = books_ledger(books, error);
    data->payback = ledger ? payback_new(books->site, ledger, data->coverage, data->bill) : NULL;
    return ledger != NULL;
}

static bool read_bill(ReportData *data, Books *books, Months *months, const ReportRequest *request,
                      GError **error)
{
    if (!(request->parts & (LAB_PARTS | PART_OVERVIEW)))
        return true;
    data->bill = request->parts & LAB_PARTS
                     ? months_bill_with_costs(months, request->period, &data->costs, error)
                     : books_bill(books, request->period, request->policy, error);
    return data->bill != NULL;
}

static bool read_labs(ReportData *data, Books *books, Months *months, const ReportRequest *request,
                      GError **error)
{
    if (!(request->parts & (LAB_PARTS | PART_OVERVIEW)))
        return true;
    g_autoptr(NetPrices) prices = net_prices_new(books, request->period, request->policy, error);
    if (!prices)
        return false;
    FiguresQuery query = {data->coverage,
                          data->policy,
                          request->parts & LAB_PARTS,
                          request->lab,
                          request->parts & PART_OVERVIEW,
                          net_prices_of_runs(prices)};
    data->figures = books_figures(books, &query, error);
    if (!data->figures || !(request->parts & LAB_PARTS))
        return data->figures != NULL;
    for (unsigned i = 0; i < data->bill->lines->len; i++)
        figures_add_lab(data->figures, g_array_index(data->bill->lines, BillLine, i).account);
    if (!request->what_if)
        read_budgets(data, books, months, request);
    return choose_labs(data, books->site, request, error) && read_payback(data, books, error);
}

/* A policy that the site has left behind, or not yet taken up, must not hold back its bills. */
static bool read_comparison(ReportData *data, Books *books, const ReportRequest *request,
                            GError **error)
{
    const ReportSettings *settings = &books->site->report;
    bool asked = request->parts & PART_COMPARISON, needed = asked && request->insist;
    if (!asked && !(settings->compare_in_statements && request->parts & PART_LABS))
        return true;
    if (!site_has_comparison(books->site))
        return !needed ||
               fail(error, "the site has no two policies to compare; set compare_old and "
                           "compare_new under [report] in fairbill.ini");
    ComparisonQuery query = {data->coverage, .for_report = true};
    g_autoptr(GError) failure = NULL;
    GError **cause = needed ? error : &failure;
    if (books_site_sides(books, request->period, query.sides, cause))
        data->comparison = books_compare_charges(books, &query, cause);
    if (failure && request->on_left_out) {
        if (query.sides[OLD].policy)
            g_prefix_error(&failure, "the comparison of %s and %s is left out: ",
                           policy_name(query.sides[OLD].policy),
                           policy_name(query.sides[NEW].policy));
        else
            g_prefix_error(&failure, "the comparison is left out: ");
        request->on_left_out(failure->message);
    }
    return data->comparison || !needed;
}

static bool read_finance(ReportData *data, Books *books, const ReportRequest *request,
                         GError **error)
{
    if (!(request->parts & PART_FINANCE))
        return true;
    if (!finance_report_wanted(books->site))
        return !request->insist ||
               fail(error, "the site has nothing for a finance report; add contributions.csv, or a "
                           "currency and price under [finance] in fairbill.ini");
    if (!data->bill)
        data->bill = books_bill(books, request->period, request->policy, error);
    g_autoptr(FinanceFigures) figures =
        data->bill ? books_finance_figures(books, data->coverage, data->policy, data->bill, error)
                   : NULL;
    data->finance = figures ? finance_report_new(figures) : NULL;
    return data->finance != NULL;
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
    g_autoptr(Months) months = data->coverage ? months_new(books, request->policy, error) : NULL;
    /* The labs' figures come last, since they stay, and can reuse the memory of the rest. */
    bool ok = months && read_bill(data, books, months, request, error) &&
              read_finance(data, books, request, error) &&
              read_comparison(data, books, request, error) &&
              read_labs(data, books, months, request, error);
    return ok ? g_steal_pointer(&data) : NULL;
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
