/* table.c - whole rows into and out of the table of runs. */
#include "store/runs/table.h"

#include "store/lookups.h"

static const char pointer_type[] = "runs";

typedef struct {
    Store *store;
    const Dictionary *dictionaries; /* loaded at the first row, since many scans find none */
    GError *error;
    RowVisit visit;
    void *context;
} Scan;

static bool take_row(Scan *scan, sqlite3_value **values, bool has_use)
{
    if (!scan->dictionaries && !lookups_load_all(scan->store, &scan->error))
        return false;
    scan->dictionaries = lookups_dictionaries(scan->store->lookups);
    RunRow row;
    if (!row_from_values(&row, values + 1, values[0], scan->dictionaries))
        return sql_fail(scan->store, SQLITE_CORRUPT, &scan->error);
    if (has_use)
        use_from_values(&row.use, values + RUN_COLUMN_COUNT);
    return scan->visit(&row, scan->context);
}

/* The SQL function that a scan calls for each row. A true result makes the statement yield its
 * first row, and runs_scan steps no further. */
static void stop_at(sqlite3_context *result, int count, sqlite3_value **values)
{
    Scan *scan = sqlite3_value_pointer(values[0], pointer_type);
    if (!scan || !take_row(scan, values + 1, count > 1 + RUN_COLUMN_COUNT))
        sqlite3_result_int(result, true);
}

bool runs_have_column(Store *store, Quantity quantity)
{
    return sqlite3_table_column_metadata(store->db, NULL, "run", quantities[quantity].column, NULL,
                                         NULL, NULL, NULL, NULL) == SQLITE_OK;
}

Query *runs_prepare_scan(Store *store, const char *clauses, GError **error)
{
    g_autoptr(GString) use = g_string_new(", use_flags");
    for (Quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        g_string_append_printf(
            use, ", %s", runs_have_column(store, quantity) ? quantities[quantity].column : "NULL");
    g_autofree char *sql =
        g_strdup_printf("SELECT 1 FROM run %s AND CASE WHEN use_flags IS NULL"
                        " THEN stop_at(:scan, name, " RUN_COLUMNS_BEFORE_NAME ")"
                        " ELSE stop_at(:scan, name, " RUN_COLUMNS_BEFORE_NAME "%s) END",
                        clauses, use->str);
    return sql_prepare(store, sql, error);
}

bool runs_scan(Store *store, Query *scan, RowVisit visit, void *context, GError **error)
{
    Scan visiting = {.store = store, .visit = visit, .context = context};
    sql_bind_pointer(scan, &visiting, pointer_type);
    if (!sql_finish(scan, error))
        return false;
    if (visiting.error)
        g_propagate_error(error, visiting.error);
    return !visiting.error;
}

static const char choice_type[] = "choice";

/* A list of hosts passes, and so does a corrupt id, for the scan to report. */
static void is_chosen(sqlite3_context *result, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const RunChoice *choice = sqlite3_value_pointer(values[0], choice_type);
    uint32_t member = (uint32_t)sqlite3_value_int64(values[1]);
    MemberChoice own = {.every_run = true};
    if (choice && member < choice->by_member->len)
        own = g_array_index(choice->by_member, MemberChoice, member);
    bool passes = own.every_run;
    if (own.hosts) {
        bool is_lone = sqlite3_value_type(values[2]) == SQLITE_INTEGER;
        uint64_t node = is_lone ? (uint64_t)sqlite3_value_int64(values[2]) : UINT64_MAX;
        passes = node >= choice->nodes->count ||
                 g_hash_table_contains(own.hosts, choice->nodes->all[node]->parts[0].data);
    }
    sqlite3_result_int(result, passes);
}

void runs_bind_choice(Query *scan, RunChoice *choice)
{
    sql_bind_pointer(scan, choice, choice_type);
}

typedef struct {
    RunRow *const *next, *const *end;
} Given;

typedef struct {
    sqlite3_vtab_cursor base;
    Given given;
    int64_t numbers[RUN_COLUMN_COUNT];
} Cursor;

static int given_connect(sqlite3 *db, void *context G_GNUC_UNUSED, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **table,
                         char **message G_GNUC_UNUSED)
{
    g_autofree char *sql =
        g_strdup_printf("CREATE TABLE x(" RUN_COLUMNS "%s, given HIDDEN)", use_columns());
    int code = sqlite3_declare_vtab(db, sql);
    if (code == SQLITE_OK)
        *table = g_new0(sqlite3_vtab, 1);
    return code;
}

static int given_disconnect(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

/* The only constraint that it is given is its argument. */
static int given_plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *plan)
{
    if (plan->nConstraint != 1 || !plan->aConstraint[0].usable)
        return SQLITE_CONSTRAINT;
    plan->aConstraintUsage[0].argvIndex = 1;
    plan->aConstraintUsage[0].omit = true;
    return SQLITE_OK;
}

static int given_open(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_vtab_cursor **cursor)
{
    *cursor = g_malloc0(sizeof(Cursor));
    return SQLITE_OK;
}

static int given_close(sqlite3_vtab_cursor *cursor)
{
    g_free(cursor);
    return SQLITE_OK;
}

static int given_has_ended(sqlite3_vtab_cursor *base)
{
    const Cursor *cursor = (Cursor *)base;
    return cursor->given.next == cursor->given.end;
}

static int load_numbers(Cursor *cursor)
{
    if (!given_has_ended(&cursor->base))
        row_to_numbers(*cursor->given.next, cursor->numbers);
    return SQLITE_OK;
}

static int given_start(sqlite3_vtab_cursor *base, int plan G_GNUC_UNUSED,
                       const char *plan_text G_GNUC_UNUSED, int count G_GNUC_UNUSED,
                       sqlite3_value **arguments)
{
    const Given *given = sqlite3_value_pointer(arguments[0], pointer_type);
    if (!given)
        return SQLITE_MISUSE;
    ((Cursor *)base)->given = *given;
    return load_numbers((Cursor *)base);
}

static int given_next(sqlite3_vtab_cursor *base)
{
    ((Cursor *)base)->given.next++;
    return load_numbers((Cursor *)base);
}

static int given_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const Cursor *cursor = (Cursor *)base;
    if (column < RUN_COLUMN_COUNT && cursor->numbers[column] != NOT_A_NUMBER)
        sqlite3_result_int64(result, cursor->numbers[column]);
    else
        row_give_column(*cursor->given.next, column, result);
    return SQLITE_OK;
}

