/* keys.h - what usage can be grouped by and filtered on. A new key is a name here and a row in
 * books/totals/keys.c; parsing, help and table headings follow from that. */
#pragma once

#include "fairbill/base/error.h"

typedef enum {
    KEY_LAB,
    KEY_USER,
    KEY_PARTITION,
    KEY_CLUSTER,
    KEY_QOS,
    KEY_HARDWARE,
    KEY_DEPARTMENT,
    KEY_DAY,
    KEY_MONTH,
    KEY_STATE,
    KEY_JOB,
    /* Usage alone does not tell these: the caller gives the label, in PricedUse.label. */
    KEY_FUND,
    KEY_RATE, /* what priced it: a rate card, or the cause of a fallback */
    KEY_COUNT
} GroupKey;

/* Sets of keys, with a bit for each. */
enum { USAGE_KEYS = (1 << KEY_FUND) - 1 };

const char *key_name(GroupKey key);  /* "lab" */
const char *key_title(GroupKey key); /* "Lab" */
/* "lab, user, partition". Interned. */
const char *key_names(unsigned set);

typedef struct {
    GroupKey keys[KEY_COUNT];
    size_t count;
} Grouping;

#define BY_LAB ((Grouping){{KEY_LAB}, 1})

/* Reads "lab,user", in which only the `allowed` keys may stand. NULL means "lab". */
bool grouping_parse(const char *text, unsigned allowed, Grouping *grouping, GError **error);
/* Puts a key last, unless the grouping has it already. */
void grouping_add(Grouping *grouping, GroupKey key);
/* Whether it has a key that only single runs can tell, which the rollup cannot. */
bool grouping_needs_runs(const Grouping *grouping);
/* Where a key is in the grouping, or -1. */
int grouping_find(const Grouping *grouping, GroupKey key);

/* For each key, the labels to keep, between commas and in any letter case; NULL keeps all. */
typedef struct {
    const char *only[KEY_COUNT];
} Filter;
