/* columns.c - a Row as the columns of the table of runs, and back. */
#include "store/columns.h"

enum {
    SUBMIT,
    JOB,
    TASK, /* see job_task */
    CLUSTER,
    WAIT, /* Start - Submit */
    LENGTHS,
    TIME_LIMIT,
    STATUS,
    HOLDER,
    SIZE,
    MEMORY,
    BILLING,
    HOSTS, /* the id of one node, or a host list as text */
    NAME,
};
G_STATIC_ASSERT((int)HOSTS == RUN_NUMBER_COUNT && NAME + 1 == RUN_COLUMN_COUNT);

enum { STATE_BITS = 4, STATE_MASK = (1 << STATE_BITS) - 1 };
G_STATIC_ASSERT((int)STATE_COUNT <= STATE_MASK + 1);

enum {
    UNFINISHED = 1,
    LACKS_BILLING = 2,
    CLUSTER_ASSUMED = 4,
    SUBMIT_IN_DOUBT = 8,
    OTHER_SUBMIT_IS_EARLIER = 16,
    START_IN_DOUBT = 32,
    OTHER_START_IS_EARLIER = 64,
    DOUBT_SHIFT = 8, /* the bits from here up hold the seconds between the two readings */
};

/* Where it can be, the high one is mostly 0, which SQLite does not store. */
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

static int64_t flags_of(const Row *row)
{
    int64_t doubt = MAX(ABS(row->submit_doubt), ABS(row->start_doubt));
    return row->times.unfinished * UNFINISHED | row->lacks_billing * LACKS_BILLING |
           row->cluster_assumed * CLUSTER_ASSUMED | (row->submit_doubt != 0) * SUBMIT_IN_DOUBT |
           (row->submit_doubt < 0) * OTHER_SUBMIT_IS_EARLIER |
           (row->start_doubt != 0) * START_IN_DOUBT |
           (row->start_doubt < 0) * OTHER_START_IS_EARLIER | doubt << DOUBT_SHIFT;
}

static void take_flags(Row *row, int64_t flags)
{
    int doubt = (int)(flags >> DOUBT_SHIFT & INT16_MAX);
    int submit_doubt = flags & OTHER_SUBMIT_IS_EARLIER ? -doubt : doubt;
    int start_doubt = flags & OTHER_START_IS_EARLIER ? -doubt : doubt;
    row->times.unfinished = flags & UNFINISHED;
    row->lacks_billing = flags & LACKS_BILLING;
    row->cluster_assumed = flags & CLUSTER_ASSUMED;
    row->submit_doubt = (int16_t)(flags & SUBMIT_IN_DOUBT ? submit_doubt : 0);
    row->start_doubt = (int16_t)(flags & START_IN_DOUBT ? start_doubt : 0);
}

void row_to_numbers(const Row *row, int64_t numbers[RUN_NUMBER_COUNT])
{
    numbers[SUBMIT] = row->times.submit;
    numbers[JOB] = row->job.number;
    numbers[TASK] = job_task(row->job);
    numbers[CLUSTER] = row->words[CLUSTERS]->id;
    numbers[WAIT] = row->times.start - row->times.submit;
    numbers[LENGTHS] = pair(row->times.suspended, row->times.end - row->times.start);
    numbers[TIME_LIMIT] = row->times.time_limit;
    numbers[STATUS] = pair(flags_of(row), row->source << STATE_BITS | row->state);
    numbers[HOLDER] = pair(row->words[VENUES]->id, row->words[MEMBERS]->id);
    numbers[SIZE] = pair((int64_t)row->size.nodes - 1, row->size.cpus);
    numbers[MEMORY] = row->size.memory_mib;
    numbers[BILLING] = row->size.billing;
}

void row_give_text(const Row *row, int column, sqlite3_context *result)
{
    Text text = column == HOSTS ? row->hosts : row->name;
    if (column == HOSTS && row->words[NODES])
        sqlite3_result_int64(result, row->words[NODES]->id);
    else
        sqlite3_result_text(result, text.length ? text.data : "", (int)text.length, SQLITE_STATIC);
}

static Text text_in(sqlite3_value *value)
{
    const char *data = sqlite3_value_blob(value);
    return (Text){data ? data : "", (size_t)sqlite3_value_bytes(value)};
}

static bool take_word(Row *row, const Dictionary *dictionaries, DictionaryKind kind, int64_t id)
{
    if ((uint64_t)id >= dictionaries[kind].count)
        return false;
    row->words[kind] = dictionaries[kind].all[id];
    return true;
}

static bool take_hosts(Row *row, const Dictionary *dictionaries, sqlite3_value *value)
{
    if (sqlite3_value_type(value) != SQLITE_INTEGER) {
        row->words[NODES] = NULL;
        row->hosts = text_in(value);
        return true;
    }
    if (!take_word(row, dictionaries, NODES, sqlite3_value_int64(value)))
        return false;
    row->hosts = row->words[NODES]->parts[0];
    return true;
}

static JobId job_from(int64_t number, int64_t task)
{
    JobKind kind = task == 0 ? JOB_PLAIN : task > 0 ? JOB_ARRAY_TASK : JOB_HET_COMPONENT;
    return (JobId){(uint32_t)number, task == 0 ? 0 : (uint32_t)(ABS(task) - 1), kind};
}

bool row_from_values(Row *row, sqlite3_value **values, sqlite3_value *name,
                     const Dictionary *dictionaries)
{
    int64_t numbers[RUN_NUMBER_COUNT];
    for (int i = 0; i < RUN_NUMBER_COUNT; i++)
        numbers[i] = sqlite3_value_int64(values[i]);

    row->job = job_from(numbers[JOB], numbers[TASK]);
    uint32_t state = low_of(numbers[STATUS]) & STATE_MASK;
    row->state = state < STATE_COUNT ? (RunState)state : STATE_OTHER;
    row->times.submit = numbers[SUBMIT];
    row->times.start = numbers[SUBMIT] + numbers[WAIT];
    row->times.end = row->times.start + low_of(numbers[LENGTHS]);
    row->times.suspended = high_of(numbers[LENGTHS]);
    row->times.time_limit = numbers[TIME_LIMIT];
    row->size = (RunSize){numbers[MEMORY], numbers[BILLING], low_of(numbers[SIZE]),
                          (uint32_t)(high_of(numbers[SIZE]) + 1)};
    row->source = low_of(numbers[STATUS]) >> STATE_BITS;
    row->name = text_in(name);
    take_flags(row, high_of(numbers[STATUS]));
    return take_word(row, dictionaries, CLUSTERS, numbers[CLUSTER]) &&
           take_word(row, dictionaries, MEMBERS, low_of(numbers[HOLDER])) &&
           take_word(row, dictionaries, VENUES, high_of(numbers[HOLDER])) &&
           take_hosts(row, dictionaries, values[HOSTS]);
}

bool rows_equal(const Row *a, const Row *b)
{
    int64_t first[RUN_NUMBER_COUNT], second[RUN_NUMBER_COUNT];
    row_to_numbers(a, first);
    row_to_numbers(b, second);
    second[STATUS] += ((int64_t)a->source - b->source) * (1 << STATE_BITS);
    return memcmp(first, second, sizeof first) == 0 && texts_equal(a->hosts, b->hosts) &&
           texts_equal(a->name, b->name);
}
