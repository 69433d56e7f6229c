/* comparison.h - the same usage under two policies, each with its own shares. */
#pragma once

#include "fairbill/books/totals.h"
#include "fairbill/shares/shift.h"
#include "fairbill/site/site.h"

typedef struct {
    const Lab *lab;
    Shift shift;
    Amount work[WORK_KINDS][SIDES];
    WorkKind kind; /* WORK_GPU where such jobs make over half its billing on either side */
} LabShift;

/* What ran on one kind of hardware in one partition. */
typedef struct {
    const char *partition, *hardware; /* interned */
    Amount billing[SIDES];
    bool flat;                  /* on either side */
    Amount ordinary[SIDES];     /* what it costs outside flat partitions */
    bool ordinary_lacks[SIDES]; /* some of that is not known */
} HardwareShift;

typedef struct {
    const Model *model;
    double weight[SIDES]; /* on the period's last day; NAN where the policy gives it none */
} WeightShift;

typedef struct {
    const Site *site;
    char *names[SIDES];
    bool illustrative[SIDES]; /* as in Side */
    bool has_shares;          /* on both sides */
    bool shares_move;         /* and some lab's differs between them */
    Amount all[SIDES];
    Amount shared[SIDES];  /* without accounts that are left out, which `labs` lacks too */
    Amount granted[SIDES]; /* with allocations, whose shares are then parts of this */
    const char *currency;  /* NULL where nothing is charged, or charges were not asked for */
    int decimals;
    Money net[SIDES];
    Totals *rows;          /* by the keys that were asked for; see comparison_row */
    bool rows_have_shares; /* on either side, and for those keys */
    GHashTable *holders;   /* private */
    GArray *labs;          /* of LabShift, by account; idle ones too */
    GArray *hardware;      /* of HardwareShift, by partition and hardware */
    GArray *weights; /* of WeightShift: the baseline, and each model that the site has or used */
} Comparison;

void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* A row's share is that of its whole lab, or else department, so the ratios and effects of a lab's
 * rows add up to the lab's. */
Shift comparison_row(const Comparison *comparison, const TotalsRow *row);

/* Money is known for rows of whole labs or departments. */
bool grouping_has_money(const Grouping *grouping);
bool comparison_rows_have_money(const Comparison *comparison);
void comparison_add_charge(Comparison *comparison, const char *account, int side, Money net);

/* NULL where it is a lab on neither side. */
const LabShift *comparison_lab(const Comparison *comparison, const char *account);
