/* Whether two stacks with different fingerprints are the same calls, compiled differently. */
#ifndef LS_COMMAND_MATCH_RESEMBLANCE_H
#define LS_COMMAND_MATCH_RESEMBLANCE_H

#include "command/match/fingerprint.h"

struct ls_call_path {
    const struct ls_report *report;
    LS_VECTOR(struct ls_step) steps;
    bool cut;
};

struct ls_call_path ls_call_path_of(const struct ls_report *report, const struct ls_stack *stack,
                                    struct ls_arena *arena);

/* Its templates are compiled into the program or called in its shared object, as the compiler sees
 * fit, and call each other differently in each version and standard. */
void ls_call_path_drop_cxx_library(struct ls_call_path *path);

/* Allows for cut stacks, for functions hidden by inlining or tail calls, and for stripped modules
 * that were rebuilt. This is weak evidence by itself: see docs/baselines.md. */
bool ls_call_paths_resemble(const struct ls_call_path *left, const struct ls_call_path *right);

#endif
