/* purchase_value.h - what contributors bought, and what they got for it. */
#pragma once

#include "fairbill/shares/ledger.h"
#include "fairbill/site/site.h"

/* Billing hours over some days, and their cost. */
typedef struct {
    double entitled;  /* share of the cluster x all usage */
    double used;      /* of a purchase: its part of its lab's use, going by share */
    double delivered; /* of `used`, that of purchases with a cost */
    Money written_off;
} ShareHours;

/* Core hours or GPU hours of bought nodes. */
typedef struct {
    double bought, by_owner, by_others;
} NodeUse;

/* Rounding must not make a busy node a little idle. */
static inline double node_use_idle(const NodeUse *use)
{
    double idle = use->bought - use->by_owner - use->by_others;
    return idle > use->bought * 1e-9 ? idle : 0;
}

static inline void node_use_add(NodeUse *sum, const NodeUse *more)
{
    sum->bought += more->bought;
    sum->by_owner += more->by_owner;
    sum->by_others += more->by_others;
}

/* The figures that a lab and a purchase both have. A lab's are the sums of its purchases', but for
 * `entitled` and `used`, which take in its base share. */
typedef struct {
    double cores, gpus, purchased_share; /* pro-rated over the period */
    bool has_cost;
    Money cost; /* of all that has entered service */
    ShareHours in_period, to_date;
    /* Of what served in the period and has a cost, whole. A share is NAN where a
     * weight is unknown. */
    Money serving_cost;
    double old_share, new_share;
    double final_share;    /* on the period's last day */
    double expiring_share; /* of that, what is gone a year on */
    NodeUse cpu_nodes, gpu_nodes;
} Worth;

typedef struct {
    const Lab *lab;
    bool contributor; /* at any time */
    bool current;     /* a lab in this period, so it has the base share */
    double fraction;  /* of the cluster, base share included */
    /* With VALUE_SLURM: of the cluster in Slurm's tree, and of all usage. */
    double slurm_share, usage_fraction;
    Worth worth;
} LabWorth;

typedef struct {
    const Purchase *purchase;
    const LabWorth *owner;
    Worth worth;
} PurchaseWorth;

typedef struct {
    Period period;
    const Ledger *ledger;
    unsigned parts; /* that were asked for */
    double base_share;
    ShareSource source; /* of the shares that statements go by */
    bool has_tree;      /* with VALUE_SLURM: the site has Slurm's */
    LabWorth *labs;     /* every lab, by account */
    size_t lab_count;
    PurchaseWorth *purchases; /* as in the ledger */
    Day since;                /* "to date" is the period and each complete month from here on */
    int months_left_out;      /* since then, as incomplete or not priced */
    int node_days;            /* those on which it is known where every job ran */
    char *old_policy, *new_policy;
} ContributionValue;

/* The slow parts are worked out only on request. All but nodes need every run to be priced. */
enum {
    VALUE_YIELDS = 1 << 0,  /* in the period */
    VALUE_TO_DATE = 1 << 1, /* with VALUE_YIELDS */
    VALUE_NODES = 1 << 2,
    VALUE_SLURM = 1 << 3,
};

void value_free(ContributionValue *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ContributionValue, value_free)

/* Money as a number of the currency's whole units. */
double value_whole_units(const ContributionValue *value, Money money);

/* A share for each 1,000 of what the hardware in service cost. */
double value_per_thousand(const ContributionValue *value, const Worth *worth, double share);
