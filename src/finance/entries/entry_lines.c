/* entry_lines.c - what is still to be billed for the rows of entries.csv.
 *
 * As for usage, outstanding = what the row comes to - all that closings in force billed for it. So
 * it is billed once, and follows its month or its job to other funds if that month is reopened. A
 * row that was billed and is then taken out of the file stays billed. */
#include "finance/entries/entry_lines.h"

#include "fairbill/base/words.h"
#include "finance/entries/entries.h"
#include "finance/entries/jobs.h"

/* What closings have billed for one row. */
typedef struct {
    GArray *lines;          /* of BillLine, from closings in force; may be empty */
    const Closing *closing; /* the last that had any */
    bool only_closing;      /* no other ever had any */
    bool listed;            /* the file still has the row */
} BilledEntry;

struct EntryBook {
    Months *months;
    HandEntries *entries;
    Bill *texts;          /* holds the text of the billed lines */
    GHashTable *billed;   /* identity -> BilledEntry */
    GPtrArray *in_order;  /* of the same, which it frees */
    BilledEntry **of_row; /* NULL for a row that was never billed */
    const Closing *reading;
};

static void billed_entry_free(void *billed)
{
    g_array_unref(((BilledEntry *)billed)->lines);
    g_free(billed);
}

void entry_book_free(EntryBook *book)
{
    hand_entries_free(book->entries);
    bill_free(book->texts);
    g_hash_table_unref(book->billed);
    g_ptr_array_unref(book->in_order);
    g_free((void *)book->of_row);
    g_free(book);
}

static const HandEntry *row_at(const EntryBook *book, unsigned index)
{
    return &g_array_index(book->entries->rows, HandEntry, index);
}

/* NULL where no standing closing has any. */
static const BillLine *first_line(const BilledEntry *billed)
{
    return billed && billed->lines->len ? &g_array_index(billed->lines, BillLine, 0) : NULL;
}

static void note_billed(const BillLine *line, void *context)
{
    EntryBook *book = context;
    g_autofree char *identity = entry_identity(line->days.first, line->origin, &line->entry);
    BilledEntry *billed = g_hash_table_lookup(book->billed, identity);
    if (!billed) {
        billed = g_new(BilledEntry, 1);
        *billed =
            (BilledEntry){g_array_new(false, false, sizeof(BillLine)), book->reading, true, false};
        g_hash_table_insert(book->billed, g_steal_pointer(&identity), billed);
        g_ptr_array_add(book->in_order, billed);
    }
    billed->only_closing &= billed->closing == book->reading;
    if (!book->reading->in_force)
        return;
    billed->closing = book->reading;
    bill_add_for_lab(book->texts, book->months->books->site, *line);
    g_array_append_vals(billed->lines, bill_line(book->texts, book->texts->lines->len - 1), 1);
}

/* As the date, lab, amount, reason and job of entries.csv. */
static char *row_as_billed(const BilledEntry *billed)
{
    const BillLine *line = first_line(billed);
    const EntryKey *key = &line->entry;
    g_autoptr(GString) reason = g_string_new(key->reason);
    const char *quote = strpbrk(key->reason, ",\"") ? "\"" : "";
    g_string_replace(reason, "\"", "\"\"", 0);
    return g_strdup_printf(
        "%s,%s,%s,%s%s%s%s%s", day_iso(line->days.first).text, line->origin,
        key->amount ? number_scaled(key->amount, billed->closing->decimals, false).text : "", quote,
        reason->str, quote, *key->job ? "," : "", key->job);
}

/* A row keeps its place if its reason is reworded or its lab renamed. Any other change to a row
 * that was billed would bill it twice. */
