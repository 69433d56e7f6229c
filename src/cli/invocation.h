/* invocation.h - one run of a command, from its words to what it has opened. */
#pragma once

#include "cli/command.h"

struct Invocation {
    const Command *command;
    GHashTable *values;   /* option -> its value, "" for a flag */
    GPtrArray *arguments; /* NULL-ended */
    Format format;
    Unit unit;
    Site *site;
    Books *books;
    GPtrArray *policies;
    Totals *fallbacks; /* what the site's fallback priced, where the command has summed that */
};

/* NULL-ended, in the order of --help. */
extern const Command *const commands[];

/* Of Option: the command's own, then those that it shares. */
GArray *command_options(const Command *command);

/* `command` stays NULL where the words name none. */
Invocation *invocation_parse(char **words, GError **error);
void invocation_free(Invocation *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

/* For one command, or for all where it is NULL. */
void print_help(const Command *command);
