/* sendmail.c - hands a message to the site's sendmail, with no shell. */
#include "mail/sendmail.h"

#include "fairbill/base/program.h"

enum { PATIENCE_SECONDS = 300 };

bool sendmail_deliver(const char *program, const char *from, const char *to, Text message,
                      GError **error)
{
    const char *plain[] = {program, "-i", "--", to, NULL};
    const char *with_sender[] = {program, "-i", "-f", from, "--", to, NULL};
    Program sendmail = {
        .argv = from ? with_sender : plain, .input = message, .timeout_seconds = PATIENCE_SECONDS};
    return program_run(&sendmail, error);
}
