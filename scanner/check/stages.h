/* The stages of a check, in order, and what they share. */
#ifndef LS_CHECK_STAGES_H
#define LS_CHECK_STAGES_H

#include "scanner/check/check.h"
#include "scanner/check/origins.h"

struct ls_check {
    const struct ls_subject *subject;
    const struct ls_check_options *options;
    struct ls_report *report;
    struct ls_arena *arena;

    struct ls_root_set roots;
    struct ls_paths paths; /* With an inventory. Its roots are indexes into `origins`. */
    struct ls_origins origins;
    struct ls_asked_block asked;
    struct ls_leaks leaks;
    bool is_named;
    ls_error naming_problem;
};

/* Marks all that the roots reach, and collects the rest. Gives false when memory runs out. */
bool ls_check_mark(struct ls_check *check);

/* Adds what a snapshot says of all live blocks: totals by stack, holders and areas. */
void ls_check_take_inventory(struct ls_check *check);

/* Has the frames named, unless that has been done. */
void ls_check_name_frames(struct ls_check *check, bool has_leaks);

/* Excuses leaks, tells direct from indirect ones, and totals them by stack. */
void ls_check_judge(struct ls_check *check);

/* Adds what each stack's direct leaks hold, in the form of holders under a root. */
void ls_check_add_leak_holders(struct ls_check *check);

/* The report's index for a block's stack, or LS_NONE when memory runs out. */
LS_INLINE uint32_t ls_check_stack(const struct ls_check *check, uint32_t stack)
{
    return check->subject->describer.stack(check->subject->describer.context, stack);
}

#endif
