/* Identifies a stack across runs and builds. docs/baselines.md says what it depends on. */
#ifndef LS_COMMAND_MATCH_FINGERPRINT_H
#define LS_COMMAND_MATCH_FINGERPRINT_H

#include "scanner/model/model.h"

/* A hash of the stack's functions, inlined ones included. Addresses, lines, folders and the
 * compiler's suffixes play no part, so two calls from one function share a fingerprint.
 * A frame without a name counts by its module's file name and its offset. */
uint64_t ls_stack_fingerprint(const struct ls_report *report, const struct ls_stack *stack);

/* One of the calls that a fingerprint is made of. */
struct ls_step {
    uint64_t hash;
    const struct ls_frame *frame;
    const struct ls_symbol *symbol; /* NULL if the step has no function name. */
};

static inline uint32_t ls_step_line(const struct ls_step *step)
{
    return step->symbol ? step->symbol->line : 0;
}

/* Start from `{.report = report, .stack = stack}`. */
struct ls_step_walk {
    const struct ls_report *report;
    const struct ls_stack *stack;
    uint32_t depth, symbol;
    uint64_t previous;
    bool reached_main;
};

/* Gives the steps from the hook outwards. */
bool ls_step_next(struct ls_step_walk *walk, struct ls_step *step);

#endif
