/* usage_table.h - totals as a table, under one policy or two. */
#pragma once

#include "fairbill/books/compared_totals.h"
#include "fairbill/document/table.h"

Table *usage_table(Totals *totals);
Table *compared_table(const Compared *compared); /* which must outlive it */
