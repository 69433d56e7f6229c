/* read.h - stored usage, by day or run by run. The store knows no prices. */
#pragma once

#include "fairbill/slurm/use.h"
#include "fairbill/store/store.h"

/* Small and dense, so that they index arrays. They hold for the life of the Store. */
typedef uint32_t LabId;
typedef uint32_t UserId;
typedef uint32_t VenueId;

/* For any id that a visit below has been given. The store owns what these return. */
const char *store_lab(const Store *store, LabId lab);
const char *store_user(const Store *store, UserId user);
const Venue *store_venue(const Store *store, VenueId venue);
/* The same venue with another placement. A visit may ask for it. */
VenueId store_venue_placed(Store *store, VenueId venue, const char *placement);

bool store_has_runs(Store *store, bool *found, GError **error);

/* Whether any run was ever stored under this account. */
bool store_has_lab(Store *store, const char *name, bool *found, GError **error);

/* Visits the name of each node that a run has ever had to itself. */
bool store_each_lone_node(Store *store, void (*visit)(const char *host, void *context),
                          void *context, GError **error);

/* Whether any stored run that started before `time` shows a GPU. */
bool store_has_gpus_before(Store *store, int64_t time, bool *found, GError **error);

/* A run's account, user, venue, start day and size. Runs with equal Holdings are summed. */
typedef struct {
    LabId lab;
    UserId user;
    VenueId venue;
    Day start_day;    /* of the billed start, which fixes the rate */
    bool node_failed; /* it ended in NODE_FAIL or BOOT_FAIL */
    RunSize size;
} Holding;

/* The sum of the runs with one Holding on one day. Runaways are left out. */
typedef struct {
    Holding holding;
    Day day;
    uint32_t runs; /* with at least a second on this day */
    Held held;
} DailyUse;

/* Visits the rollup in batches, in order of day. */
typedef bool (*DailyVisit)(const DailyUse *uses, size_t count, void *context, GError **error);
bool store_each_day(Store *store, Period period, DailyVisit visit, void *context, GError **error);

/* Text lasts until the visit returns. */
typedef struct {
    Holding holding;
    JobId job;
    RunState state;
    RunTimes times;
    Text hosts, name;
    int64_t source; /* the dump that last changed it, other than by seeing it still going */
    RunUse use;
    bool in_step_window; /* it lay wholly in the window of a dump with steps; see use_is_whole */
} StoredRun;

typedef bool (*RunVisit)(const StoredRun *run, void *context, GError **error);

/* Every run, runaways too, that touches [from, to), in order of submission. The file is read
 * on another thread meanwhile: a visit may ask the store only for the names of ids. */
bool store_each_run(Store *store, int64_t from, int64_t to, RunVisit visit, void *context,
                    GError **error);
/* The same for runs with measured use. It reads no run where nothing was measured. With a `step`
 * over 1 it reads only a fair sample: those submitted in one part in so many of each hour. */
enum { MOST_SAMPLING_STEP = 60 };
bool store_each_measured_run(Store *store, int64_t from, int64_t to, int step, RunVisit visit,
                             void *context, GError **error);
/* The same for some members' runs. `wants` is called first, for each; NULL wants all. */
typedef bool (*MemberTest)(LabId lab, UserId user, void *context);
bool store_each_run_of_members(Store *store, int64_t from, int64_t to, MemberTest wants,
                               RunVisit visit, void *context, GError **error);
/* The same for runs on nodes that are chosen for their lab, which is far quicker than to visit
 * all. `nodes_of` is called first, for each account, and returns a set of host names or NULL.
 * Runs with a list of hosts are all visited, if their lab has any node. */
typedef GHashTable *(*NodesOfLab)(LabId lab, void *context);
bool store_each_run_on_nodes(Store *store, int64_t from, int64_t to, NodesOfLab nodes_of,
                             RunVisit visit, void *context, GError **error);
/* Whether any run in [from, to) has measured use. It reads only an index by hour, so it may also be
 * true where such runs only come near the span. */
bool store_has_measured_runs(Store *store, int64_t from, int64_t to, bool *found, GError **error);
/* The runs of one job, found by an index. A plain number stands for all of a job's tasks and
 * components. */
bool store_each_run_of_job(Store *store, JobId job, RunVisit visit, void *context, GError **error);
/* Runs last seen still going, or only the runaways among them, without a scan. */
bool store_each_unfinished(Store *store, RunVisit visit, void *context, GError **error);
bool store_each_runaway(Store *store, RunVisit visit, void *context, GError **error);

/* One dump that the store holds, or a record that dumps were undone, which has an empty digest. */
typedef struct {
    int64_t id; /* greater for each later one */
    char *name, *digest;
    int64_t ingested; /* epoch seconds */
    int64_t runs;
    Period covers;  /* may be empty */
    char *clusters; /* that it covers, in lower case between commas; "" for any */
    bool lacks_requeues;
    /* Epoch bounds of all the time that it added, changed or removed; both 0 where
     * there is none. */
    int64_t changed_from, changed_to;
    char *assumed_zone; /* the site's, where its local times were taken to be in that; else "" */
    int64_t steps_from, steps_until; /* its window, if it measured runs by their steps; else 0 */
    int64_t raw_ids_until;           /* its latest Submit, if it had no JobID; else 0 */
} Source;

/* Of Source, oldest first. The array frees them. */
GPtrArray *store_sources(Store *store, GError **error);

/* The latest date of any copy of slurm.conf that the period's daily sums depend on; DAY_LATEST if
 * some day has yet to be summed. */
bool store_last_conf_day(Store *store, Period period, Day *last_conf_day, GError **error);

/* From the first day with usage to the last; NO_DAYS where there is none. */
bool store_span(Store *store, Period *span, GError **error);
