/* pieces.c - the suspended time of a run that dumps saw in pieces.
 *
 * Each piece says how long the run was suspended inside it. Pieces may overlap, so the whole is the
 * most that any set of pieces adds up to without overlapping. That is exact once they tile the run
 * or one holds all of it, and it does not depend on their order or on repeats. */
#include "fairbill/store/write/writer.h"
#include "store/runs/table.h"

typedef struct {
    int64_t until, suspended;
} Total;

static bool keep_piece(Store *store, const RunRow *run, const RunTimes *piece, GError **error)
{
    if (piece->suspended == 0)
        return true;
    g_autoptr(Query) keep =
        store_query(store, "INSERT OR IGNORE INTO piece VALUES (?, ?, ?, ?, ?, ?, ?, ?)", error);
    if (!keep)
        return false;
    runs_bind_key(keep, run);
    sql_bind_int(keep, piece->end);
    sql_bind_int(keep, piece->start);
    sql_bind_int(keep, piece->suspended);
    sql_bind_int(keep, run->source);
    return sql_finish(keep, error);
}

/* The totals rise, in order of time. */
static int64_t total_until(const GArray *totals, int64_t time)
{
    for (unsigned i = totals->len; i-- > 0;)
        if (g_array_index(totals, Total, i).until <= time)
            return g_array_index(totals, Total, i).suspended;
    return 0;
}

static bool add_up(Store *store, RunRow *run, GError **error)
{
    g_autoptr(Query) pieces = store_query(
        store, "SELECT since, until, suspended FROM piece " OF_RUN " AND until <= ? ORDER BY until",
        error);
    if (!pieces)
        return false;
    runs_bind_key(pieces, run);
    sql_bind_int(pieces, run->times.end);

    g_autoptr(GArray) totals = g_array_new(false, false, sizeof(Total));
    Total best = {0, 0};
    while (sql_row(pieces)) {
        int64_t with_this = total_until(totals, sql_int(pieces, 0)) + sql_int(pieces, 2);
        best = (Total){sql_int(pieces, 1), MAX(best.suspended, with_this)};
        g_array_append_val(totals, best);
    }
    run->times.suspended = best.suspended;
    return sql_finish(pieces, error);
}

bool store_join_pieces(Store *store, const RunRow *a, const RunRow *b, RunRow *merged,
                       GError **error)
{
    return keep_piece(store, merged, &a->times, error) &&
           keep_piece(store, merged, &b->times, error) && add_up(store, merged, error);
}

bool store_move_pieces(Store *store, const RunRow *from, const RunRow *to, GError **error)
{
    if (from->times.suspended == 0 || rows_share_key(from, to))
        return true;
    g_autoptr(Query) move = store_query(
        store, "UPDATE OR REPLACE piece SET (submit, job, task, cluster) = (?, ?, ?, ?) " OF_RUN,
        error);
    if (!move)
        return false;
    runs_bind_key(move, to);
    runs_bind_key(move, from);
    return sql_finish(move, error);
}
