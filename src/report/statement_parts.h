/* statement_parts.h - the charts and the later pages of a statement. */
#pragma once

#include "fairbill/report/statement.h"
#include "report/findings.h"

enum { FRONT_PAGE_PARTITIONS = 4 };

const char *ending_name(Ending ending);
/* "41", or "41_*" for an array and "41+*" for a job of several components. */
JobIdText job_label(const JobUse *job);

/* Each adds nothing where the lab has nothing to show. */
void statement_add_trends(const Statement *statement, Document *document);
void statement_add_details(const Statement *statement, Document *document);
void statement_add_rates(const Statement *statement, Document *document);
void statement_add_notes(const Statement *statement, const Findings *findings, Document *document);
