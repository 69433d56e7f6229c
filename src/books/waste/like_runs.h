/* like_runs.h - a member's runs that asked for the same, with the most that any of them used. */
#pragma once

#include "books/waste/meter.h"
#include "fairbill/books/waste.h"

/* The time that a group's runs spent at one tariff. */
typedef struct TariffTime {
    const VenuePricing *pricing;
    const Tariff *weights;
    Policy *policy; /* that the weights are from */
    VenueId venue;
    Day start_day; /* of any of them */
    Rate rate;
    int64_t seconds;
    double money; /* that they were charged */
    struct TariffTime *next;
} TariffTime;

typedef struct {
    const void *member;
    const char *kind; /* interned; the same for the same partition, QOS, devices and hardware */
    uint64_t name_hash;
    RunSize size;
} LikeRunsKey;

/* Every measured run raises the peaks. Only sound ones are counted and can be named: those that
 * completed, were not short, and whose figures missed nothing. */
typedef struct {
    LikeRunsKey key;
    LabId lab;
    UserId user;
    UsePeaks peaks;
    bool ran_out_of_memory, ran_out_of_time;
    uint8_t known; /* 1 << Resource, for those that every counted run has figures for */
    bool one_job;
    JobId job;
    char name[HABIT_NAME_BYTES];
    int64_t runs, longest;
    Amount billing;
    TariffTime *times;
} LikeRuns;

typedef struct RunGroups RunGroups;
RunGroups *run_groups_new(void);
void run_groups_free(RunGroups *groups);

/* A member with their groups. The caller owns the array, and RunGroups what it points to. */
typedef struct {
    NamedWaste waste;
    GPtrArray *groups; /* of LikeRuns */
} MemberRuns;

/* `price` is that of the run's billing hour, as in HourPrices. */
void run_groups_add(RunGroups *groups, MemberRuns *member, const StoredRun *run,
                    const Charge *charge, const MeteredRun *metered, double price);
