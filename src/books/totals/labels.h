/* labels.h - the label that each key gives some usage. */
#pragma once

#include "fairbill/books/group_by.h"

/* What a label is a function of. Those before OF_JOB have small ids, so that each label is worked
 * out only once. Those after OF_DAY, up to OF_JOB, need single runs. */
typedef enum { OF_LAB, OF_USER, OF_PRICING, OF_DAY, OF_STATE, OF_JOB, OF_CALLER } Subject;

Subject key_subject(GroupKey key);

static inline unsigned subject_id(Subject subject, const PricedUse *priced)
{
    switch (subject) {
    case OF_LAB:
        return priced->use->holding.lab;
    case OF_USER:
        return priced->use->holding.user;
    case OF_PRICING:
        return priced->charge->pricing->index;
    case OF_DAY:
        return (unsigned)priced->use->day;
    default:
        return priced->run ? priced->run->state : STATE_OTHER;
    }
}

/* Interned. Only for keys whose subject has an id. */
const char *key_label(GroupKey key, const Books *books, const PricedUse *priced);
