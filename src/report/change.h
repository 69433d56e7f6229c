/* change.h - the change in billing since the period before, in words. */
#pragma once

#include "fairbill/base/words.h"
#include "fairbill/books/figures.h"
#include "fairbill/finance/bill.h"
#include "report/draft.h"

/* Billing, GPU and core hours as key figures, each with its change. */
void change_add_figures(const Figures *figures, const BillingChange *change, const Usage *usage,
                        Document *document);

/* Adds up as printed. Writes nothing where there is no comparison, or no earlier billing. */
void change_explain(const Figures *figures, const BillingChange *change, Amount billing,
                    Draft *draft);

/* What adjustments add to `bill`, as in "this bill", beyond the period's usage; if anything. */
void change_explain_late(const Figures *figures, LabBill due, const char *bill, GString *text);

/* Why there is no comparison, if there is none. */
void change_say_why_none(const Figures *figures, GString *text);
