/* ledger.c - contributions.csv as purchases, and the shares that they earn. */
#include "fairbill/shares/ledger.h"

#include "fairbill/base/sheet.h"
#include "fairbill/slurm/hostlist.h"

enum { LAB, MODEL, COUNT, FROM, UNTIL, COST, NODES };

static const SheetColumn columns[] = {
    [LAB] = {"lab", true},      [MODEL] = {"model", true},  [COUNT] = {"count", true},
    [FROM] = {"from", true},    [UNTIL] = {"until", false}, [COST] = {"cost", false},
    [NODES] = {"nodes", false},
};

/* Far above any real ledger, and low enough that no sum overflows. */
enum { MOST_PURCHASES = 50000, MOST_COUNT = 100 * MILLION, MOST_NODES = 500000 };
static const Money MOST_COST = (Money)100 * MILLION * MILLION;

Day last_day_of_service(Day first, int months)
{
    if (months == 0 || months > (DAY_LATEST - first) / 31)
        return DAY_LATEST;
    Period month = period_month(first, months);
    return MIN(month.first + day_to_date(first).day - 2, month.last);
}

static bool read_count(const Sheet *sheet, Purchase *purchase, GError **error)
{
    if (!sheet_number(sheet, COUNT, &purchase->count, error))
        return false;
    if (purchase->count > 0 && purchase->count <= MOST_COUNT)
        return true;
    return sheet_fail(sheet, error,
                      "count is '%s'; it must be above 0 and at most %s. To take hardware out of "
                      "service, fill in 'until' on its own row",
                      sheet_text(sheet, COUNT), number_grouped(MOST_COUNT, 0).text);
}

static bool read_service(const Sheet *sheet, int months, Period *service, GError **error)
{
    if (!sheet_day(sheet, FROM, &service->first, error))
        return false;
    service->last = last_day_of_service(service->first, months);
    if (!sheet_day(sheet, UNTIL, &service->last, error))
        return false;
    if (service->last < service->first)
        return sheet_fail(sheet, error,
                          "'until' (%s) comes before 'from' (%s); they are the last and first "
                          "days of service",
                          day_iso(service->last).text, day_iso(service->first).text);
    return true;
}

static bool read_cost(const Sheet *sheet, int decimals, Purchase *purchase, GError **error)
{
    purchase->has_cost = *sheet_text(sheet, COST);
    if (!sheet_decimal(sheet, COST, decimals, &purchase->cost, error))
        return false;
    if (purchase->cost < 0 || purchase->cost > MOST_COST)
        return sheet_fail(sheet, error, "cost is '%s'; it must be from 0 to %s, or empty",
                          sheet_text(sheet, COST), number_scaled(MOST_COST, decimals, true).text);
    return true;
}

static bool read_purchase(const Sheet *sheet, const LedgerRules *rules, Ledger *ledger,
                          Purchase *purchase, GError **error)
{
    *purchase =
        (Purchase){.lab = g_string_chunk_insert_const(ledger->strings, sheet_text(sheet, LAB)),
                   .model = catalogue_model(rules->catalogue, sheet_text(sheet, MODEL), error),
                   .nodes = g_string_chunk_insert_const(ledger->strings, sheet_text(sheet, NODES)),
                   .line = sheet_line(sheet)};
    if (!purchase->model || !hostlist_count(text_of(purchase->nodes), &purchase->node_count, error))
        return fail_in(error, sheet_path(sheet), sheet_line(sheet));
    return read_count(sheet, purchase, error) &&
           read_service(sheet, rules->service_months, &purchase->service, error) &&
           read_cost(sheet, rules->cost_decimals, purchase, error);
}

static bool read_purchases(Sheet *sheet, const LedgerRules *rules, Ledger *ledger, GError **error)
{
    g_autoptr(GArray) purchases = g_array_new(false, false, sizeof(Purchase));
    int64_t nodes = 0;
    while (sheet_next(sheet)) {
        Purchase purchase;
        if (!read_purchase(sheet, rules, ledger, &purchase, error))
            return false;
        nodes += purchase.node_count;
        if (purchases->len == MOST_PURCHASES || nodes > MOST_NODES)
            return sheet_fail(sheet, error, "a ledger holds at most %d purchases and %d nodes",
                              MOST_PURCHASES, MOST_NODES);
        g_array_append_val(purchases, purchase);
    }
    ledger->purchases = g_array_steal(purchases, &ledger->count);
    return true;
}

Ledger *ledger_empty(const char *path, const LedgerRules *rules)
{
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->strings = g_string_chunk_new(1024);
    ledger->path = g_string_chunk_insert(ledger->strings, path);
    ledger->cost_decimals = rules->cost_decimals;
    return ledger;
}

Ledger *ledger_read(const char *path, const LedgerRules *rules, GError **error)
{
    g_autoptr(Sheet) sheet = sheet_read(path, columns, G_N_ELEMENTS(columns), error);
    if (!sheet)
        return NULL;
    g_autoptr(Ledger) ledger = ledger_empty(path, rules);
    return read_purchases(sheet, rules, ledger, error) ? g_steal_pointer(&ledger) : NULL;
}

void ledger_free(Ledger *ledger)
{
    if (!ledger)
        return;
    g_free(ledger->purchases);
    g_string_chunk_free(ledger->strings);
    g_free(ledger);
}

bool purchase_share_on(const Ledger *ledger, const Purchase *purchase, const Policy *policy,
                       Day day, double *share, GError **error)
{
    double weight;
    if (!policy_weight(policy, purchase->model, day, &weight, error))
        return fail_in(error, ledger->path, purchase->line);
    *share = purchase->count * weight;
    return true;
}

bool purchase_add_shares(const Ledger *ledger, const Purchase *purchase, const Policy *policy,
                         Period period, double *daily, GError **error)
{
    Period days = period_overlap(purchase->service, period);
    double share = 0;
    for (Day day = days.first; day <= days.last; day++) {
        bool repriced = day == days.first || policy_era(policy, day) != policy_era(policy, day - 1);
        if (repriced && !purchase_share_on(ledger, purchase, policy, day, &share, error))
            return false;
        daily[day - period.first] += share;
    }
    return true;
}

GHashTable *ledger_daily_shares(const Ledger *ledger, const Policy *policy, Period period,
                                GError **error)
{
    g_autoptr(GHashTable) shares = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < ledger->count; i++) {
        const Purchase *purchase = &ledger->purchases[i];
        if (!periods_meet(purchase->service, period))
            continue;
        double *daily = g_hash_table_lookup(shares, purchase->lab);
        if (!daily) {
            daily = g_new0(double, period_days(period));
            g_hash_table_insert(shares, g_strdup(purchase->lab), daily);
        }
        if (!purchase_add_shares(ledger, purchase, policy, period, daily, error))
            return NULL;
    }
    return g_steal_pointer(&shares);
}
