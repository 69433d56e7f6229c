/* billing.h - a period's bill, month by month: kept lines where closed, live ones where open. */
#pragma once

#include "finance/bills/lines.h"
#include "finance/closing/months.h"

/* As months_bill, but with its lines of usage even where there is no currency. */
Bill *months_bill_with_hours(Months *months, Period period, GError **error);
