/* figures.h - all that statements and the overview say, for every lab. */
#pragma once

#include "fairbill/books/coverage.h"
#include "fairbill/books/scores.h"
#include "fairbill/books/trend.h"
#include "fairbill/books/waste.h"

enum {
    FIGURES_MOST_DAYS = 5 * 366,
    FIGURES_LARGEST_JOBS = 10,
};

/* More than half a year. Its statements sum up usage, rather than say what to do next. */
static inline bool period_is_long(Period period)
{
    return period_days(period) > 184;
}

typedef enum { WITHIN_5_MINUTES, WITHIN_AN_HOUR, WITHIN_A_DAY, WAIT_MARKS } WaitMark;

/* From submission to start, of the runs that started in the period. */
typedef struct {
    int64_t runs, seconds, longest;
    int64_t within[WAIT_MARKS];
} Waits;

static inline void waits_add(Waits *sum, const Waits *more)
{
    sum->runs += more->runs;
    sum->seconds += more->seconds;
    sum->longest = MAX(sum->longest, more->longest);
    for (int mark = 0; mark < WAIT_MARKS; mark++)
        sum->within[mark] += more->within[mark];
}

typedef struct {
    Day day;
    Usage usage; /* `runs` counts a run on each of its days */
} DayUse;

/* Billing hours, for charts. */
typedef struct {
    Day day;
    float hours;
} DayHours;

typedef struct {
    const char *name;
    Usage usage;
    const char *hardware; /* NULL where it was of several kinds */
    bool flat;
    DayHours *days; /* in order; those with no usage may be left out */
    size_t day_count;
    Waits waits;
} PartitionUse;

/* What an hour of one kind of hardware costs on one partition. */
typedef struct {
    const char *partition; /* interned */
    const char *hardware;  /* "" on a flat partition, where it makes no difference */
    bool flat, has_gpus;
    bool recorded;     /* Slurm's own figure, so the weights are not known */
    bool fallback;     /* the policy could not price it, so the site's fallback did */
    bool largest_only; /* as under MAX_TRES */
    bool averaged; /* on nodes of unlike CPUs, each run has its own `core` and `gib`; these are 0 */
    double core, gib, gpu, node;
    const char *extras; /* that some runs add: "license/matlab 5" */
    const char *name;   /* interned; for telling cards apart, not for readers */
    uint32_t index;
} RateCard;

/* A weight, averaged over what was held at it. */
typedef struct {
    float weight, held;
} RateMean;

typedef struct {
    Usage usage;
    const RateCard *card;
    Day first_start;
    RateMean core, gib; /* where the card is averaged */
} RateUse;

typedef enum {
    ENDING_COMPLETED,
    ENDING_FAILED,
    ENDING_TIMED_OUT,
    ENDING_OUT_OF_MEMORY,
    ENDING_CANCELLED,
    ENDING_PREEMPTED, /* or requeued */
    ENDING_NODE_FAILURE,
    ENDING_STILL_RUNNING,
    ENDING_OTHER,
    ENDING_COUNT
} Ending;

static inline bool ending_is_failure(Ending ending)
{
    return ending >= ENDING_FAILED && ending <= ENDING_OUT_OF_MEMORY;
}

/* A job with all its runs: its tasks, its components, and its attempts if it was requeued. */
typedef struct {
    JobId id; /* of its first run */
    const char *user;
    const char *partition; /* NULL where it ran on several */
    char name[64];         /* cut short, perhaps inside a character */
    Usage usage;
    Amount failed; /* billed for its runs that failed, while they ran */
} JobUse;

/* The run that a statement works through. */
typedef struct {
    JobId job;
    RunTimes times;
    RunSize size;
    Charge charge;
} WorkedRun;

/* Runs on flat partitions. */
typedef struct {
    Usage usage, preempted;
    Amount ordinary;       /* what those not preempted would have cost elsewhere */
    bool ordinary_unknown; /* for any of them */
} FlatUse;

/* Runs whose memory made up more than half of their rate. */
typedef struct {
    int64_t runs;
    Amount cost; /* of that memory */
    double gib_seconds, core_seconds;
} HeavyMemory;

/* Since the period before. The three parts add up exactly to the change in billing. */
typedef struct {
    Usage before;
    Amount work, hardware, prices;
} BillingChange;

/* Lists are in order of billing, largest first. */
typedef struct {
    bool detailed; /* else it gets no statement, and its days and lists may be empty */
    const LabStanding *standing;
    const LabScore *score; /* NULL where there are no scores */
    const LabTrend *trend; /* NULL for a lab that was added */
    GArray *days;          /* of DayUse, in order: those with usage */
    GPtrArray *members;    /* of NamedUsage */
    GPtrArray *partitions; /* of PartitionUse */
    GPtrArray *hardware;   /* of NamedUsage; only for a long period */
    GPtrArray *rates;      /* of RateUse */
    GPtrArray *below;      /* of LabStanding: its sub-accounts, at any depth */
    Usage endings[ENDING_COUNT];
    JobUse largest[FIGURES_LARGEST_JOBS];
    size_t largest_count;
    Amount suspended;   /* billed for time that Slurm suspended its runs */
    Amount failed;      /* as in JobUse */
    JobUse most_failed; /* the job that lost most to failures */
    WorkedRun worked;   /* its dearest run; `charge.pricing` is NULL where it has none */
    Waits waits;
    FlatUse flat;
    HeavyMemory memory;
    BillingChange change;
    int64_t runaways;
    LabStanding unlisted; /* private: for a lab that the standings lack */
} LabFigures;

typedef enum {
    COMPARED,
    NOT_COMPARED_INCOMPLETE, /* this period has missing days */
    NOT_COMPARED_UNCOVERED,  /* the one before has */
    NOT_COMPARED_UNPRICED,
} Comparability;

/* On the days that dumps cover, for the cluster that slurm.conf describes; 0 where not known. */
typedef struct {
    Usage available, used;
} Capacity;

typedef struct Pricer Pricer;
typedef struct RateCards RateCards;

typedef struct {
    const Site *site;
    Period period, before;
    Standings *standings;
    Scores *scores;
    Trend *trend;
    const Coverage *coverage;
    Comparability compared;
    BillingChange change;
    GPtrArray *labs; /* of LabFigures, in the order of the standings */
    Usage *days;     /* for each day of the period */
    /* For each day, all labs' billing hours on an average day under the same prices; NAN where
     * nothing is known of it. */
    double *average_day;
    GPtrArray *partitions; /* of PartitionUse */
    GPtrArray *hardware;   /* of NamedUsage */
    Totals *fallbacks;     /* what the site's fallback priced, labelled by its cause */
    size_t member_count;   /* people who ran anything */
    Waits waits;
    Capacity capacity;
    Waste *waste; /* NULL where no run was measured */

    /* Private: these own what the rest points into. */
    GHashTable *by_account;
    Pricer *pricer;
    RateCards *cards;
} Figures;

void figures_free(Figures *figures);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figures, figures_free)

/* NULL where the lab ran nothing that day. */
const Usage *lab_usage_on(const LabFigures *lab, Day day);

/* Lists a lab that the standings may lack, such as one with only an adjustment. */
void figures_add_lab(Figures *figures, const char *account);