static bool match_edited_row(EntryBook *book, unsigned index, const GPtrArray *unlisted,
                             GError **error)
{
    const HandEntry *row = row_at(book, index);
    Period month = period_month(row->date, 0);
    const BilledEntry *changed = NULL;
    for (unsigned i = 0; i < unlisted->len; i++) {
        BilledEntry *billed = unlisted->pdata[i];
        const BillLine *line = first_line(billed);
        if (billed->listed || !period_holds(month, line->days.first) ||
            !g_str_equal(line->entry.job, row->key.job))
            continue;
        bool same_lab = g_str_equal(line->account, row->lab->account);
        bool same_amount = line->entry.amount == row->key.amount;
        if (same_lab && same_amount && line->days.first == row->date) {
            billed->listed = true;
            book->of_row[index] = billed;
            return true;
        }
        if (g_str_equal(line->entry.reason, row->key.reason) && (same_lab || same_amount))
            changed = billed;
    }
    g_autofree char *earlier = changed ? row_as_billed(changed) : NULL;
    return !changed ||
           fail_at(error, book->entries->path, row->line,
                   "this seems to replace a row that was billed in %s, which is closed: %s. "
                   "Put that row back, and add another for the difference",
                   period_words(changed->closing->month).text, earlier);
}

/* Each refund is noted under its job, and under "any" or "all" of the tasks with its number. */
static bool note_refund(GHashTable *seen, const char *account, const char *job)
{
    g_autofree char *number = g_strndup(job, strspn(job, G_CSET_DIGITS));
    bool whole = g_str_equal(number, job);
    g_autofree char *overlap = g_strdup_printf("%s %s%s", account, number, whole ? " any" : "");
    bool again = g_hash_table_contains(seen, overlap);
    g_hash_table_add(seen, g_strdup_printf("%s %s any", account, number));
    return g_hash_table_add(seen, g_strdup_printf("%s %s", account, job)) && !again;
}

static bool check_refunds_differ(const EntryBook *book, const GPtrArray *unlisted, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < unlisted->len; i++) {
        const BillLine *line = first_line(unlisted->pdata[i]);
        if (!((const BilledEntry *)unlisted->pdata[i])->listed && entry_is_refund(&line->entry))
            note_refund(seen, line->account, line->entry.job);
    }
    for (int billed = 1; billed >= 0; billed--)
        for (unsigned i = 0; i < book->entries->rows->len; i++) {
            const HandEntry *row = row_at(book, i);
            if (!!first_line(book->of_row[i]) == billed && entry_is_refund(&row->key) &&
                !note_refund(seen, row->lab->account, row->key.job) && !billed)
                return fail_at(error, book->entries->path, row->line,
                               "job %s already has a refund; a job is refunded only once",
                               row->key.job);
        }
    return true;
}

static bool match_rows(EntryBook *book, GError **error)
{
    unsigned count = book->entries->rows->len;
    for (unsigned i = 0; i < count; i++) {
        const HandEntry *row = row_at(book, i);
        g_autofree char *identity = entry_identity(row->date, row->origin, &row->key);
        book->of_row[i] = g_hash_table_lookup(book->billed, identity);
        if (book->of_row[i])
            book->of_row[i]->listed = true;
    }
    g_autoptr(GPtrArray) unlisted = g_ptr_array_new();
    for (unsigned i = 0; i < book->in_order->len; i++) {
        BilledEntry *billed = book->in_order->pdata[i];
        if (!billed->listed && first_line(billed))
            g_ptr_array_add(unlisted, billed);
    }
    for (unsigned i = 0; i < count; i++)
        if (!first_line(book->of_row[i]) && !match_edited_row(book, i, unlisted, error))
            return false;
    return check_refunds_differ(book, unlisted, error);
}

