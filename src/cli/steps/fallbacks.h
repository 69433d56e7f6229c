/* fallbacks.h - tells of the usage that the site's fallback priced. */
#pragma once

#include "cli/command.h"

/* After a command that answered for a period: a warning for each cause, with its runs and hours. */
void cli_list_fallbacks(Invocation *call);
/* Where a command that has summed them already puts them, so that they are not read again. */
Totals **cli_known_fallbacks(Invocation *call);
