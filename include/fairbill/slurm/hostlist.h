/* hostlist.h - Slurm's "c[01-04],gpu7" as names. */
#pragma once

#include "fairbill/base/error.h"
#include "fairbill/base/text.h"

enum { HOSTLIST_MOST_HOSTS = 1 << 20 };

/* Calls `visit` with each name in order. The caller adds the place. */
bool hostlist_each(Text list, void (*visit)(const char *host, void *context), void *context,
                   GError **error);
bool hostlist_count(Text list, int64_t *count, GError **error);

/* The hosts of a valid list, sorted, each once, and folded into ranges: one spelling for a set. */
char *hostlist_fold(const char *list);
