/* columns.c - a RunRow as the columns of the table of runs, and back. */
#include "store/runs/columns.h"

enum {
    SUBMIT,
    JOB,
    TASK, /* see job_task */
    CLUSTER,
    TIMES,
    SIZE,
    STATUS,
    HOLDER,
    HOSTS, /* the id of one node, or a host list as text */
    NAME,
};
G_STATIC_ASSERT(NAME + 1 == RUN_COLUMN_COUNT);

enum { STATE_BITS = 4, STATE_MASK = (1 << STATE_BITS) - 1 };
G_STATIC_ASSERT((int)STATE_COUNT <= STATE_MASK + 1);

enum {
    UNFINISHED = 1,
    LACKS_BILLING = 2,
    CLUSTER_ASSUMED = 4,
    SUBMIT_IS_AMBIGUOUS = 8,
    OTHER_SUBMIT_IS_EARLIER = 16,
    START_IS_AMBIGUOUS = 32,
    OTHER_START_IS_EARLIER = 64,
    BY_RAW_ID = 128,
    DST_SECONDS_AT = 8, /* 15 bits from here hold the seconds between the two readings */
    START_IS_REAL = 1 << 23,
};

/* SQLite stores small integers in fewer bytes, so the number that is mostly 0 goes high. */
static int64_t pair(int64_t high, int64_t low)
{
    return high * (INT64_C(1) << 32) + low;
}

static int64_t high_of(int64_t pair)
{
    return pair >> 32;
}

static uint32_t low_of(int64_t pair)
{
    return (uint32_t)pair;
}

static int64_t flags_of(const RunRow *row)
{
    int64_t seconds = MAX(ABS(row->submit_dst_shift), ABS(row->start_dst_shift));
    return row->times.unfinished * UNFINISHED | row->lacks_billing * LACKS_BILLING |
           row->cluster_assumed * CLUSTER_ASSUMED |
           (row->submit_dst_shift != 0) * SUBMIT_IS_AMBIGUOUS |
           (row->submit_dst_shift < 0) * OTHER_SUBMIT_IS_EARLIER |
           (row->start_dst_shift != 0) * START_IS_AMBIGUOUS |
           (row->start_dst_shift < 0) * OTHER_START_IS_EARLIER | row->by_raw_id * BY_RAW_ID |
           seconds << DST_SECONDS_AT;
}

static void take_flags(RunRow *row, int64_t flags)
{
    int seconds = (int)(flags >> DST_SECONDS_AT & INT16_MAX);
    int submit_dst_shift = flags & OTHER_SUBMIT_IS_EARLIER ? -seconds : seconds;
    int start_dst_shift = flags & OTHER_START_IS_EARLIER ? -seconds : seconds;
    row->times.unfinished = flags & UNFINISHED;
    row->lacks_billing = flags & LACKS_BILLING;
    row->cluster_assumed = flags & CLUSTER_ASSUMED;
    row->by_raw_id = flags & BY_RAW_ID;
    row->start_is_real = flags & START_IS_REAL;
    row->submit_dst_shift = (int16_t)(flags & SUBMIT_IS_AMBIGUOUS ? submit_dst_shift : 0);
    row->start_dst_shift = (int16_t)(flags & START_IS_AMBIGUOUS ? start_dst_shift : 0);
}

static const Packing times_packing = {
    {PACKED(PACKED_SECONDS), PACKED(PACKED_WAIT), PACKED(PACKED_LIMIT), PACKED(PACKED_SUSPENDED)}};
static const Packing size_packing = {{PACKED(PACKED_MEMORY), PACKED(PACKED_CPUS),
                                      PACKED(PACKED_BILLING), PACKED(PACKED_MORE_NODES)}};

static PackedFields fields_of_times(const RunTimes *times)
{
    return (PackedFields){{times->end - times->start, times->start - times->submit,
                           times->time_limit, times->suspended}};
}

static void take_times(RunTimes *times, int64_t submit, const PackedFields *parts)
{
    times->submit = submit;
    times->start = submit + parts->at[1];
    times->end = times->start + parts->at[0];
    times->time_limit = parts->at[2];
    times->suspended = parts->at[3];
}

static PackedFields fields_of_size(const RunSize *size)
{
    return (PackedFields){{size->memory_mib, size->cpus, size->billing, (int64_t)size->nodes - 1}};
}

static void take_size(RunSize *size, const PackedFields *parts)
{
    size->memory_mib = parts->at[0];
    size->cpus = (uint32_t)parts->at[1];
    size->billing = parts->at[2];
    size->nodes = (uint32_t)(parts->at[3] + 1);
}

void row_to_numbers(const RunRow *row, int64_t numbers[RUN_COLUMN_COUNT])
{
    numbers[SUBMIT] = row->times.submit;
    numbers[JOB] = row->job.number;
    numbers[TASK] = job_task(row->job);
    numbers[CLUSTER] = row->entries[CLUSTERS]->id;
    numbers[TIMES] = fields_pack(fields_of_times(&row->times), &times_packing);
    numbers[SIZE] = fields_pack(fields_of_size(&row->size), &size_packing);
    numbers[STATUS] = pair(flags_of(row) | row->start_is_real * START_IS_REAL,
                           row->source << STATE_BITS | row->state);
    numbers[HOLDER] = pair(row->entries[VENUES]->id, row->entries[MEMBERS]->id);
    numbers[HOSTS] = row->entries[NODES] ? row->entries[NODES]->id : NOT_A_NUMBER;
    numbers[NAME] = NOT_A_NUMBER;
}

