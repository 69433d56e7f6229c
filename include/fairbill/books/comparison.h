/* comparison.h - all that a change of policy moves: labs, hardware, partitions and flat rates.
 *
 * Its labs come from each side's standings, which also have the idle ones. Taking them from
 * books_compare would cost another pass over the usage. */
#pragma once

#include "fairbill/books/compared_totals.h"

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
} PlaceShift;

typedef struct {
    const Model *model;
    double weight[SIDES]; /* on the period's last day; NAN where the policy gives it none */
} WeightShift;

typedef struct {
    const Site *site;
    char *names[SIDES];
    bool has_shares;  /* on both sides */
    bool shares_move; /* and some lab's differs between them */
    Amount all[SIDES];
    GArray *labs;    /* of LabShift, by account */
    GArray *places;  /* of PlaceShift, by partition and hardware */
    GArray *weights; /* of WeightShift: the baseline, and each model that the site has or used */
} Comparison;

Comparison *books_comparison(Books *books, Period period, const Side sides[SIDES], GError **error);
/* Between two policies by name, such as the site's compare_old and compare_new. */
Comparison *comparison_read(Books *books, Period period, const char *old_policy,
                            const char *new_policy, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* NULL where it is a lab on neither side. */
const LabShift *comparison_lab(const Comparison *comparison, const char *account);
