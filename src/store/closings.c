/* closings.c - closed months, as the store keeps them. */
#include "fairbill/store/closings.h"

#include "store/handle.h"

/* The deductions come last, in their own order. */
#define LINE_COLUMNS                                                                               \
    "lab, name, department, fund, origin, first_day, last_day, adjustment, billing_seconds,"       \
    " billing_millionths, price_millionths, list, price_name, subsidy_name, paid_by,"              \
    " entry_reason, job, entry_amount, entry_copy,"                                                \
    " suspended, node_failure, qos_discount, qos_premium, own_nodes, subsidy, prepaid, credit"
enum { FIRST_DEDUCTION_COLUMN = 19 };

static const char *const role_names[] = {[KEPT_SITE] = "site", [KEPT_REPORT] = "report"};

void closing_free(Closing *closing)
{
    if (!closing)
        return;
    g_free(closing->policy);
    g_free(closing->policy_name);
    g_free(closing->folder);
    g_free(closing->currency);
    g_free(closing->closed_by);
    g_free(closing->version);
    g_free(closing->reopened_by);
    g_free(closing->reason);
    g_free(closing->debit_account);
    g_free(closing->credit_account);
    g_free(closing->accepted);
    g_free(closing);
}

static Closing *closing_from_row(Query *row)
{
    Closing *closing = g_new(Closing, 1);
    *closing = (Closing){.id = sql_int(row, 0),
                         .policy = g_strdup(sql_text(row, 2)),
                         .policy_name = g_strdup(sql_text(row, 3)),
                         .folder = g_strdup(sql_text(row, 4)),
                         .currency = sql_is_null(row, 5) ? NULL : g_strdup(sql_text(row, 5)),
                         .decimals = (int)sql_int(row, 6),
                         .closed = sql_int(row, 7),
                         .closed_by = g_strdup(sql_text(row, 8)),
                         .version = g_strdup(sql_text(row, 9)),
                         .settled_source = sql_int(row, 10),
                         .in_force = sql_is_null(row, 11),
                         .reopened = sql_int(row, 11),
                         .reopened_by = g_strdup(sql_text(row, 12)),
                         .reason = g_strdup(sql_text(row, 13)),
                         .early_rules = sql_int(row, 14),
                         .from = sql_int(row, 15),
                         .to = sql_int(row, 16),
                         .debit_account = g_strdup(sql_text(row, 17)),
                         .credit_account = g_strdup(sql_text(row, 18)),
                         .accepted = g_strdup(sql_text(row, 19))};
    return closing;
}

GPtrArray *store_closings(Store *store, GError **error)
{
    g_autoptr(Query) query =
        store_query(store,
                    "SELECT id, month, policy, policy_name, folder, currency, decimals, closed,"
                    " closed_by, version, settled_source, reopened, reopened_by, reason,"
                    " early_rules, starts, ends, debit_account, credit_account, accepted"
                    " FROM closing ORDER BY month, id",
                    error);
    if (!query)
        return NULL;
    g_autoptr(GPtrArray) closings = g_ptr_array_new_with_free_func((GDestroyNotify)closing_free);
    while (sql_row(query)) {
        Closing *closing = closing_from_row(query);
        g_ptr_array_add(closings, closing);
        if (!period_parse(sql_text(query, 1), 0, &closing->month, error))
            return NULL;
    }
    return sql_finish(query, error) ? g_steal_pointer(&closings) : NULL;
}

static Query *prepare_for_closing(Store *store, const char *sql, int64_t closing, GError **error)
{
    Query *statement = store_query(store, sql, error);
    if (statement)
        sql_bind_int(statement, closing);
    return statement;
}

static bool line_from_row(Query *row, BillLine *line, GError **error)
{
    *line = (BillLine){
        .kind = *sql_text(row, 15) ? LINE_ENTRY
                : sql_int(row, 7)  ? LINE_ADJUSTMENT
                                   : LINE_USAGE,
        .account = sql_text(row, 0),
        .name = sql_text(row, 1),
        .department = sql_text(row, 2),
        .fund = sql_text(row, 3),
        .origin = sql_text(row, 4),
        .price = sql_int(row, 10),
        .price_name = sql_text(row, 12),
        .subsidy = sql_text(row, 13),
        .payer = sql_text(row, 14),
        .entry = {sql_text(row, 15), sql_text(row, 16), sql_int(row, 17), (int)sql_int(row, 18)},
        .due = {.billing = (Amount)sql_int(row, 8) * MILLION + sql_int(row, 9),
                .list = sql_int(row, 11)}};
    for (int i = 0; i < DEDUCTIONS; i++)
        line->due.less[i] = sql_int(row, FIRST_DEDUCTION_COLUMN + i);
    line->due.net = line->due.list - due_deducted(&line->due);
    return day_parse(sql_text(row, 5), &line->days.first, error) &&
           day_parse(sql_text(row, 6), &line->days.last, error);
}

