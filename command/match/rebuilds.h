/* Matches the stacks of two reports whose programs or libraries are different builds. */
#ifndef LS_COMMAND_MATCH_REBUILDS_H
#define LS_COMMAND_MATCH_REBUILDS_H

#include "scanner/model/model.h"

struct ls_keyed_report {
    const struct ls_report *report;
    uint64_t *stack_keys;
};

/* Changes the keys of stacks that pass through a rebuilt module, so that each shares one with its
 * counterpart in the other report, if it has one. When memory runs out the arena says so. */
void ls_match_rebuilt_stacks(struct ls_keyed_report before, struct ls_keyed_report after,
                             struct ls_arena *arena);

#endif
