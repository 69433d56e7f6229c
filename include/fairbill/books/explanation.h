/* explanation.h - one job's runs, each priced under some policies, month by month. */
#pragma once

#include "fairbill/books/pricer.h"

typedef struct {
    Period month;
    int64_t billed_seconds;
    Amount billing;
} MonthCharge;

/* One run under one policy. */
typedef struct {
    Policy *policy;
    const Tariff *tariff;
    const char *hardware;
    Rate rate;
    GArray *months; /* of MonthCharge; empty for a runaway, and for a run of no length */
    Amount billing;
} RunPrice;

typedef struct {
    JobId job;
    RunState state;
    RunTimes times;
    Holding holding;
    const char *lab, *user, *hosts, *name;
    const Venue *venue;
    const Source *source; /* NULL where the store no longer lists it */
    bool runaway;
    RunPrice *prices; /* one for each policy */
} ExplainedRun;

typedef struct {
    const Site *site;
    GPtrArray *policies;
    GArray *runs; /* of ExplainedRun, by task and then time */
    GPtrArray *sources;
    GStringChunk *strings;
} Explanation;

/* A plain number stands for all of a job's tasks and components. The books and the policies
 * outlive it. Fails where the store has no such run, or a policy cannot price one. */
Explanation *books_explain(Books *books, JobId job, GPtrArray *policies, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)
