/* closing.h - whether a month is closed, and what that means for those who ask about it. */
#pragma once

#include "fairbill/finance/finance.h"
#include "fairbill/store/closings.h"

/* Sets `closing`, which the caller frees, to NULL unless the period is one closed month. */
bool books_closing(Books *books, Period period, Closing **closing, GError **error);

/* The same, where anything else is an error. */
Closing *books_require_closing(Books *books, Period month, GError **error);

/* True where the policy that the user asked for, which may be NULL, is not the one that is charged:
 * the closing's or, where that is NULL, the site's. */
bool closing_is_what_if(const Site *site, const Closing *closing, const char *policy);

/* One line for a table of live figures: when the month was closed, under which policy, whether
 * `policy` (asked for, or NULL) makes this a what-if, and the billing hours that arrived later.
 * It is "" unless the period is one closed month. */
char *books_closed_notice(Books *books, Period period, const char *policy, GError **error);

typedef struct {
    Period month;
    const char *policy; /* to close under; NULL for the site's */
    const char *reason; /* for reopening */
    const char *user;
    int64_t now;
    const char *accept; /* runs past their time limit: job ids between commas, "all", or NULL */
} CloseRequest;

/* Fails with ERROR_INCOMPLETE unless the month is whole, over and fit to bill. */
bool books_check_closable(Books *books, const CloseRequest *request, GError **error);

/* Keeps the month's lines, site files and inputs, inside the caller's transaction. Fails with
 * ERROR_INCOMPLETE for a charge with no fund, a deduction that cannot be worked out, or a run far
 * past its time limit. */
bool books_record_closing(Books *books, const CloseRequest *request, int64_t *id, GError **error);

bool books_reopen(Books *books, const CloseRequest *request, GError **error);

/* What a closed month billed from rows that are no longer in entries.csv, as lines of that file,
 * each after a newline; "" for none. Once the month is reopened, those would be given back. */
char *books_dropped_entries(Books *books, Period month, GError **error);

/* Lists what was skipped when later months were billed: months that are still open after the first
 * closed one, and entries dated before that one. It is "" where there are none. */
char *books_passed_over(Books *books, Period month, GError **error);
