/* adjustments.c - what is still to be billed for the usage of closed months.
 *
 * One rule bills each late second exactly once and to the right fund, whatever is closed or
 * reopened and in whichever order: outstanding = the month as its kept site charges it - all that
 * closings in force billed for it. */
#include "finance/bills/adjustments.h"

#include "finance/budgets/spending.h"
#include "finance/charging/usage_lines.h"

/* One month's account with the labs' funds. */
typedef struct {
    Period month;
    const Site *today;
    const Site *kept; /* NULL where the month is open */
    Bill *lines;      /* tidied, they are the balance */
    Amount adjusted;  /* of the billing that was billed, the part in adjustments */
    const Closing *reading, *in_money;
} Balance;

static Balance balance_new(const Months *months, Period month)
{
    return (Balance){.month = month, .today = months->books->site, .lines = bill_new(month)};
}

static void balance_clear(Balance *balance)
{
    bill_free(balance->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Balance, balance_clear)

/* An adjustment went to the lab's fund of a later day where its month was closed under the early
 * rules, or with no fund for the lab. It still settles what that month owed. */
static const char *fund_owed(const Balance *balance, const BillLine *line)
{
    const Site *kept = balance->kept;
    if (!kept || line->kind != LINE_ADJUSTMENT)
        return line->fund;
    const Lab *lab = site_lab(kept, line->origin);
    return kept->pricing.early_rules || !lab_has_funds(&kept->finance, lab) ? lab->fund
                                                                            : line->fund;
}

static void balance_add(Balance *balance, const BillLine *line, Due due)
{
    bill_add_for_lab(balance->lines, balance->today,
                     (BillLine){.kind = LINE_ADJUSTMENT,
                                .days = balance->month,
                                .fund = fund_owed(balance, line),
                                .origin = line->origin,
                                .price = NO_PRICE,
                                .subsidy = line->subsidy,
                                .payer = line->payer,
                                .due = due});
}

static void subtract_line(const BillLine *line, void *context)
{
    Balance *balance = context;
    if (line->kind == LINE_ENTRY || !period_holds(balance->month, line->days.first))
        return;
    balance_add(balance, line, due_negated(&line->due));
    if (line->kind == LINE_ADJUSTMENT)
        balance->adjusted += line->due.billing;
    if (due_has_money(&line->due))
        balance->in_money = balance->reading;
}

static bool subtract_billed(Balance *balance, const Months *months, GError **error)
{
    for (unsigned i = 0; i < months->closings->len; i++) {
        const Closing *closing = months->closings->pdata[i];
        if (!closing->in_force || closing->month.first < balance->month.first)
            continue;
        balance->reading = closing;
        if (!store_each_closed_line(months->books->store, closing, subtract_line, balance, error))
            return false;
    }
    return true;
}

static bool add_repriced(Balance *balance, Months *months, const Closing *closing, GError **error)
{
    g_autoptr(Bill) usage = bill_new(closing->month);
    if (!months_awards(months, error))
        return false;
    const MonthUse *prepaid;
    Charger *charger = months_charger(months, closing->month, error);
    if (!charger || !months_prepaid(months, closing->month, &prepaid, error) ||
        !bill_add_usage(usage, months_sums(months, charger, false, NULL), closing->month, prepaid,
                        error)) {
        DateText month = period_name(closing->month);
        g_prefix_error(error,
                       "cannot price the jobs that reached %s after it was closed. Its settings "
                       "are frozen, so to change them run 'fairbill close --reopen --period %s "
                       "--reason TEXT' first. The cause: ",
                       month.text, month.text);
        return false;
    }
    balance->kept = charger_books(charger)->site;
    for (unsigned i = 0; i < usage->lines->len; i++)
        balance_add(balance, bill_line(usage, i), bill_line(usage, i)->due);
    if (usage->currency)
        balance->in_money = closing;
    return true;
}

/* Where the closed month had no fund for a lab, those that the site now gives that month pay. */
static void add_to_funds(Bill *bill, const Balance *balance, BillLine line)
{
    const Lab *lab = site_lab(balance->today, line.origin);
    g_autoptr(GArray) funds = lab_funds_on(&balance->today->finance, lab, balance->month.last);
    g_autoptr(GArray) dues = due_split(&line.due, funds);
    for (unsigned i = 0; i < funds->len; i++) {
        line.fund = g_array_index(funds, FundPart, i).fund;
        line.due = g_array_index(dues, Due, i);
        bill_add(bill, &line);
    }
}

static bool add_balance(Bill *bill, Balance *balance, Period billing_month, GError **error)
{
    bill_tidy(balance->lines);
    const Site *kept = balance->kept;
    for (unsigned i = 0; i < balance->lines->lines->len; i++) {
        BillLine line = *bill_line(balance->lines, i);
        line.month = billing_month.first;
        if (kept && !lab_has_funds(&kept->finance, site_lab(kept, line.origin)))
            add_to_funds(bill, balance, line);
        else
            bill_add(bill, &line);
    }
    const Closing *priced = balance->lines->lines->len > 0 ? balance->in_money : NULL;
    return !priced || bill_use_currency(bill, priced->currency, priced->decimals, error);
}

/* For a month that is closed, or for the billing month itself: a reopened month is billed whole
 * again, so what later months billed for it is given back. */
static bool add_outstanding(Bill *bill, Months *months, Period month, Period billing_month,
                            GError **error)
{
    const Closing *closing = months_closing(months, month);
    bool changed = !closing || !months_settled(months, closing);
    if (!changed && !months_prepaid_changed(months, month, &changed, error))
        return false;
    if (!changed)
        return true;
    g_auto(Balance) balance = balance_new(months, month);
    return (!closing || add_repriced(&balance, months, closing, error)) &&
           subtract_billed(&balance, months, error) &&
           add_balance(bill, &balance, billing_month, error);
}

bool bill_add_adjustments(Bill *bill, Months *months, Period month, GError **error)
{
    for (Period earlier = period_month(months_closed_since(months, month), 0);
         earlier.first <= month.first; earlier = period_month(earlier.first, 1))
        if (!add_outstanding(bill, months, earlier, month, error))
            return false;
    return true;
}

void months_expect_adjustments(Months *months, Period month, GArray *readers)
{
    for (Period earlier = period_month(months_closed_since(months, month), 0);
         earlier.first < month.first; earlier = period_month(earlier.first, 1)) {
        Charger *charger = months_settled(months, months_closing(months, earlier))
                               ? NULL
                               : months_charger(months, earlier, NULL);
        if (charger)
            months_sums(months, charger, false, readers);
    }
}

static void subtract_usage(const BillLine *line, void *balance)
{
    if (line->kind == LINE_USAGE)
        subtract_line(line, balance);
}

bool bill_add_billed_later(Bill *bill, Months *months, const Closing *closing, GError **error)
{
    g_auto(Balance) balance = balance_new(months, closing->month);
    if (!add_repriced(&balance, months, closing, error) ||
        !store_each_closed_line(months->books->store, closing, subtract_usage, &balance, error))
        return false;
    bill_tidy(balance.lines);
    for (unsigned i = 0; i < balance.lines->lines->len; i++) {
        BillLine line = *bill_line(balance.lines, i);
        line.kind = LINE_BILLED_LATER;
        line.month = closing->month.first;
        line.due = due_negated(&line.due);
        bill_add(bill, &line);
    }
    return true;
}

bool closing_late_billing(Months *months, const Closing *closing, Amount *late, GError **error)
{
    g_auto(Balance) balance = balance_new(months, closing->month);
    bool settled = months_settled(months, closing);
    if ((!settled && !add_repriced(&balance, months, closing, error)) ||
        !subtract_billed(&balance, months, error))
        return false;
    *late = balance.adjusted + (settled ? 0 : bill_of_all(balance.lines).sum.billing);
    return true;
}
