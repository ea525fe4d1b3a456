/* Pairs the leaks of a report with those of an earlier one. docs/baselines.md has the rules. */
#ifndef LS_MATCH_KNOWN_LEAKS_H
#define LS_MATCH_KNOWN_LEAKS_H

#include "scanner/model/baseline.h"

/* Takes the leaks that `baseline` has too out of the report's totals. Each of its blocks excuses
 * at most one. Gives false when memory runs out; the report is then as it was. */
bool ls_subtract_known_leaks(struct ls_report *report, const struct ls_report *baseline,
                             struct ls_arena *arena, struct ls_baseline_outcome *outcome);

#endif
