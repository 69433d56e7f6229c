/* sending.h - what the commands that send mail share. */
#pragma once

#include "cli/command.h"
#include "fairbill/base/lock.h"
#include "fairbill/mail/report_mail.h"

/* clang-format off */
#define MAILING_OPTIONS \
    {"sendmail", "PROGRAM", "takes each message, in place of the site's sendmail"}, \
    {"dry-run", NULL, "send nothing: write the messages as .eml files, and list who gets what"}
#define SENDING_OPTIONS \
    MAILING_OPTIONS, \
    {"again", NULL, "mail those who have had this period too, marked as a correction"}
/* clang-format on */

/* Keeps two commands from mailing the same site at once. */
Lock *cli_lock_site(Invocation *call, GError **error);

/* From --sendmail, --dry-run and --again. A dry run writes to mail/ in `out`. */
Mailing *cli_mailing(Invocation *call, const char *out, GError **error);
/* Prints who got what, unless `quiet`, and fails if sendmail refused any message. */
bool cli_finish_mailing(const Invocation *call, const Mailing *mailing, bool quiet, GError **error);

/* Fails with ERROR_INCOMPLETE unless the period is closed, or is fit to bill. */
bool cli_check_fit_to_bill(Invocation *call, const ReportRequest *request, GError **error);
/* The same for an open period with no run at all, which points to a failed collection. */
bool cli_check_not_empty(Invocation *call, Period period, GError **error);

/* Publishes the reports with their summaries, mails them, and finishes the mailing. */
bool cli_publish_and_send(Invocation *call, Mailing *mailing, ReportRequest request, bool quiet,
                          GError **error);
