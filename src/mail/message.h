/* message.h - wording and files as one MIME message. */
#pragma once

#include "mail/template.h"

typedef struct {
    const char *from_name, *from, *reply_to; /* addresses may be NULL: sendmail then supplies one */
    const char *to;
    int64_t date;
    const Wording *wording;
    const char *chart;      /* the path of a PNG, or NULL */
    const GPtrArray *files; /* paths to attach */
    const char *file_tag;   /* goes into their names, such as "2026-10" */
    int64_t repeat;         /* how often it has been sent on purpose before */
} Message;

/* With "\n" ending each line, as sendmail takes it. The same Message has the same Message-ID,
 * whatever its date, so that a mailbox can drop what a crash had sent twice. */
GBytes *message_compose(const Message *message, GError **error);