/* With no rows to bill, what was billed before matters only if `whole`. */
static EntryBook *read_book(Months *months, bool whole, GError **error)
{
    HandEntries *entries = hand_entries_read(months->books, error);
    if (!entries)
        return NULL;
    g_autoptr(EntryBook) book = g_new(EntryBook, 1);
    *book = (EntryBook){.months = months,
                        .entries = entries,
                        .texts = bill_new(ALL_DAYS),
                        .billed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .in_order = g_ptr_array_new_with_free_func(billed_entry_free),
                        .of_row = g_new0(BilledEntry *, entries->rows->len)};
    for (unsigned i = 0; (whole || entries->rows->len > 0) && i < months->closings->len; i++) {
        book->reading = months->closings->pdata[i];
        if (!store_each_closed_entry(months->books->store, book->reading, note_billed, book, error))
            return NULL;
    }
    return match_rows(book, error) ? g_steal_pointer(&book) : NULL;
}

EntryBook *entry_book_new(Months *months, GError **error)
{
    return read_book(months, false, error);
}

char *closing_dropped_entries(Months *months, const Closing *closing, GError **error)
{
    g_autoptr(EntryBook) book = read_book(months, true, error);
    if (!book)
        return NULL;
    GString *rows = g_string_new(NULL);
    for (unsigned i = 0; i < book->in_order->len; i++) {
        const BilledEntry *billed = book->in_order->pdata[i];
        if (!billed->listed && first_line(billed) && billed->closing == closing) {
            g_autofree char *row = row_as_billed(billed);
            g_string_append_printf(rows, "\n%s", row);
        }
    }
    return g_string_free(rows, false);
}

static GArray *runs_of_row(Books *books, const HandEntry *row, GError **error)
{
    const Lab *other = NULL;
    g_autoptr(GArray) runs = lab_job_runs(books, row->lab, row->job, row->date, &other, error);
    if (!runs || runs->len > 0)
        return g_steal_pointer(&runs);
    if (other)
        return fail_null(error, "job %s ran under %s, not %s", row->key.job, other->account,
                         row->lab->account);
    return fail_null(
        error,
        "the store has no run of job %s within a year of that date. An array task goes "
        "by its JobID, such as 41_7",
        row->key.job);
}

/* Spares the work of valuing a row again, where nothing that it depends on has changed. */
static bool is_settled(const EntryBook *book, const BilledEntry *billed, Day date,
                       const GArray *runs)
{
    if (!first_line(billed) || !billed->only_closing)
        return false;
    for (unsigned i = 0; runs && i < runs->len; i++)
        if (g_array_index(runs, StoredRun, i).source > billed->closing->settled_source)
            return false;
    Period span = runs ? months_of_runs(book->months->books->site, runs) : period_month(date, 0);
    for (Period month = first_month_of(span); !period_is_empty(month);
         month = next_month_of(span, month)) {
        const Closing *closing = months_closing(book->months, month);
        if (!closing || closing->id > billed->closing->id)
            return false;
    }
    return true;
}

/* To the funds that held on the row's day. Where a closed month had none, today's files say. */
static bool add_amount(Bill *lines, Months *months, const HandEntry *row, BillLine line,
                       GError **error)
{
    const Site *today = months->books->site;
    const Site *site = months_site(months, period_month(row->date, 0), error);
    if (!site)
        return false;
    /* The lab may have been renamed since. */
    const Lab *lab = site_lab(site, row->origin);
    for (unsigned i = 0;
         site != today && !lab_has_funds(&site->finance, lab) && i < site->labs->len; i++)
        if (site_lab(today, ((const Lab *)site->labs->pdata[i])->account) == row->lab)
            lab = site->labs->pdata[i];
    g_autoptr(GArray) funds = lab_has_funds(&site->finance, lab)
                                  ? lab_funds_on(&site->finance, lab, row->date)
                                  : lab_funds_on(&today->finance, row->lab, row->date);
    Money amount = row->key.amount;
    Due due = {.list = MAX(amount, 0), .less[LESS_CREDIT] = MAX(-amount, 0), .net = amount};
    g_autoptr(GArray) dues = due_split(&due, funds);
    for (unsigned i = 0; i < funds->len; i++) {
        line.fund = g_array_index(funds, FundPart, i).fund;
        line.due = g_array_index(dues, Due, i);
        bill_add(lines, &line);
    }
    return bill_use_currency(lines, today->finance.currency, today->finance.currency_decimals,
                             error);
}

