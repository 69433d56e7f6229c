/* collecting.h - runs and settings from the live cluster, for every command that collects. */
#pragma once

#include "cli/command.h"

/* For a period, or with NULL from where the store ends. `quiet` leaves out all but warnings. The
 * site may change and be loaded again, so no Site, Books or Policy from before outlasts this. */
bool cli_collect(Invocation *call, const Period *period, bool quiet, GError **error);

/* Fails with ERROR_INCOMPLETE where sreport shows jobs that the store lacks. Where sreport does not
 * answer, nothing is checked. */
bool cli_check_against_slurm(Invocation *call, Period period, bool quiet, GError **error);
