/* closing.c - closing a month's books, reopening them, and saying which they are. */
#include "fairbill/finance/closing.h"

#include "fairbill/base/words.h"
#include "fairbill/books/completeness.h"
#include "fairbill/books/contributions.h"
#include "fairbill/books/unknown_hosts.h"
#include "finance/bills/adjustments.h"
#include "finance/bills/billing.h"
#include "finance/budgets/spending.h"
#include "finance/charging/usage_lines.h"
#include "finance/closing/frozen.h"
#include "finance/closing/overruns.h"
#include "finance/entries/entries.h"
#include "finance/entries/entry_lines.h"

bool books_closing(Books *books, Period period, Closing **closing, GError **error)
{
    *closing = NULL;
    if (!period_is_month(period))
        return true;
    g_autoptr(Months) months = months_new(books, NULL, error);
    unsigned index;
    if (months && g_ptr_array_find(months->closings, months_closing(months, period), &index))
        *closing = g_ptr_array_steal_index(months->closings, index);
    return months != NULL;
}

Closing *books_require_closing(Books *books, Period month, GError **error)
{
    Closing *closing;
    if (books_closing(books, month, &closing, error) && !closing)
        return fail_null(error, "%s is not a closed month; 'fairbill close --list' shows which are",
                         period_name(month).text);
    return closing;
}

bool closing_is_what_if(const Site *site, const Closing *closing, const char *policy)
{
    return is_what_if(site, closing, policy);
}

static void say_what_came_later(GString *notice, Months *months, const Closing *closing)
{
    Amount late;
    g_autoptr(GError) cause = NULL;
    if (!closing_late_billing(months, closing, &late, &cause))
        g_string_append_printf(notice, "; %s", cause->message);
    else if (late != 0)
        g_string_append_printf(notice, "; %s billing hours %s later, as adjustments",
                               number_grouped(amount_hours(ABS(late)), 2).text,
                               late > 0 ? "arrived" : "were withdrawn");
}

char *books_closed_notice(Books *books, Period period, const char *policy, GError **error)
{
    g_autoptr(Months) months = months_new(books, NULL, error);
    if (!months)
        return NULL;
    GString *notice = g_string_new(NULL);
    const Closing *closing = months_closing(months, period);
    if (closing) {
        g_string_printf(notice, "%s was closed on %s under %s", period_words(period).text,
                        day_words(zone_day(books->site->zone, closing->closed)).text,
                        closing->policy_name);
        g_string_append(
            notice, closing_is_what_if(books->site, closing, policy ? policy : books->site->policy)
                        ? ", so this is a what-if"
                        : ", and its statements stand");
        say_what_came_later(notice, months, closing);
    }
    return g_string_free(notice, false);
}

static bool check_is_month(Period period, GError **error)
{
    return period_is_month(period) ||
           fail_as(error, ERROR_USAGE,
                   "%s is not one whole month; months are closed one at a time, as in --period %s",
                   period_name(period).text, period_name(period_month(period.first, 0)).text);
}

bool books_check_closable(Books *books, const CloseRequest *request, GError **error)
{
    const Site *site = books->site;
    DateText month = period_name(request->month);
    g_autoptr(Closing) closing = NULL;
    if (!check_is_month(request->month, error) ||
        !books_closing(books, request->month, &closing, error))
        return false;
    if (closing)
        return fail(error,
                    "%s was closed on %s; to change it, run 'fairbill close --reopen --period %s "
                    "--reason TEXT' first",
                    month.text, day_words(zone_day(site->zone, closing->closed)).text, month.text);
    if (zone_day(site->zone, request->now) <= request->month.last)
        return fail_as(error, ERROR_INCOMPLETE, "%s is not over; close it on or after %s",
                       month.text, day_words(request->month.last + 1).text);
    g_autoptr(Policy) policy = site_open_policy(site, request->policy, error);
    return policy && books_check_complete(books, request->month, policy, error);
}

static bool keep_inputs(Books *books, const Closing *closing, const Bill *bill, GError **error)
{
    g_autoptr(GPtrArray) inputs = books_inputs(books, bill, error);
    for (unsigned i = 0; inputs && i < inputs->len; i++) {
        const Source *input = inputs->pdata[i];
        if (!store_add_closed_input(books->store, closing->id, input->name, input->digest,
                                    input->ingested, error))
            return false;
    }
    return inputs != NULL;
}