static bool each_line(Store *store, const Closing *closing, bool entries_only,
                      ClosedLineVisit visit, void *context, GError **error)
{
    g_autoptr(Query) query = prepare_for_closing(
        store,
        "SELECT " LINE_COLUMNS " FROM closing_line"
        " WHERE closing = ? AND (NOT ? OR entry_reason != '') ORDER BY position",
        closing->id, error);
    if (!query)
        return false;
    sql_bind_int(query, entries_only);
    while (sql_row(query)) {
        BillLine line;
        if (!line_from_row(query, &line, error))
            return false;
        line.month = closing->month.first;
        visit(&line, context);
    }
    return sql_finish(query, error);
}

bool store_each_closed_line(Store *store, const Closing *closing, ClosedLineVisit visit,
                            void *context, GError **error)
{
    return each_line(store, closing, false, visit, context, error);
}

bool store_each_closed_entry(Store *store, const Closing *closing, ClosedLineVisit visit,
                             void *context, GError **error)
{
    return each_line(store, closing, true, visit, context, error);
}

bool store_has_prepaid(Store *store, bool *found, GError **error)
{
    int64_t any = 0;
    bool read = store_hold(store, error) &&
                sql_number(store, "SELECT 1 FROM closing_line WHERE prepaid LIMIT 1", &any, error);
    *found = any;
    return read;
}

bool store_closed_use(Store *store, int64_t closing, Period month, GBytes **packed, GError **error)
{
    g_autoptr(Query) query = prepare_for_closing(
        store, "SELECT packed FROM closing_use WHERE closing = ? AND month = ?", closing, error);
    if (!query)
        return false;
    sql_bind_text(query, period_name(month).text);
    if (sql_row(query)) {
        Text found = sql_blob(query, 0);
        *packed = g_bytes_new(found.data, found.length);
    }
    return sql_finish(query, error);
}

bool store_each_closed_input(Store *store, int64_t closing, ClosedInputVisit visit, void *context,
                             GError **error)
{
    g_autoptr(Query) query = prepare_for_closing(
        store, "SELECT name, digest FROM closing_input WHERE closing = ? ORDER BY rowid", closing,
        error);
    if (!query)
        return false;
    while (sql_row(query))
        visit(sql_text(query, 0), sql_text(query, 1), context);
    return sql_finish(query, error);
}

bool store_each_kept_file(Store *store, int64_t closing, KeptRole role, KeptFileVisit visit,
                          void *context, GError **error)
{
    g_autoptr(Query) query = prepare_for_closing(
        store,
        "SELECT path, content FROM closing_file WHERE closing = ? AND role = ? ORDER BY rowid",
        closing, error);
    if (!query)
        return false;
    sql_bind_text(query, role_names[role]);
    while (sql_row(query))
        if (!visit(sql_text(query, 0), sql_blob(query, 1), context, error))
            return false;
    return sql_finish(query, error);
}

bool store_add_closing(Store *store, Closing *closing, GError **error)
{
    g_autoptr(Query) insert =
        store_query(store,
                    "INSERT INTO closing (month, policy, policy_name, folder, currency, decimals,"
                    " closed, closed_by, version, settled_source, early_rules, starts, ends,"
                    " debit_account, credit_account, accepted)"
                    " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?)",
                    error);
    if (!insert)
        return false;
    sql_bind_text(insert, period_name(closing->month).text);
    sql_bind_text(insert, closing->policy);
    sql_bind_text(insert, closing->policy_name);
    sql_bind_text(insert, closing->folder);
    sql_bind_text(insert, closing->currency);
    sql_bind_int(insert, closing->decimals);
    sql_bind_int(insert, closing->closed);
    sql_bind_text(insert, closing->closed_by);
    sql_bind_text(insert, closing->version);
    sql_bind_int(insert, closing->settled_source);
    sql_bind_int(insert, closing->from);
    sql_bind_int(insert, closing->to);
    sql_bind_text(insert, closing->debit_account);
    sql_bind_text(insert, closing->credit_account);
    sql_bind_text(insert, closing->accepted);
    if (!sql_finish(insert, error))
        return false;
    closing->id = sql_last_id(store);
    return true;
}

