/* dump_rows.c - a dump as rows on a queue. */
#include "ingest/read/dump_rows.h"

enum { MOST_ENTRIES = 200000, MOST_ENTRY_BYTES = 32 << 20 };

static const char *const entry_kinds[DICTIONARY_COUNT] = {
    [CLUSTERS] = "clusters",
    [MEMBERS] = "pairs of account and user",
    [VENUES] = "combinations of partition, QOS and devices",
    [NODES] = "node names",
};

struct DumpRows {
    const IngestRequest *request;
    Text cluster;
    Dictionary dictionaries[DICTIONARY_COUNT];
    RowQueue *queue;
    DumpSummary summary;
};

static bool is_one_node(Text hosts)
{
    return hosts.length > 0 && hosts.data[hosts.length - 1] != ']' &&
           !memchr(hosts.data, ',', hosts.length) && !memchr(hosts.data, '[', hosts.length);
}

static void fill_row(RunRow *row, DumpRows *rows, const DumpRun *run)
{
    Dictionary *kept = rows->dictionaries;
    Text member[] = {[MEMBER_LAB] = run->lab, [MEMBER_USER] = run->user};
    Text venue[] = {
        [VENUE_PARTITION] = run->partition, [VENUE_QOS] = run->qos, [VENUE_DEVICES] = run->devices};
    bool is_assumed = run->cluster.length == 0;
    DictEntry *cluster =
        dictionary_intern(&kept[CLUSTERS], is_assumed ? &rows->cluster : &run->cluster);
    DictEntry *node = is_one_node(run->hosts) ? dictionary_intern(&kept[NODES], &run->hosts) : NULL;
    /* Until another dump says otherwise, a Submit is the latest that is not after the Start. */
    bool is_later = run->times.submit + run->submit_dst_shift <= run->times.start;

    row->job = run->job;
    row->state = run->state;
    row->times = run->times;
    row->times.submit += is_later ? run->submit_dst_shift : 0;
    row->size = run->size;
    row->entries[CLUSTERS] = cluster;
    row->entries[MEMBERS] = dictionary_intern(&kept[MEMBERS], member);
    row->entries[VENUES] = dictionary_intern(&kept[VENUES], venue);
    row->entries[NODES] = node;
    row->hosts = run->hosts;
    row->name = run->name;
    row->submit_dst_shift = (int16_t)(is_later ? -run->submit_dst_shift : run->submit_dst_shift);
    row->start_dst_shift = (int16_t)run->start_dst_shift;
    row->cluster_assumed = is_assumed;
    row->lacks_billing = false;
    row->source = 0;
    row->by_raw_id = run->has_raw_id_only;
    row->start_is_real = false;
    row->use = run->use;
}

static bool check_variety(const DumpRows *rows, int64_t line, GError **error)
{
    for (DictionaryKind kind = 0; kind < DICTIONARY_COUNT; kind++)
        if (rows->dictionaries[kind].count > MOST_ENTRIES ||
            rows->dictionaries[kind].bytes > MOST_ENTRY_BYTES)
            return fail_at(error, rows->request->name, line,
                           "the different %s are past the limit of 200,000, or 32 MB; check that "
                           "the columns are named rightly, or split the dump",
                           entry_kinds[kind]);
    return true;
}

static bool take_run(const DumpRun *run, void *context, GError **error)
{
    DumpRows *rows = context;
    RunRow row;
    fill_row(&row, rows, run);
    return check_variety(rows, run->line, error) &&
           (row_queue_put(rows->queue, &row) || fail(error, "stopped"));
}

static void pass_progress(int64_t done, int64_t total, void *context)
{
    const IngestRequest *request = ((DumpRows *)context)->request;
    request->on_progress(done, total, request->context);
}

bool dump_rows_produce(RowQueue *queue, void *context, GError **error)
{
    DumpRows *rows = context;
    const IngestRequest *request = rows->request;
    DumpOptions options = {
        .zone = request->dump_zone,
        .columns = request->columns,
        .has_every_step = request->has_every_step,
        .has_one_header = request->has_one_header,
        .on_run = take_run,
        .on_progress = request->on_progress ? pass_progress : NULL,
        .context = rows,
    };
    rows->queue = queue;
    return dump_read(request->descriptor, request->name, &options, &rows->summary, error);
}

DumpSummary dump_rows_summary(const DumpRows *rows)
{
    return rows->summary;
}

DumpRows *dump_rows_new(const IngestRequest *request)
{
    DumpRows *rows = g_new0(DumpRows, 1);
    rows->request = request;
    rows->cluster = text_of(request->cluster ? request->cluster : "");
    dictionaries_init(rows->dictionaries);
    return rows;
}

void dump_rows_free(DumpRows *rows)
{
    if (rows)
        dictionaries_clear(rows->dictionaries);
    g_free(rows);
}
