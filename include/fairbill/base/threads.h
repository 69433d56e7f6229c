/* threads.h - numbered tasks, shared among threads. */
#pragma once

#include "fairbill/base/error.h"

typedef bool (*Task)(size_t index, void *context, GError **error);

/* Does tasks 0 to count - 1 on this thread and up to `helpers` more. After a failure no task is
 * begun, and the error is that of the first task to fail by number, as it would be without them. */
bool threads_run(size_t count, size_t helpers, Task task, void *context, GError **error);
