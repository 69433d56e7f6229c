/* table.h - whole rows into and out of the table of runs.
 *
 * SQLite is called once for many rows: it hands each to a function as it scans, and takes new ones
 * from a virtual table. Both are about twice as fast as a step for each row. The store must be
 * held, as for sql.h. */
#pragma once

#include "store/handle.h"
#include "store/runs/columns.h"

/* On every connection. Returns SQLite's code. */
int runs_register(sqlite3 *db);

/* False for a quantity that was added to the program after the store was last changed. */
bool runs_have_column(Store *store, Quantity quantity);

/* Prepares a scan of the runs `FROM run` + `clauses`, which end in a WHERE condition. A quantity
 * with no column reads as not measured, so reading never has to change the store. */
Query *runs_prepare_scan(Store *store, const char *clauses, GError **error);
/* Runs such a scan, once its own parameters are bound. */
bool runs_scan(Store *store, Query *scan, RowVisit visit, void *context, GError **error);

/* Prepares an insert of whole rows. `verb` is such as "REPLACE INTO run". Leaving out their
 * measured use is quicker. A statement that changes many rows should say OR FAIL or REPLACE, or
 * else SQLite copies each page that it changes to a second journal. */
Query *runs_prepare_insert(Store *store, const char *verb, bool with_use, GError **error);
bool runs_insert(Query *insert, RunRow *const *rows, size_t count, GError **error);

/* Clauses for the runs that were last seen going. */
#define UNFINISHED_RUNS "INDEXED BY run_unsettled WHERE " RUN_UNSETTLED " AND " RUN_UNFINISHED
/* A condition that drops other runs before they are unpacked. Its parameter is a RunChoice. */
#define IS_CHOSEN "is_chosen(:choice, holder, hosts)"
typedef struct {
    bool every_run;
    GHashTable *hosts; /* else those on these nodes; NULL for none */
} MemberChoice;
typedef struct {
    const GArray *by_member; /* of MemberChoice */
    const Dictionary *nodes;
} RunChoice;
void runs_bind_choice(Query *scan, RunChoice *choice);

#define OF_RUN "WHERE submit = ? AND job = ? AND task = ? AND cluster = ?"
/* The first binds submit, job and task; the second binds the cluster too. */
void runs_bind_job(Query *statement, const RunRow *row);
void runs_bind_key(Query *statement, const RunRow *row);
