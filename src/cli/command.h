/* command.h - what a command is, and what it is handed. */
#pragma once

#include "fairbill/books/books.h"
#include "fairbill/books/group_by.h"
#include "fairbill/render/table_text.h"

typedef struct Invocation Invocation;

typedef struct {
    const char *name;  /* without its dashes */
    const char *value; /* "FILE"; NULL for a flag */
    const char *help;
} Option;

/* Options that several commands share. All take --site. */
enum {
    TAKES_PERIOD = 1 << 0,   /* --period */
    TAKES_POLICY = 1 << 1,   /* --policy */
    TAKES_TABLE = 1 << 2,    /* --format and --unit */
    TAKES_TRUNCATE = 1 << 3, /* --truncate */
    WORKS_WITHOUT_SITE = 1 << 4,
    WRITES_SITE = 1 << 5,    /* it may leave new files there */
    MENDS_STORE = 1 << 6,    /* it is how a store that other commands refuse is put right */
    TAKES_KEYS = 1 << 7,     /* --by, with USAGE_KEYS */
    TAKES_FILTER = 1 << 8,   /* --lab, --user and --partition */
    RUNS_FROM_CRON = 1 << 9, /* it says nothing that the reports say too */
};

enum { ANY_NUMBER = G_MAXINT };

typedef struct {
    const char *name;
    const char *summary;   /* one line */
    const char *arguments; /* "FILE...", or NULL */
    int least_arguments, most_arguments;
    unsigned traits;
    const char *extra_format; /* one more value of --format that the command handles itself */
    const Option *options;    /* ended by {0}; may be NULL */
    const char *details;      /* a paragraph for --help; may be NULL */
    const char *example;      /* whole command lines */
    bool (*run)(Invocation *call, GError **error);
} Command;

/* NULL-ended. */
const char *const *cli_arguments(const Invocation *call);
/* NULL where it was not given. */
const char *cli_value(const Invocation *call, const char *option);
bool cli_flag(const Invocation *call, const char *option);
/* The index of an option's value among NULL-ended `choices`; the first where it is not given. */
bool cli_choice(const Invocation *call, const char *option, const char *const *choices,
                unsigned *choice, GError **error);

/* Makes an error in reading an option's value one of usage. Always false. */
bool cli_blame_option(const char *option, GError **error);
/* The time zone that an option names, which the caller frees; NULL where it is not given. */
bool cli_zone(const Invocation *call, const char *option, Zone **zone, GError **error);

/* The clock: SOURCE_DATE_EPOCH where that is set. */
int64_t cli_now(void);

const char *cli_site_folder(const Invocation *call);

/* Opened on first use. The invocation owns them. */
const Site *cli_site(Invocation *call, GError **error);
Books *cli_books(Invocation *call, GError **error);
/* By name, or NULL for --policy, else the site's own. Heeds --truncate. */
Policy *cli_policy(Invocation *call, const char *name, GError **error);
/* Closes all of those, so that a site whose files have changed is read again. */
void cli_forget_site(Invocation *call);

bool cli_period(Invocation *call, Period *period, GError **error);

Filter cli_filter(const Invocation *call);

/* The books, --period and --policy together, as most commands need them. */
typedef struct {
    Books *books;
    Period period;
    Policy *policy;
} Question;
bool cli_question(Invocation *call, Question *question, GError **error);
/* The same, also as a query with the keys of --by and the filters. */
bool cli_totals_question(Invocation *call, Question *question, TotalsQuery *query, GError **error);

/* To standard output, in --format and --unit. */
void cli_print_table(const Invocation *call, const Table *table);
Format cli_format(const Invocation *call);
Unit cli_unit(const Invocation *call);
/* A line of words around a table, left out of CSV and JSON. */
void cli_say(const Invocation *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "October 2026, under current", above a table. */
void cli_say_question(const Invocation *call, const Question *question);
/* A line on standard error. */
void cli_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Whether a person is watching standard error. */
bool cli_on_terminal(void);
/* Replaces the last such text there; "" clears it. */
void cli_show_progress(const char *text);

/* Warns of hosts under [nodes] that seem mistyped. */
bool cli_warn_of_hosts(Books *books, Period period, GError **error);
/* The same, and of days that no dump covers, missing requeues and runaways. */
bool cli_warn_of_gaps(Books *books, Period period, GError **error);
/* The same, where the caller has the coverage. */
bool cli_warn_of_coverage(Books *books, const Coverage *coverage, GError **error);
/* After a month is closed, warns of what is older and still unbilled. */
bool cli_warn_of_unbilled(Books *books, Period month, GError **error);
/* Says so where the period is a closed month, whose statements may differ from an answer under
 * `policy`, which is as the user gave it, or NULL. */
bool cli_warn_if_closed(Books *books, Period period, const char *policy, GError **error);
/* Both of those. */
bool cli_qualify_answer(const Invocation *call, const Question *question, GError **error);