/* To the funds that paid for the job, and to any that paid its subsidy. One that was billed before
 * shrinks with the job's charge. */
static bool add_refund(Bill *lines, Months *months, const GArray *runs, bool billed, BillLine line,
                       GError **error)
{
    g_autoptr(Bill) job = bill_new(ALL_DAYS);
    if (!bill_add_runs(job, months, runs, error))
        return false;
    Money charged = bill_of_all(job).sum.net, before = 0;
    if (-line.entry.amount > charged && !billed)
        return fail(
            error,
            "the refund is more than the %s that job %s is charged; leave the amount "
            "empty to refund it all",
            words_money(charged, job->currency, months->books->site->finance.currency_decimals)
                .text,
            line.entry.job);
    Money amount = line.entry.amount ? MIN(-line.entry.amount, charged) : charged;
    for (size_t i = 0; i < job->lines->len; i++) {
        const BillLine *use = bill_line(job, i);
        Money back = money_between(amount, before, before + use->due.net, charged);
        Money subsidy = *use->payer ? use->due.less[LESS_SUBSIDY] : 0;
        if (amount != charged)
            subsidy = money_between(subsidy, 0, amount, charged);
        before += use->due.net;
        line.fund = use->fund;
        line.subsidy = *use->payer ? use->subsidy : "";
        line.payer = use->payer;
        line.due = (Due){
            .less[LESS_SUBSIDY] = -subsidy, .less[LESS_CREDIT] = back + subsidy, .net = -back};
        bill_add(lines, &line);
    }
    return bill_use_currency(lines, job->currency, job->decimals, error);
}

static bool add_row(Bill *bill, EntryBook *book, unsigned index, Period month, GError **error)
{
    const HandEntry *row = row_at(book, index);
    const BilledEntry *billed = book->of_row[index];
    const BillLine *before = first_line(billed);
    bool refund = entry_is_refund(&row->key);
    g_autoptr(GArray) runs = NULL;
    if (*row->key.job && (refund || !before)) {
        /* Where the job has gone from the store, its charge is given back as an adjustment. */
        runs = runs_of_row(book->months->books, row, before ? NULL : error);
        if (!runs && !before)
            return false;
    }
    if ((runs || !refund) && is_settled(book, billed, row->date, refund ? runs : NULL))
        return true;
    BillLine line = {.kind = LINE_ENTRY,
                     .month = month.first,
                     .days = {row->date, row->date},
                     .account = row->lab->account,
                     .name = row->lab->name,
                     .department = row->lab->department,
                     .origin = before ? before->origin : row->origin,
                     .price = NO_PRICE,
                     .entry = before ? before->entry : row->key};
    g_autoptr(Bill) lines = bill_new(month);
    if (refund ? runs && !add_refund(lines, book->months, runs, before, line, error)
               : !add_amount(lines, book->months, row, line, error))
        return false;
    for (unsigned i = 0; before && i < billed->lines->len; i++) {
        line.fund = before[i].fund;
        line.subsidy = before[i].subsidy;
        line.payer = before[i].payer;
        line.due = due_negated(&before[i].due);
        bill_add(lines, &line);
    }
    bill_tidy(lines);
    return lines->lines->len == 0 ||
           ((!before || bill_use_currency(lines, billed->closing->currency,
                                          billed->closing->decimals, error)) &&
            bill_add_all(bill, lines, error));
}

bool bill_add_entries(Bill *bill, EntryBook *book, Period month, GError **error)
{
    Period days = {months_closed_since(book->months, month), month.last};
    for (unsigned i = 0; i < book->entries->rows->len; i++)
        if (period_holds(days, row_at(book, i)->date) && !add_row(bill, book, i, month, error))
            return fail_in(error, book->entries->path, row_at(book, i)->line);
    return true;
}