static void bind_line(Query *insert, const BillLine *line)
{
    sql_bind_text(insert, line->account);
    sql_bind_text(insert, line->name);
    sql_bind_text(insert, line->department);
    sql_bind_text(insert, line->fund);
    sql_bind_text(insert, line->origin);
    sql_bind_text(insert, day_iso(line->days.first).text);
    sql_bind_text(insert, day_iso(line->days.last).text);
    sql_bind_int(insert, line->kind == LINE_ADJUSTMENT);
    sql_bind_int(insert, (int64_t)(line->due.billing / MILLION));
    sql_bind_int(insert, (int64_t)(line->due.billing % MILLION));
    sql_bind_int(insert, line->price);
    sql_bind_int(insert, line->due.list);
    sql_bind_text(insert, line->price_name);
    sql_bind_text(insert, line->subsidy);
    sql_bind_text(insert, line->payer);
    sql_bind_text(insert, line->entry.reason);
    sql_bind_text(insert, line->entry.job);
    sql_bind_int(insert, line->entry.amount);
    sql_bind_int(insert, line->entry.copy);
    for (int i = 0; i < DEDUCTIONS; i++)
        sql_bind_int(insert, line->due.less[i]);
}

bool store_add_closed_lines(Store *store, int64_t closing, const BillLine *lines, size_t count,
                            GError **error)
{
    g_autoptr(Query) insert =
        store_query(store,
                    "INSERT INTO closing_line (closing, position, " LINE_COLUMNS
                    ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                    "?, ?, ?, ?, ?, ?, ?)",
                    error);
    if (!insert)
        return false;
    for (size_t i = 0; i < count; i++) {
        Amount seconds = lines[i].due.billing / MILLION;
        if (seconds != (int64_t)seconds)
            return fail(error, "the billing of %s is too large to keep; check the policy's weights",
                        lines[i].account);
        sql_bind_int(insert, closing);
        sql_bind_int(insert, (int64_t)i);
        bind_line(insert, &lines[i]);
        if (!sql_finish(insert, error))
            return false;
    }
    return true;
}

bool store_add_closed_use(Store *store, int64_t closing, Period month, GBytes *packed,
                          GError **error)
{
    g_autoptr(Query) insert =
        prepare_for_closing(store, "INSERT INTO closing_use VALUES (?, ?, ?)", closing, error);
    if (!insert)
        return false;
    sql_bind_text(insert, period_name(month).text);
    sql_bind_blob(insert, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    return sql_finish(insert, error);
}

bool store_add_closed_input(Store *store, int64_t closing, const char *name, const char *digest,
                            int64_t ingested, GError **error)
{
    g_autoptr(Query) insert =
        prepare_for_closing(store, "INSERT INTO closing_input VALUES (?, ?, ?, ?)", closing, error);
    if (!insert)
        return false;
    sql_bind_text(insert, name);
    sql_bind_text(insert, digest);
    sql_bind_int(insert, ingested);
    return sql_finish(insert, error);
}

bool store_keep_file(Store *store, int64_t closing, KeptRole role, const char *path, Text content,
                     GError **error)
{
    g_autoptr(Query) insert =
        prepare_for_closing(store, "INSERT INTO closing_file VALUES (?, ?, ?, ?)", closing, error);
    if (!insert)
        return false;
    sql_bind_text(insert, role_names[role]);
    sql_bind_text(insert, path);
    sql_bind_blob(insert, content.data, content.length);
    return sql_finish(insert, error);
}

bool store_settle_closing(Store *store, int64_t closing, int64_t source, GError **error)
{
    g_autoptr(Query) update = prepare_for_closing(
        store, "UPDATE closing SET settled_source = ?2 WHERE id = ?1", closing, error);
    if (!update)
        return false;
    sql_bind_int(update, source);
    return sql_finish(update, error);
}

static bool unsettle_adjusted_months(Store *store, int64_t closing, GError **error)
{
    g_autoptr(Query) update = prepare_for_closing(
        store,
        "UPDATE closing SET settled_source = 0 WHERE reopened IS NULL AND month IN"
        " (SELECT substr(first_day, 1, 7) FROM closing_line WHERE closing = ? AND adjustment)",
        closing, error);
    return update && sql_finish(update, error);
}

bool store_reopen_closing(Store *store, int64_t closing, int64_t now, const char *user,
                          const char *reason, GError **error)
{
    g_autoptr(Query) update = prepare_for_closing(
        store, "UPDATE closing SET reopened = ?2, reopened_by = ?3, reason = ?4 WHERE id = ?1",
        closing, error);
    if (!update)
        return false;
    sql_bind_int(update, now);
    sql_bind_text(update, user);
    sql_bind_text(update, reason);
    return sql_finish(update, error) && unsettle_adjusted_months(store, closing, error);
}
