/* zones.c - catching dumps that were read in the wrong time zone.
 *
 * Such a dump's Submits all differ from the stored ones, so every run in both would count twice.
 * One such run proves it, so only those likeliest to be in another dump are looked up. */
#include "ingest/checks/zones.h"

#include "fairbill/base/amount.h"
#include "fairbill/ingest/ingest.h"
#include "fairbill/ingest/undo.h"
#include "ingest/merge/rules.h"

typedef struct {
    const RunRow *row;
    int64_t shift, source;
} Probe;

static bool look_for_same_run(const RunRow *stored, void *context)
{
    Probe *probe = context;
    if (rows_are_zones_apart(probe->row, stored))
        *probe =
            (Probe){probe->row, probe->row->times.submit - stored->times.submit, stored->source};
    return probe->shift == 0;
}

static bool check_row(Store *store, const char *dump_name, const RunRow *row, GError **error)
{
    Probe probe = {.row = row};
    if (!store_scan_other_zones(store, row, look_for_same_run, &probe, error))
        return false;
    if (probe.shift == 0)
        return true;
    g_autofree char *undo = ingest_undo_command(store, probe.source);
    return fail_at(error, dump_name, 0,
                   "job %s is stored already with times %s h %s, so this dump or an earlier one "
                   "was read in the wrong time zone. Name this one's with --dump-timezone; if the "
                   "earlier one was wrong, run '%s' first",
                   job_id_text(row->job).text,
                   number_trimmed(ABS(probe.shift) * 100 / SECONDS_PER_HOUR, 2).text,
                   probe.shift > 0 ? "earlier" : "later", undo);
}

static int64_t length_of(const RunRow *row)
{
    return row->times.end - row->times.start;
}

bool zones_check(Store *store, const char *dump_name, RunRow *const *rows, size_t count,
                 GError **error)
{
    if (count == 0)
        return true;
    const RunRow *longest = rows[0], *last_to_end = rows[0];
    for (size_t i = 1; i < count; i++) {
        longest = length_of(rows[i]) > length_of(longest) ? rows[i] : longest;
        last_to_end = rows[i]->times.end > last_to_end->times.end ? rows[i] : last_to_end;
    }
    return check_row(store, dump_name, rows[0], error) &&
           check_row(store, dump_name, longest, error) &&
           check_row(store, dump_name, last_to_end, error);
}

/* Etc/UTC is UTC. Sampling each week catches zones that differ only in summer. */
static bool zones_agree(const char *name, const Zone *zone, int64_t from, int64_t to)
{
    g_autoptr(Zone) named = zone_open(name, NULL);
    for (Day day = zone_day(zone, from); named && day < zone_day(zone, to) + 7; day += 7)
        if (zone_day_start(named, day) != zone_day_start(zone, day))
            return false;
    return true;
}

bool ingest_check_zone(Store *store, const Zone *zone, GError **error)
{
    g_autoptr(GPtrArray) sources = store_sources(store, error);
    for (unsigned i = 0; sources && i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        const char *assumed = source->assumed_zone;
        if (!*assumed || !source->changed_to || g_str_equal(assumed, zone_name(zone)) ||
            zones_agree(assumed, zone, source->changed_from, source->changed_to))
            continue;
        g_autofree char *command = ingest_undo_command(store, source->id);
        return fail(error,
                    "the site's time zone is now %s, but the times in %s were read as %s\n"
                    "  If they are in %s: run '%s', and ingest again\n"
                    "  If they are in %s: ingest the same dump with --dump-timezone %s",
                    zone_name(zone), source->name, assumed, zone_name(zone), command, assumed,
                    assumed);
    }
    return sources != NULL;
}