static const sqlite3_module given_runs = {
    .xConnect = given_connect,
    .xDisconnect = given_disconnect,
    .xBestIndex = given_plan,
    .xOpen = given_open,
    .xClose = given_close,
    .xFilter = given_start,
    .xNext = given_next,
    .xEof = given_has_ended,
    .xColumn = given_column,
};

Query *runs_prepare_insert(Store *store, const char *verb, bool with_use, GError **error)
{
    const char *more = with_use ? use_columns() : "";
    g_autofree char *sql = g_strdup_printf(
        "%s(" RUN_COLUMNS "%s) SELECT " RUN_COLUMNS "%s FROM given_runs(?)", verb, more, more);
    return sql_prepare(store, sql, error);
}

bool runs_insert(Query *insert, RunRow *const *rows, size_t count, GError **error)
{
    Given given = {rows, rows + count};
    sql_bind_pointer(insert, &given, pointer_type);
    return sql_finish(insert, error);
}

int runs_register(sqlite3 *db)
{
    const int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
    int code = sqlite3_create_function(db, "stop_at", -1, flags, NULL, stop_at, NULL, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_create_function(db, "is_chosen", 3, flags, NULL, is_chosen, NULL, NULL);
    return code == SQLITE_OK ? sqlite3_create_module(db, "given_runs", &given_runs, NULL) : code;
}

void runs_bind_job(Query *statement, const RunRow *row)
{
    sql_bind_int(statement, row->times.submit);
    sql_bind_int(statement, row->job.number);
    sql_bind_int(statement, job_task(row->job));
}

void runs_bind_key(Query *statement, const RunRow *row)
{
    runs_bind_job(statement, row);
    sql_bind_int(statement, row->entries[CLUSTERS]->id);
}
