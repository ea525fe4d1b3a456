/* Known leaks, from an earlier snapshot. */
#ifndef LS_RUNTIME_ASK_BASELINE_H
#define LS_RUNTIME_ASK_BASELINE_H

#include "runtime/ask/naming.h"
#include "scanner/model/baseline.h"

/* Takes the leaks that the snapshot at `path` already has out of a named report's totals.
 * The command does the matching. After a failure the report is as it was.
 */
ls_error ls_baseline_apply(struct ls_report *report, const char *path,
                           const struct ls_command *command, struct ls_arena *arena,
                           struct ls_baseline_outcome *outcome);

#endif
