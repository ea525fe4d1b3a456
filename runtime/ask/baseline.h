/* Known leaks, from an earlier snapshot. */
#ifndef LS_RUNTIME_ASK_BASELINE_H
#define LS_RUNTIME_ASK_BASELINE_H

#include "runtime/ask/naming.h"

struct ls_baseline_outcome {
    struct ls_amount known; /* Leaks that the baseline excused. */
    struct ls_amount fixed; /* Leaks of the baseline that are gone. */
    LS_VECTOR(const char *) fixed_places;
    bool of_many_processes; /* Then what is gone from this one may be another's. */
};

/* Takes the leaks that the snapshot at `path` already has out of a named report's totals.
 * The command reads the snapshot. Returns NULL, or why that failed; the report is then as it was.
 */
const char *ls_baseline_apply(struct ls_report *report, const char *path,
                              const struct ls_command *command, struct ls_arena *arena,
                              struct ls_baseline_outcome *outcome);

#endif
