/* ingest.c - the one path from a dump into the store. */
#include "fairbill/ingest/ingest.h"

#include "fairbill/base/amount.h"
#include "fairbill/ingest/undo.h"
#include "ingest/checks/requeues.h"
#include "ingest/checks/survey.h"
#include "ingest/merge/raw_ids.h"
#include "ingest/read/dump_rows.h"

#include "ingest/merge/merger.h"
#include "ingest/read/spill.h"

/* A batch that steps back in time more often than this is not in sacct's order. */
enum { MOST_STEPS_BACK = 4 };
/* Each day of a run costs a daily sum, so a small dump of very long runs could fill a disk. */
enum { SPARE_RUN_DAYS = 2000000, DAYS_FOR_EACH_RUN = 3 };

typedef struct {
    Store *store;
    const char *name;
    RowQueue *queue;
    RunWriter *writer;
    Merger *merger;
    RequeueWatch *watch;
    Survey *survey;
    bool billing_recorded;    /* as far as the dump has been read */
    Spill *spill;             /* NULL until a batch has to wait */
    const char *cluster;      /* the site's, or "" */
    uint32_t clusters_known;  /* the store's own have ids below this */
    bool has_known_cluster;   /* some run is on one of those clusters */
    const char *last_cluster; /* the last that was checked, for the error */
    int64_t days_over;        /* what the runs so far last beyond DAYS_FOR_EACH_RUN */
} Load;

/* Swaps the reader's dictionary entries for the store's, and remembers each match in `note`. */
static void adopt_entries(RunRow *row, Dictionary *dictionaries)
{
    for (DictionaryKind kind = 0; kind < DICTIONARY_COUNT; kind++) {
        DictEntry *entry = row->entries[kind];
        if (entry && !entry->note)
            entry->note = dictionary_intern(&dictionaries[kind], entry->parts);
        row->entries[kind] = entry ? entry->note : NULL;
    }
}

static void note_cluster(Load *load, const DictEntry *cluster)
{
    load->last_cluster = cluster->parts[0].data;
    load->has_known_cluster = !*load->cluster || cluster->id < load->clusters_known ||
                              g_ascii_strcasecmp(load->last_cluster, load->cluster) == 0;
}

typedef struct {
    const Load *load;
    const Batch *batch;
} Inspection;

static void inspect_rows(void *context)
{
    const Inspection *inspection = context;
    for (size_t i = 0; i < inspection->batch->count; i++) {
        requeue_watch_see(inspection->load->watch, inspection->batch->sorted[i]);
        survey_see(inspection->load->survey, inspection->batch->sorted[i]);
    }
}

static bool write_batch(Load *load, Batch *batch, GError **error)
{
    Dictionary *dictionaries = writer_dictionaries(load->writer);
    for (size_t i = 0; i < batch->count; i++) {
        RunRow *row = batch->sorted[i];
        adopt_entries(row, dictionaries);
        if (!load->has_known_cluster)
            note_cluster(load, row->entries[CLUSTERS]);
        row->source = writer_source(load->writer);
        row->lacks_billing = !load->billing_recorded;
        if (!(row->times.unfinished && run_is_runaway(&row->times)))
            load->days_over +=
                MAX(0, (row->times.end - row->times.start) / SECONDS_PER_DAY - DAYS_FOR_EACH_RUN);
    }
    if (load->days_over > SPARE_RUN_DAYS)
        return fail_at(
            error, load->name, 0,
            "past their first 3 days, its runs add up to more than the limit of 2,000,000 "
            "days; check Start and End, or dump a shorter period at a time");
    SideTask task = {.run = inspect_rows, .context = &(Inspection){load, batch}};
    row_queue_offer(load->queue, &task);
    bool is_merged = merger_merge(load->merger, batch, load->queue, error);
    row_queue_await(load->queue, &task);
    return is_merged;
}

/* Rows wait for the end of the dump if it is not yet known whether it records billing, or if they
 * are scattered over time, which would have each batch rewrite pages all over the store. */
static bool take_batch(Load *load, Batch *batch, GError **error)
{
    for (size_t i = 0; i < batch->count && !load->billing_recorded; i++)
        load->billing_recorded = batch->rows[i].size.billing > 0;
    batch_mark_real_starts(batch);
    bool is_last = !batch_is_full(batch);
    bool is_in_order = batch->steps_back <= MOST_STEPS_BACK;
    if (load->billing_recorded && (is_in_order || (is_last && !load->spill)))
        return write_batch(load, batch, error);
    if (!load->spill)
        load->spill = spill_new(store_path(load->store), error);
    return load->spill && spill_put(load->spill, batch, error);
}

