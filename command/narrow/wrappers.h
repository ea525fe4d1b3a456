/* --alloc-fn: makes a program's own wrappers the allocation functions. */
#ifndef LS_COMMAND_NARROW_WRAPPERS_H
#define LS_COMMAND_NARROW_WRAPPERS_H

#include "command/analysis/request.h"

/* A stack through a wrapper then begins with that wrapper as its hook, and stacks that have become
 * equal are merged. `has_wrapper` tells for each frame whether any of `names` matches in it.
 * `folded` is NULL, or for each stack a number of places to count as wrappers too. */
void ls_charge_callers(struct ls_report *report, struct ls_words names, const bool *has_wrapper,
                       const uint32_t *folded, struct ls_arena *arena);

#endif