/* This closing carries all that was outstanding for the closed months just before it. */
static bool settle_months_before(const Months *months, const Closing *closing, GError **error)
{
    const Closing *before = closing;
    while ((before = months_closing(months, period_month(before->month.first, -1))))
        if (!store_settle_closing(months->books->store, before->id, closing->settled_source, error))
            return false;
    return true;
}

/* Any gap between the site and its frozen copy would one day be billed as an adjustment. */
static bool check_frozen_copy(Books *books, Period month, const Bill *bill, GError **error)
{
    g_autoptr(Months) months = months_new(books, NULL, error);
    g_autoptr(Bill) gap = bill_new(month);
    Charger *charger = months ? months_charger(months, month, error) : NULL;
    const MonthUse *prepaid;
    if (!charger || !months_prepaid(months, month, &prepaid, error) ||
        !bill_add_usage(gap, months_sums(months, charger, false, NULL), month, prepaid, error)) {
        g_prefix_error(error, "cannot use the copy of the site that would be kept: ");
        return false;
    }
    for (unsigned i = 0; i < bill->lines->len; i++) {
        BillLine line = *bill_line(bill, i);
        line.due = due_negated(&line.due);
        if (line.kind == LINE_USAGE)
            bill_add(gap, &line);
    }
    bill_tidy(gap);
    return gap->lines->len == 0 ||
           fail(error, "the site's files changed while %s was being closed; close it again",
                period_name(month).text);
}

static bool site_uses_funds(const Site *site)
{
    for (unsigned i = 0; i < site->labs->len; i++)
        if (*((const Lab *)site->labs->pdata[i])->fund)
            return true;
    return g_hash_table_size(site->finance.funding) > 0;
}

static bool check_funds(const Site *site, const Bill *bill, GError **error)
{
    enum { MOST_NAMED = 10 };
    g_autoptr(GPtrArray) labs = g_ptr_array_new_with_free_func(g_free);
    const char *named = NULL;
    bool late = false;
    for (size_t i = 0; i < bill->lines->len; i++) {
        const BillLine *line = bill_line(bill, i);
        /* Other credits undo a charge, and go back to where that went. */
        bool new_credit = line->entry.amount < 0 && !entry_is_refund(&line->entry);
        if (*line->fund || (new_credit ? line->due.net >= 0 : line->due.net <= 0))
            continue;
        late |= line->days.first < bill->period.first;
        if (line->account != named)
            g_ptr_array_add(
                labs, g_strdup_printf("%s (%s)", line->account, period_name(line->days).text));
        named = line->account;
    }
    if (labs->len == 0 || !site_uses_funds(site))
        return true;
    g_autofree char *list = words_list((const char *const *)labs->pdata, labs->len, MOST_NAMED);
    return fail_as(error, ERROR_INCOMPLETE,
                   "%s is not fit to bill: there is no fund for charges to %s. Give each a fund in "
                   "labs.csv, or in funds.csv for those days, adding up to 100 percent%s",
                   period_words(bill->period).text, list,
                   late ? ". A closed month keeps its funds.csv, so to change that, reopen it"
                        : "");
}

/* With a mistyped name, a lab would pay for the use of its own nodes. */
static bool check_bought_nodes(Books *books, Period month, GError **error)
{
    const FinanceSettings *finance = &books->site->finance;
    if (finance->charge_own_nodes || finance_price_on(finance, month.last) == NO_PRICE)
        return true;
    const Ledger *ledger = books_ledger(books, error);
    g_autofree char *hosts =
        ledger ? books_unknown_bought_nodes(books, ledger, month, error) : NULL;
    if (!hosts || !*hosts)
        return hosts != NULL;
    return fail_as(error, ERROR_INCOMPLETE,
                   "%s is not fit to bill: %s names %s, which no slurm.conf lists and no run has "
                   "held. Correct the name, or give the days on which it is really in service",
                   period_words(month).text, ledger->path, words_of("%s", hosts).text);
}

static bool check_deductions(Months *months, Period month, GError **error)
{
    const Charger *charger = months_charger(months, month, error);
    return charger && charger_check_records(charger, error) &&
           check_bought_nodes(months->books, month, error);
}

