/* closings.h - closed months, as the store keeps them. */
#pragma once

#include "fairbill/store/bill_line.h"
#include "fairbill/store/store.h"

typedef struct {
    int64_t id;
    Period month;
    bool early_rules; /* closed before 0.3.0, so without the next four */
    int64_t from, to; /* the epoch seconds at which it begins and ends */
    char *debit_account, *credit_account;
    char *accepted;    /* runs far past their time limit, between commas */
    char *policy;      /* as it was asked for; a file by its whole path */
    char *policy_name; /* for readers */
    char *folder;      /* where the site stood */
    char *currency;    /* NULL where nothing had a price */
    int decimals;
    int64_t closed; /* epoch seconds */
    char *closed_by;
    char *version; /* of fairbill */
    /* The id of the last dump whose changes to this month have been billed. */
    int64_t settled_source;
    bool in_force; /* false once it is reopened; the next three say when, who and why */
    int64_t reopened;
    char *reopened_by, *reason;
} Closing;

void closing_free(Closing *closing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Closing, closing_free)

/* Of Closing, reopened ones too, by month and then oldest first. The array frees them. */
GPtrArray *store_closings(Store *store, GError **error);

/* What a visit is given lasts until it returns. */
typedef void (*ClosedLineVisit)(const BillLine *line, void *context);
bool store_each_closed_line(Store *store, const Closing *closing, ClosedLineVisit visit,
                            void *context, GError **error);

/* The same for only the lines that bill rows of entries.csv. */
bool store_each_closed_entry(Store *store, const Closing *closing, ClosedLineVisit visit,
                             void *context, GError **error);

/* Whether any line was ever closed with a prepaid part. */
bool store_has_prepaid(Store *store, bool *found, GError **error);

/* What a closing billed of a month's use, by lab and day, as finance packed it. `packed` is left
 * alone where it billed none. */
bool store_closed_use(Store *store, int64_t closing, Period month, GBytes **packed, GError **error);

/* The dumps that a month's figures came from. */
typedef void (*ClosedInputVisit)(const char *name, const char *digest, void *context);
bool store_each_closed_input(Store *store, int64_t closing, ClosedInputVisit visit, void *context,
                             GError **error);

typedef enum {
    KEPT_SITE,   /* by its whole path */
    KEPT_REPORT, /* by its path in the report folder */
} KeptRole;

/* In the order in which they were kept. */
typedef bool (*KeptFileVisit)(const char *path, Text content, void *context, GError **error);
bool store_each_kept_file(Store *store, int64_t closing, KeptRole role, KeptFileVisit visit,
                          void *context, GError **error);

/* These change the store, and go inside a transaction. */

/* Sets the closing's id. */
bool store_add_closing(Store *store, Closing *closing, GError **error);
bool store_add_closed_lines(Store *store, int64_t closing, const BillLine *lines, size_t count,
                            GError **error);
bool store_add_closed_use(Store *store, int64_t closing, Period month, GBytes *packed,
                          GError **error);
bool store_add_closed_input(Store *store, int64_t closing, const char *name, const char *digest,
                            int64_t ingested, GError **error);
bool store_keep_file(Store *store, int64_t closing, KeptRole role, const char *path, Text content,
                     GError **error);
bool store_settle_closing(Store *store, int64_t closing, int64_t source, GError **error);
/* Nothing is deleted. The months whose adjustments it carried are no longer settled. */
bool store_reopen_closing(Store *store, int64_t closing, int64_t now, const char *user,
                          const char *reason, GError **error);
