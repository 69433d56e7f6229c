/* deliveries.h - the record of mail that has been sent. */
#pragma once

#include "fairbill/store/store.h"

/* Identifies one message. Each is sent only once, unless it is superseded. */
typedef struct {
    Period period;
    /* "lab", "finance", "admins", or another kind of message with its topic. */
    const char *audience;
    const char *lab;     /* "" unless it is about one lab */
    const char *address; /* in any letter case */
} Delivery;

/* What is on record of the last time that a message was sent. */
typedef struct {
    int64_t times;   /* 0 where it never was */
    int64_t sent;    /* epoch seconds */
    bool superseded; /* it is to be sent again */
    int64_t closing; /* the id of a closing that it is known to agree with, or 0 */
    char *stated;    /* what it said that may later change, such as a charge */
} DeliveryRecord;

void delivery_record_clear(DeliveryRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeliveryRecord, delivery_record_clear)

bool store_find_delivery(Store *store, const Delivery *delivery, DeliveryRecord *record,
                         GError **error);
/* Whether mail already sent to this audience, for another period, had the same `stated` text. */
bool store_stated_before(Store *store, const Delivery *delivery, const char *stated, bool *found,
                         GError **error);
/* Visits the `stated` text of each message sent to the address for this audience, whatever its
 * period, lab and topic. */
typedef void (*StatedVisit)(const char *lab, const char *stated, void *context);
bool store_each_stated(Store *store, const Delivery *delivery, StatedVisit visit, void *context,
                       GError **error);
/* Of Period, in order: the months that have been closed since they were last mailed. */
GArray *store_months_closed_since_mailed(Store *store, GError **error);

/* Each of the rest is a transaction of its own. */

/* Writes the row before the message leaves, so that nothing is sent that cannot be recorded. */
bool store_begin_delivery(Store *store, const Delivery *delivery, int64_t closing,
                          const char *stated, GError **error);
bool store_finish_delivery(Store *store, const Delivery *delivery, int64_t now, GError **error);
/* Keeps its record, but marks it to be sent again. */
bool store_supersede_delivery(Store *store, const Delivery *delivery, GError **error);
/* Records that all the month's mail agrees with this closing. */
bool store_confirm_deliveries(Store *store, Period month, int64_t closing, GError **error);
