/* money.h - the columns that tables of money share. */
#pragma once

#include "fairbill/report/bill_tables.h"

void add_text_column(Table *table, const char *name, const char *title, bool muted);
/* For a page, with the decimals that suit `whole`. */
void add_hours_column(Table *table, const char *title, Amount whole);
void add_billing_column(Table *table);
/* The currency, which may be NULL, ends the title. */
void add_currency_column(Table *table, Column column, const char *currency, int decimals);
/* The same for a bill, and summed. */
void add_money_column(Table *table, const Bill *bill, const char *name, const char *title);

/* List, then all deductions for people or the subsidy for programs, then net. None where the bill
 * has no currency. */
void add_due_columns(Table *table, const Bill *bill, Audience audience);
void add_due(Table *table, const Bill *bill, Audience audience, const Due *due);

/* With as many decimals as the finest price of the lines needs. */
void add_price_column(Table *table, const Bill *bill, const BillLine *lines, size_t count);
void add_price(Table *table, int64_t price);
