/* requeues.h - signs that a dump was taken without --duplicates. */
#pragma once

#include "fairbill/store/rows/row.h"

typedef struct RequeueWatch RequeueWatch;
RequeueWatch *requeue_watch_new(void);
void requeue_watch_free(RequeueWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RequeueWatch, requeue_watch_free)

/* The dump's rows, mostly in order of submission. */
void requeue_watch_see(RequeueWatch *watch, const RunRow *row);
bool requeue_watch_finds_lack(const RequeueWatch *watch);