static bool pipe_rows(Load *load, RowProducer produce, void *context,
                      bool (*take)(Load *load, Batch *batch, GError **error), GError **error)
{
    g_autoptr(RowQueue) rows = row_queue_start(produce, context, error);
    if (!rows)
        return false;
    load->queue = rows;
    for (Batch *batch = row_queue_next(rows); batch; batch = row_queue_next(rows))
        if (!take(load, batch, error))
            return false;
    return row_queue_finish(rows, error);
}

static bool load_rows(Load *load, const IngestRequest *request, DumpSummary *summary,
                      GError **error)
{
    g_autoptr(DumpRows) rows = dump_rows_new(request);
    bool is_read = pipe_rows(load, dump_rows_produce, rows, take_batch, error);
    g_autoptr(Spill) spill = g_steal_pointer(&load->spill);
    *summary = dump_rows_summary(rows);
    load->billing_recorded |= summary->billing_recorded;
    return is_read && (!spill || pipe_rows(load, spill_take_all, spill, write_batch, error));
}

/* The latest time at which the dump can have been taken; 0 where the dump shows this machine's
 * clock to be behind. */
static int64_t time_taken(const IngestRequest *request, const DumpSummary *summary,
                          const Survey *survey)
{
    if (!request->collected && survey_taken(survey))
        return survey_taken(survey);
    return summary->latest_submit <= request->now ? request->now : 0;
}

/* A dump does not state its window. It surely had begun by its earliest End, and had not ended by
 * its latest Submit. The day on which it was taken is never whole. */
static void find_cover(Store *store, const IngestRequest *request, const DumpSummary *summary,
                       const Survey *survey, IngestCounts *counts)
{
    if (request->covers)
        counts->covers = *request->covers;
    else if (summary->earliest_end && summary->latest_submit && !counts->lacks)
        counts->covers = (Period){zone_day(store_zone(store), summary->earliest_end),
                                  zone_day(store_zone(store), summary->latest_submit)};
    else
        return;
    int64_t taken = time_taken(request, summary, survey);
    if (taken)
        counts->covers.last = MIN(counts->covers.last, zone_day(store_zone(store), taken) - 1);
    if (request->collected || period_is_empty(counts->covers))
        return;
    counts->stops_short = survey_stops_short(
        survey, summary, zone_day_start(store_zone(store), counts->covers.last + 1));
    counts->covers.last -= counts->stops_short && !request->covers;
}

/* The same text can only give new runs if it is read another way than before. */
static bool check_not_doubled(Store *store, const GPtrArray *dumps, const Source *source,
                              const IngestCounts *counts, GError **error)
{
    int64_t earlier = 0;
    for (unsigned i = 0; !earlier && i < dumps->len; i++) {
        const Source *dump = dumps->pdata[i];
        earlier = g_str_equal(dump->digest, source->digest) ? dump->id : 0;
    }
    if (!earlier || counts->added == 0)
        return true;
    g_autofree char *undo = ingest_undo_command(store, earlier);
    return fail_at(error, source->name, 0,
                   "this dump was ingested before with another time zone or other columns, and "
                   "its runs would now count twice; if it was read wrongly then, run '%s' first",
                   undo);
}

/* Another cluster's dump would be billed here, and would pass for having covered its days. */
static bool check_cluster(const Load *load, const IngestRequest *request, GError **error)
{
    return load->has_known_cluster || !load->last_cluster ||
           fail_at(error, request->name, 0,
                   "its jobs ran on the cluster '%s', but this site is for '%s'; check --site. To "
                   "bill both here, first ingest one dump that holds both (sacct -M %s,%s)",
                   load->last_cluster, load->cluster, load->cluster, load->last_cluster);
}

/* A slip in --covers would let a month with none of its jobs be mailed and closed. */
static bool check_covers(Store *store, const IngestRequest *request, const DumpSummary *summary,
                         GError **error)
{
    if (!request->covers || request->collected || !summary->earliest_end)
        return true;
    Period shown = {zone_day(store_zone(store), summary->earliest_end),
                    zone_day(store_zone(store), summary->latest_submit)};
    return period_is_empty(shown) || periods_meet(shown, *request->covers) ||
           fail_at(error, request->name, 0,
                   "its jobs are those of %s, so it does not cover %s; correct --covers",
                   period_name(shown).text, period_name(*request->covers).text);
}

