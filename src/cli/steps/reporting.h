/* reporting.h - what `report` and `run` share: from options to a folder of reports. */
#pragma once

#include "cli/command.h"
#include "fairbill/publish/publish.h"

/* Rows for a command's options. It also needs TAKES_PERIOD and TAKES_POLICY. */
/* clang-format off */
#define ONLY_OPTION \
    {"only", "PARTS", "any of labs, overview, comparison and finance, joined by commas; by default all that apply"}
#define REPORTING_OPTIONS \
    {"out", "DIR", "where the reports go; by default reports/PERIOD in the site, or what-if/PERIOD-POLICY"}, \
    {"html", NULL, "write each statement and the overview as a web page too"}, \
    ONLY_OPTION
/* clang-format on */

/* From --period, unless `period` is given, and --policy, --out, --only, --lab and --html. The site
 * or the invocation owns its text. */
bool cli_report_request(Invocation *call, const Period *period, ReportRequest *request,
                        GError **error);