/* Takes `accepted`. */
static Closing *closing_new(Months *months, const CloseRequest *request, const Bill *bill,
                            char *accepted, GError **error)
{
    Books *books = months->books;
    const Site *site = books->site;
    g_autoptr(Closing) closing = g_new0(Closing, 1);
    closing->accepted = accepted;
    g_autoptr(GPtrArray) sources = store_sources(books->store, error);
    const Charger *charger = sources ? months_charger(months, request->month, error) : NULL;
    const Policy *policy = charger ? books_policy(books, request->policy, error) : NULL;
    if (!policy)
        return NULL;
    *closing = (Closing){
        .month = request->month,
        .from = charger_bounds(charger).from,
        .to = charger_bounds(charger).to,
        .policy = policy_reference(site, request->policy ? request->policy : site->policy),
        .policy_name = g_strdup(policy_name(policy)),
        .folder = g_canonicalize_filename(site->folder, NULL),
        .currency = g_strdup(bill->currency),
        .decimals = bill->decimals,
        .debit_account = g_strdup(site->finance.debit_account),
        .credit_account = g_strdup(site->finance.credit_account),
        .accepted = accepted,
        .closed = request->now,
        .closed_by = g_strdup(request->user),
        .version = g_strdup(PACKAGE_VERSION),
        .settled_source = sources->len ? ((const Source *)sources->pdata[sources->len - 1])->id : 0,
        .in_force = true,
    };
    return g_steal_pointer(&closing);
}

bool books_record_closing(Books *books, const CloseRequest *request, int64_t *id, GError **error)
{
    Store *store = books->store;
    g_autoptr(Months) months = months_new(books, request->policy, error);
    g_autoptr(Bill) bill = months ? months_bill_with_hours(months, request->month, error) : NULL;
    if (!bill || !check_funds(books->site, bill, error) ||
        !check_deductions(months, request->month, error))
        return false;
    char *accepted = check_overruns(months, request->month, request->accept, error);
    g_autoptr(Closing) closing =
        accepted ? closing_new(months, request, bill, accepted, error) : NULL;
    if (!closing || !store_add_closing(store, closing, error))
        return false;
    *id = closing->id;
    const BillLine *lines = (const BillLine *)bill->lines->data;
    return store_add_closed_lines(store, *id, lines, bill->lines->len, error) &&
           closing_keep_use(months, closing, error) && keep_inputs(books, closing, bill, error) &&
           settle_months_before(months, closing, error) &&
           closing_freeze_site(books, closing, error) &&
           check_frozen_copy(books, request->month, bill, error);
}

bool books_reopen(Books *books, const CloseRequest *request, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(books->store, error);
    g_autoptr(Closing) closing =
        transaction ? books_require_closing(books, request->month, error) : NULL;
    return closing &&
           store_reopen_closing(books->store, closing->id, request->now, request->user,
                                request->reason, error) &&
           store_commit(transaction, error);
}

char *books_dropped_entries(Books *books, Period month, GError **error)
{
    g_autoptr(Months) months = months_new(books, NULL, error);
    const Closing *closing = months ? months_closing(months, month) : NULL;
    return closing ? closing_dropped_entries(months, closing, error) : months ? g_strdup("") : NULL;
}

/* The first day of the earliest closed month, or DAY_LATEST. */
static Day first_closed_day(const Months *months)
{
    return months->closings->len ? ((const Closing *)months->closings->pdata[0])->month.first
                                 : DAY_LATEST;
}

char *books_passed_over(Books *books, Period month, GError **error)
{
    enum { MOST_NAMED = 6 };
    g_autoptr(Months) months = months_new(books, NULL, error);
    g_autoptr(HandEntries) entries = months ? hand_entries_read(books, error) : NULL;
    if (!entries)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Period since = {first_closed_day(months), month.last};
    for (Period at = first_month_of(since); !period_is_empty(at); at = next_month_of(since, at))
        if (!months_closing(months, at) && books->site->finance.currency)
            g_ptr_array_add(names, g_strdup(period_words(at).text));
    for (unsigned i = 0; i < entries->rows->len; i++) {
        const HandEntry *row = &g_array_index(entries->rows, HandEntry, i);
        if (row->date < since.first)
            g_ptr_array_add(names, g_strdup_printf("line %" G_GINT64_FORMAT " of entries.csv (%s)",
                                                   (int64_t)row->line, day_iso(row->date).text));
    }
    return names->len ? words_list((const char *const *)names->pdata, names->len, MOST_NAMED)
                      : g_strdup("");
}