/* The latest Submit up to which the store may have runs by their raw id alone, or 0. */
static int64_t raw_ids_until(const GPtrArray *dumps, const Source *source)
{
    int64_t until = source->raw_ids_until;
    for (unsigned i = 0; i < dumps->len; i++)
        until = MAX(until, ((const Source *)dumps->pdata[i])->raw_ids_until);
    return until;
}

/* sacct leaves out the steps that lie outside its window, so only this time surely has them all. */
static void find_step_window(Source *source, const Zone *zone, const IngestRequest *request,
                             const DumpSummary *summary)
{
    if (request->covers && !period_is_empty(*request->covers)) {
        source->steps_from = zone_day_start(zone, request->covers->first);
        source->steps_until = zone_day_start(zone, request->covers->last + 1);
    } else if (summary->earliest_end) {
        source->steps_from = summary->earliest_end;
        source->steps_until = summary->latest_submit;
    }
}

static bool record_dump(const Load *load, const IngestRequest *request, const MergeBasis *basis,
                        DumpSummary *summary, IngestCounts *counts, GError **error)
{
    Store *store = load->store;
    counts->lacks_requeues = !request->collected && requeue_watch_finds_lack(load->watch);
    counts->lacks = request->collected ? NULL : survey_lack(load->survey, summary);
    find_cover(store, request, summary, load->survey, counts);

    g_autofree char *name = text_printable(request->name);
    g_autofree char *clusters = survey_clusters(load->survey);
    bool assumes_zone = summary->has_local_times && request->zone_is_assumed;
    g_autofree char *zone = assumes_zone ? g_strdup(zone_name(request->dump_zone)) : NULL;
    /* A Submit in the repeated hour may be stored an hour later. */
    int64_t latest_submit = summary->latest_submit + SECONDS_PER_HOUR;
    Source source = {
        .name = name,
        .digest = summary->digest,
        .ingested = request->now,
        .runs = summary->runs,
        .covers = counts->covers,
        .clusters = clusters,
        .lacks_requeues = counts->lacks_requeues,
        .assumed_zone = zone,
        .raw_ids_until = summary->has_raw_ids_only ? latest_submit : 0,
    };
    if (summary->has_step_use)
        find_step_window(&source, store_zone(store), request, summary);
    g_autoptr(GPtrArray) dumps = ingested_dumps(store, error);
    return dumps &&
           raw_ids_match(load->writer, basis, survey_first_submit(load->survey),
                         MIN(raw_ids_until(dumps, &source), latest_submit), request->name, counts,
                         error) &&
           check_not_doubled(store, dumps, &source, counts, error) &&
           writer_finish(load->writer, &source, error);
}

static bool load_dump(Store *store, const IngestRequest *request, IngestCounts *counts,
                      GError **error)
{
    g_autoptr(RunWriter) writer = writer_new(store, error);
    if (!writer)
        return false;
    MergeBasis basis = {.zone = store_zone(store),
                        .dictionaries = writer_dictionaries(writer),
                        .is_uncut = request->collected,
                        .measures_only = request->measures_only};
    g_autoptr(Merger) merger = merger_new(store, writer, &basis, request->name, counts);
    g_autoptr(RequeueWatch) watch = requeue_watch_new();
    g_autoptr(Survey) survey = survey_new();
    Load load = {.store = store,
                 .name = request->name,
                 .writer = writer,
                 .merger = merger,
                 .watch = watch,
                 .survey = survey,
                 .billing_recorded = request->collected,
                 .cluster = request->rejects_other_clusters ? request->cluster : "",
                 .clusters_known = basis.dictionaries[CLUSTERS].count};
    DumpSummary summary;
    if (!load_rows(&load, request, &summary, error) || !check_cluster(&load, request, error) ||
        !check_covers(store, request, &summary, error))
        return false;

    counts->steps = summary.steps;
    counts->never_started = summary.never_started;
    counts->bad_summaries = summary.bad_summaries;
    counts->first_bad_summary = summary.first_bad_summary;
    counts->stray_summaries = summary.stray_summaries;
    return request->measures_only ? writer_finish(writer, NULL, error)
                                  : record_dump(&load, request, &basis, &summary, counts, error);
}

bool ingest_dump(Store *store, const IngestRequest *request, IngestCounts *counts, GError **error)
{
    *counts = (IngestCounts){.covers = NO_DAYS};
    g_autoptr(Transaction) transaction = store_begin(store, error);
    return transaction && load_dump(store, request, counts, error) &&
           store_commit(transaction, error);
}
