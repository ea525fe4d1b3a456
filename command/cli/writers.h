/* The views and formats that can be asked for. Each table ends with a row without a name, and its
 * first row is the default. */
#ifndef LS_COMMAND_CLI_WRITERS_H
#define LS_COMMAND_CLI_WRITERS_H

#include "command/analysis/request.h"

extern const struct ls_view ls_views[];
extern const struct ls_format ls_formats[];

#endif
