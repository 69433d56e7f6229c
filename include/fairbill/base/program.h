/* program.h - running another program, with no shell and for a limited time. */
#pragma once

#include "fairbill/base/error.h"
#include "fairbill/base/text.h"

#include <gio/gio.h>

typedef struct {
    const char *const *argv; /* the first is its path */
    char **environment;      /* NULL for our own */
    Text input;              /* its standard input: a whole file before it starts */
    GOutputStream *out;      /* for its standard output; NULL to discard that */
    int timeout_seconds;
    const char *timeout_advice; /* may be NULL */
    bool must_be_silent;        /* anything on standard error is then a failure */
} Program;

/* The error names the program, says how it ended, and quotes its standard error. */
bool program_run(const Program *program, GError **error);

/* A temporary file with no name, open for reading and writing; -1 on failure. */
int spool_open(GError **error);
