/* letter.h - one message before it is addressed: its template, its fields and its files.
 *
 * A new kind needs a LetterKind, a row in letter.c and reports/mail-NAME.txt. */
#pragma once

#include "fairbill/site/site.h"

typedef enum {
    LETTER_LAB,
    LETTER_FINANCE,
    LETTER_ADMINS,
    LETTER_BUDGET,
    LETTER_KIND_COUNT
} LetterKind;

/* The wording of each kind: the site's mail/NAME.txt, else the built-in one. */
typedef struct {
    char *text[LETTER_KIND_COUNT];
} Templates;

Templates *templates_load(const Site *site, GError **error);
void templates_free(Templates *templates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Templates, templates_free)

/* Copies the built-in wording into the site for each kind that has none. */
bool templates_install(const Site *site, GError **error);

/* Each address gets it once for the same kind, topic, period and lab. It frees what is not const.
 */
typedef struct {
    LetterKind kind;
    char *topic; /* tells apart letters that agree in the rest; may be NULL */
    Period period;
    const char *lab;              /* an account, or "" */
    const char *const *addresses; /* NULL-ended; may be empty */
    GPtrArray *chosen;            /* holds that list where it is only some of a lab's; else NULL */
    GHashTable *fields;
    char *chart;      /* the path of the picture for {chart}, or NULL */
    GPtrArray *files; /* paths to attach */
    bool idle;        /* for an idle lab that the site does not mail: sent only as a correction */

    /* Where a period is closed, those whose last letter `stated` something else get a correction.
     */
    int64_t closing; /* its id, or 0 */
    char *stated;    /* may be NULL */
} Letter;

/* With {centre} and {period} set. For a lab, which may be NULL, it also has the lab's addresses,
 * {lab}, {account} and {pi}. */
Letter *letter_new(const Site *site, LetterKind kind, Period period, const Lab *lab);
void letter_free(Letter *letter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Letter, letter_free)

void letter_set(Letter *letter, const char *field, const char *value);
const char *letter_kind_name(LetterKind kind);