const char *use_columns(void)
{
    static char *columns;
    if (g_once_init_enter(&columns)) {
        GString *list = g_string_new(", use_flags");
        for (Quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
            g_string_append_printf(list, ", %s", quantities[quantity].column);
        g_once_init_leave(&columns, g_string_free(list, false));
    }
    return columns;
}

/* A result that is not set is NULL. */
static void give_use(const RunRow *row, int column, sqlite3_context *result)
{
    if (column == 0 && row_has_use(row))
        sqlite3_result_int(result, row->use.flags);
    else if (column > 0 && use_has(&row->use, (Quantity)(column - 1)))
        sqlite3_result_int64(result, row->use.values[column - 1]);
}

void use_from_values(RunUse *use, sqlite3_value **values)
{
    use->flags = (uint16_t)sqlite3_value_int(values[0]);
    for (Quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        if (sqlite3_value_type(values[1 + quantity]) != SQLITE_NULL)
            use_set(use, quantity, sqlite3_value_int64(values[1 + quantity]));
}

void row_give_column(const RunRow *row, int column, sqlite3_context *result)
{
    if (column >= RUN_COLUMN_COUNT) {
        give_use(row, column - RUN_COLUMN_COUNT, result);
        return;
    }
    if (column == TIMES || column == SIZE) {
        PackedFields parts =
            column == TIMES ? fields_of_times(&row->times) : fields_of_size(&row->size);
        sqlite3_result_text(result, fields_spell(parts), -1, g_free);
        return;
    }
    Text text = column == HOSTS ? row->hosts : row->name;
    sqlite3_result_text(result, text.length ? text.data : "", (int)text.length, SQLITE_STATIC);
}

static Text text_in(sqlite3_value *value)
{
    const char *data = sqlite3_value_blob(value);
    return (Text){data ? data : "", (size_t)sqlite3_value_bytes(value)};
}

static bool take_entry(RunRow *row, const Dictionary *dictionaries, DictionaryKind kind, int64_t id)
{
    if ((uint64_t)id >= dictionaries[kind].count)
        return false;
    row->entries[kind] = dictionaries[kind].all[id];
    return true;
}

static bool take_hosts(RunRow *row, const Dictionary *dictionaries, sqlite3_value *value)
{
    if (sqlite3_value_type(value) != SQLITE_INTEGER) {
        row->entries[NODES] = NULL;
        row->hosts = text_in(value);
        return true;
    }
    if (!take_entry(row, dictionaries, NODES, sqlite3_value_int64(value)))
        return false;
    row->hosts = row->entries[NODES]->parts[0];
    return true;
}

static JobId job_from(int64_t number, int64_t task)
{
    JobKind kind = task == 0 ? JOB_PLAIN : task > 0 ? JOB_ARRAY_TASK : JOB_HET_COMPONENT;
    return (JobId){(uint32_t)number, task == 0 ? 0 : (uint32_t)(ABS(task) - 1), kind};
}

bool row_from_values(RunRow *row, sqlite3_value **values, sqlite3_value *name,
                     const Dictionary *dictionaries)
{
    PackedFields times, size;
    if (!fields_read(&times, values[TIMES], &times_packing) ||
        !fields_read(&size, values[SIZE], &size_packing))
        return false;
    take_times(&row->times, sqlite3_value_int64(values[SUBMIT]), &times);
    take_size(&row->size, &size);

    int64_t status = sqlite3_value_int64(values[STATUS]);
    int64_t holder = sqlite3_value_int64(values[HOLDER]);
    uint32_t state = low_of(status) & STATE_MASK;
    row->job = job_from(sqlite3_value_int64(values[JOB]), sqlite3_value_int64(values[TASK]));
    row->state = state < STATE_COUNT ? (RunState)state : STATE_OTHER;
    row->source = low_of(status) >> STATE_BITS;
    row->name = text_in(name);
    row->use = (RunUse){0};
    take_flags(row, high_of(status));
    return take_entry(row, dictionaries, CLUSTERS, sqlite3_value_int64(values[CLUSTER])) &&
           take_entry(row, dictionaries, MEMBERS, low_of(holder)) &&
           take_entry(row, dictionaries, VENUES, high_of(holder)) &&
           take_hosts(row, dictionaries, values[HOSTS]);
}

bool rows_hold_alike(const RunRow *a, const RunRow *b)
{
    return rows_share_key(a, b) && a->entries[MEMBERS] == b->entries[MEMBERS] &&
           a->entries[VENUES] == b->entries[VENUES] && a->state == b->state &&
           flags_of(a) == flags_of(b) && a->times.start == b->times.start &&
           a->times.end == b->times.end && a->times.suspended == b->times.suspended &&
           a->times.time_limit == b->times.time_limit &&
           memcmp(&a->size, &b->size, sizeof a->size) == 0 && texts_equal(a->hosts, b->hosts) &&
           texts_equal(a->name, b->name);
}

bool rows_equal(const RunRow *a, const RunRow *b)
{
    return rows_hold_alike(a, b) && a->use.measured == b->use.measured &&
           a->use.flags == b->use.flags &&
           (!a->use.measured || memcmp(a->use.values, b->use.values, sizeof a->use.values) == 0);
}
