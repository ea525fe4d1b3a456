/* What views and formats may take for granted in a report that came from a file. */
#ifndef LS_COMMAND_LOAD_VALIDATE_H
#define LS_COMMAND_LOAD_VALIDATE_H

#include "scanner/model/model.h"

/* Every index is in range, and present where the model needs one. A holder's parent comes before
 * it. Build ids are hex. Depths and sums are within command/load/limits.h, and only a difference
 * has negative amounts. The error is the first fault and its place. */
ls_error ls_validate_report(const struct ls_report *report, struct ls_arena *arena);

#endif
