/* jobs.h - one job's runs, and what they cost with nothing prepaid. */
#pragma once

#include "finance/bills/lines.h"
#include "finance/closing/months.h"

/* Of StoredRun, with their text. A plain number stands for all of a job's tasks and components. */
GArray *job_runs(Books *books, JobId job, GError **error);

enum { REFUND_REACH_DAYS = 366 };

/* Those of one lab within that many days of a date, since job ids come round again. There may be
 * none; `other`, unless it is NULL, is set to any other lab that has some. */
GArray *lab_job_runs(Books *books, const Lab *lab, JobId job, Day date, const Lab **other,
                     GError **error);

/* The whole months that they may be billed in, allowing for a change of zone. */
Period months_of_runs(const Site *site, const GArray *runs);

/* Adds their usage, each month's as that month charges with nothing prepaid. */
bool bill_add_runs(Bill *bill, Months *months, const GArray *runs, GError **error);
