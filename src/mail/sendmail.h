/* sendmail.h - hands a message to the site's sendmail, with no shell. */
#pragma once

#include "fairbill/base/error.h"
#include "fairbill/base/text.h"

/* The message is a whole file before sendmail starts, so a crash cannot send half of one. `from`
 * may be NULL. */
bool sendmail_deliver(const char *program, const char *from, const char *to, Text message,
                      GError **error);
