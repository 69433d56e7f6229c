/* bill_tables.h - a bill as tables. */
#pragma once

#include "fairbill/document/table.h"
#include "fairbill/finance/charges.h"
#include "fairbill/finance/journal.h"
#include "fairbill/finance/rate_sheet.h"
#include "fairbill/site/site.h"

/* People see the deductions as one figure, and bill_steps_table lists them. Programs get each. */
typedef enum { FOR_PEOPLE, FOR_PROGRAMS } Audience;

const char *deduction_name(Deduction step);  /* "node_failure" */
const char *deduction_title(Deduction step); /* "Runs that a node failure ended" */

/* Only for a bill with a currency, as are the tables down to the rate sheet. The charges outlive
 * it. */
Table *charges_table(const Charges *charges, Audience audience);

/* From list price to net, with a row for each deduction that is not 0. NULL where all are. */
Table *bill_steps_table(const Bill *bill, const Due *due);

/* The lines of the kinds whose bits are set, each with its days, price and reason. */
Table *bill_lines_table(const Bill *bill, unsigned kinds, Unit unit, Audience audience);

/* Each subsidy, with its sum and who pays it. */
Table *bill_subsidies_table(const Bill *bill);

Table *journal_table(const Journal *journal);

/* In version 1.2 of FOCUS, the FinOps Foundation's format. */
Table *bill_focus_table(const Bill *bill, const Site *site);

Table *rate_sheet_table(const RateSheet *sheet, Audience audience);
/* A sentence on how a job's rate is made of those. */
const char *rate_sheet_note(const RateSheet *sheet);

/* The bill's adjustments. The table may have no rows. */
Table *bill_adjustments_table(const Bill *bill, Audience audience);

/* Columns and cells for the deductions other than subsidy, which programs find after the rest.
 * `due` is NULL for blank cells. */
void add_deduction_columns(Table *table, int decimals);
void add_deductions(Table *table, const Due *due);
