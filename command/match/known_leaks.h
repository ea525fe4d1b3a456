/* Passes the leaks that an earlier report has too. docs/baselines.md has the rules. */
#ifndef LS_COMMAND_MATCH_KNOWN_LEAKS_H
#define LS_COMMAND_MATCH_KNOWN_LEAKS_H

#include "scanner/model/baseline.h"

/* Takes the leaks that `baseline` has too out of the report's totals. Each of its blocks excuses
 * at most one. After a failure the report is as it was. */
ls_error ls_subtract_known_leaks(struct ls_report *report, const struct ls_report *baseline,
                                 struct ls_arena *arena, struct ls_baseline_outcome *outcome);

#endif
