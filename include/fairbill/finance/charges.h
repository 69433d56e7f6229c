/* charges.h - a bill grouped by any keys, and the charges of one job. */
#pragma once

#include "fairbill/books/totals.h"
#include "fairbill/finance/bill.h"

enum {
    CHARGE_KEYS = USAGE_KEYS | 1 << KEY_FUND,
    /* A bill's lines tell these, so no usage need be read again. */
    LINE_KEYS = 1 << KEY_LAB | 1 << KEY_DEPARTMENT | 1 << KEY_FUND | 1 << KEY_MONTH,
};

typedef struct {
    const char *labels[KEY_COUNT]; /* in the grouping's order */
    Due due;
    Money adjustments;            /* of the net */
    const BillLine *const *lines; /* that it sums, by account; none for a row of usage */
    size_t line_count;
} ChargeRow;

typedef struct {
    Grouping grouping;
    const Bill *bill;
    size_t count;
    ChargeRow total;
    /* The rest is private. */
    Totals *usage;
    GArray *rows;
    GPtrArray *lines;
    Bill *own_bill, *own_lines;
} Charges;

/* By LINE_KEYS only. The bill outlives them. */
Charges *bill_charges(const Bill *bill, const Grouping *grouping, bool in_hours);
void charges_free(Charges *charges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Charges, charges_free)

/* Rows of usage come first. Then come those for what no run stands behind, whose other labels are
 * in brackets: "(adjustments)", "(entries)", "(refund of 41)" or "(billed later)". Row `count` is
 * the total. A job's label lasts until the next call. */
ChargeRow charges_row(const Charges *charges, size_t row);

typedef struct {
    JobId job;
    int64_t submit;
    Day month; /* its first day */
    Due due;
} RunCharge;

typedef struct {
    Bill *bill;
    GArray *runs; /* of RunCharge, which add up to the bill */
} JobCharges;

void job_charges_free(JobCharges *charges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobCharges, job_charges_free)
