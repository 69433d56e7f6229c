/* value_tables.h - the contributors' figures as tables, by lab or by purchase. */
#pragma once

#include "fairbill/document/table.h"
#include "fairbill/finance/purchase_value.h"

typedef enum {
    VIEW_SHARES,   /* what was bought, and the share that it earns */
    VIEW_USE,      /* entitlement against use */
    VIEW_COST,     /* cost for each billing hour delivered */
    VIEW_WEIGHTS,  /* share for the money, under old and new weights */
    VIEW_NODES,    /* bought nodes: used by their owner, by others, or idle */
    VIEW_EXPIRING, /* within a year */
    VIEW_COUNT
} ValueView;

typedef enum { ROWS_LAB, ROWS_PURCHASE } ValueRows;

/* The parts of a Value that a view needs. */
unsigned value_view_parts(ValueView view);

/* `currency` may be NULL. */
Table *value_table(const ContributionValue *value, ValueView view, ValueRows rows,
                   const char *currency);

/* The purchases alone, with their shares left blank. */
Table *ledger_table(const Ledger *ledger, const char *currency);

/* What a reader needs to know of a view's figures, a sentence a line. */
char *value_view_note(const ContributionValue *value, ValueView view);
