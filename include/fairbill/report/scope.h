/* scope.h - what every report says of itself: whose it is, for when, and how far it holds. */
#pragma once

#include "fairbill/base/words.h"
#include "fairbill/books/coverage.h"
#include "fairbill/document/document.h"

typedef struct {
    const Site *site;
    const Coverage *coverage; /* with the period */
    const char *policy;       /* its name, for the footer; NULL where a report has two */
    bool what_if;             /* under another policy than the period is billed under */
    bool tells_of_closing;    /* the report has its own words for closed months */
} ReportScope;

/* What a billing hour is at this site. */
Words report_unit_sentence(const ReportScope *scope);

/* Whom labs should ask; NULL where the site names nobody. */
const char *report_contact(const Site *site);

/* A name from a dump or a site's file, ended with "…" where it is too long, where it breaks off
 * inside a character, or where it `was_cut` already. */
Words report_short_name(const char *name, long most_characters, bool was_cut);

/* An empty document with its masthead, badge and footer. `subtitle` may be NULL. */
Document *report_document_new(const ReportScope *scope, const char *kind, const char *title,
                              const char *subtitle);

/* Adds what a reader must know before trusting the figures, if anything. */
void report_add_cautions(const ReportScope *scope, Document *document);
