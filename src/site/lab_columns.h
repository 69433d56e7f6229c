/* lab_columns.h - the columns of labs.csv. */
#pragma once

#include "fairbill/base/sheet.h"

enum { ACCOUNT, NAME, PI, EMAIL, DEPARTMENT, FUND, FORMERLY, CLASS, LAB_COLUMN_COUNT };

extern const SheetColumn lab_columns[LAB_COLUMN_COUNT];
