/* deliveries.c - the record of mail that has been sent. */
#include "fairbill/store/deliveries.h"

#include "store/handle.h"

#define SAME_DELIVERY " period = ?1 AND audience = ?2 AND lab = ?3 AND address = ?4"

static Query *prepare_for(Store *store, const char *sql, const Delivery *delivery, GError **error)
{
    Query *query = store_query(store, sql, error);
    if (query) {
        sql_bind_text(query, period_name(delivery->period).text);
        sql_bind_text(query, delivery->audience);
        sql_bind_text(query, delivery->lab);
        sql_bind_text(query, delivery->address);
    }
    return query;
}

void delivery_record_clear(DeliveryRecord *record)
{
    g_free(record->stated);
}

bool store_find_delivery(Store *store, const Delivery *delivery, DeliveryRecord *record,
                         GError **error)
{
    /* Beside max(), SQLite takes the plain columns from the same row. */
    g_autoptr(Query) query =
        prepare_for(store,
                    "SELECT count(*), sent, superseded, closing, stated, max(rowid) FROM delivery"
                    " WHERE sent > 0 AND" SAME_DELIVERY,
                    delivery, error);
    if (!query)
        return false;
    if (sql_row(query))
        *record = (DeliveryRecord){sql_int(query, 0), sql_int(query, 1), sql_int(query, 2) != 0,
                                   sql_int(query, 3), g_strdup(sql_text(query, 4))};
    return sql_finish(query, error);
}

bool store_stated_before(Store *store, const Delivery *delivery, const char *stated, bool *found,
                         GError **error)
{
    g_autoptr(Query) query = prepare_for(
        store,
        "SELECT 1 FROM delivery WHERE sent > 0 AND period != ?1 AND audience = ?2 AND stated = ?5",
        delivery, error);
    if (!query)
        return false;
    sql_bind_text(query, stated);
    *found = sql_row(query);
    return sql_finish(query, error);
}

bool store_each_stated(Store *store, const Delivery *delivery, StatedVisit visit, void *context,
                       GError **error)
{
    g_autoptr(Query) query = prepare_for(store,
                                         "SELECT lab, stated FROM delivery WHERE address = ?4 AND "
                                         "sent > 0 AND audience GLOB ?2 || ' *'",
                                         delivery, error);
    while (query && sql_row(query))
        visit(sql_text(query, 0), sql_text(query, 1), context);
    return query && sql_finish(query, error);
}

GArray *store_months_closed_since_mailed(Store *store, GError **error)
{
    g_autoptr(Query) query = store_query(
        store,
        "SELECT month FROM closing WHERE reopened IS NULL AND EXISTS (SELECT 1 FROM delivery"
        " WHERE period = month AND audience IN ('lab', 'finance') AND delivery.closing != id) "
        "ORDER BY month",
        error);
    if (!query)
        return NULL;
    g_autoptr(GArray) months = g_array_new(false, false, sizeof(Period));
    while (sql_row(query)) {
        Period month;
        if (!period_parse(sql_text(query, 0), 0, &month, error))
            return NULL;
        g_array_append_val(months, month);
    }
    return sql_finish(query, error) ? g_steal_pointer(&months) : NULL;
}

/* Runs a statement whose ?1 to ?4 are the delivery, ?5 is `number`, and ?6 is `text` if given. */
static bool run_change(Store *store, const char *sql, const Delivery *delivery, int64_t number,
                       const char *text, GError **error)
{
    g_autoptr(Query) query = prepare_for(store, sql, delivery, error);
    if (!query)
        return false;
    sql_bind_int(query, number);
    if (text)
        sql_bind_text(query, text);
    return sql_finish(query, error);
}

static bool commit_change(Store *store, const char *sql, const Delivery *delivery, int64_t number,
                          GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    return transaction && run_change(store, sql, delivery, number, NULL, error) &&
           store_commit(transaction, error);
}

bool store_begin_delivery(Store *store, const Delivery *delivery, int64_t closing,
                          const char *stated, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    return transaction &&
           run_change(store, "DELETE FROM delivery WHERE sent = ?5 AND" SAME_DELIVERY, delivery, 0,
                      NULL, error) &&
           run_change(store, "INSERT INTO delivery VALUES (?1, ?2, ?3, ?4, 0, 0, ?5, ?6)", delivery,
                      closing, stated, error) &&
           store_commit(transaction, error);
}

bool store_finish_delivery(Store *store, const Delivery *delivery, int64_t now, GError **error)
{
    return commit_change(store, "UPDATE delivery SET sent = ?5 WHERE sent = 0 AND" SAME_DELIVERY,
                         delivery, MAX(now, 1), error);
}

bool store_supersede_delivery(Store *store, const Delivery *delivery, GError **error)
{
    return commit_change(store, "UPDATE delivery SET superseded = ?5 WHERE" SAME_DELIVERY, delivery,
                         true, error);
}

bool store_confirm_deliveries(Store *store, Period month, int64_t closing, GError **error)
{
    return commit_change(store,
                         "UPDATE delivery SET closing = ?5 WHERE period = ?1 AND closing != ?5",
                         &(Delivery){.period = month}, closing, error);
}
