/* deliveries.h - the record of mail that has been sent. */
#pragma once

#include "fairbill/store/store.h"

typedef struct {
    Period period;
    const char *audience; /* "lab", "finance" or "admins" */
    const char *lab;      /* "" unless the audience is a lab */
    const char *address;  /* in any letter case */
} Delivery;

typedef struct {
    int64_t sent;  /* in epoch seconds, or 0 where it is still to be sent */
    int64_t times; /* that it has been sent, counting those superseded */
} DeliveryRecord;

bool store_find_delivery(Store *store, const Delivery *delivery, DeliveryRecord *record,
                         GError **error);

/* Each of these is a transaction of its own. */
bool store_record_delivery(Store *store, const Delivery *delivery, int64_t now, GError **error);
/* Keeps the period's records, but marks them as replaced so that everything is sent again. */
bool store_supersede_deliveries(Store *store, Period period, GError **error);
