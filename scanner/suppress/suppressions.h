/* Suppressions in LeakSanitizer's form and in Valgrind's. */
#ifndef LS_SUPPRESS_SUPPRESSIONS_H
#define LS_SUPPRESS_SUPPRESSIONS_H

#include "scanner/suppress/valgrind_rules.h"

/* A zeroed set is empty. */
struct ls_suppressions {
    LS_VECTOR(struct ls_suppression) rules;
};

/* Adds the rules in `text`, which came from the file called `origin`.
 * An error names the file and the bad line. */
ls_error ls_suppressions_parse(struct ls_suppressions *set, struct ls_bytes text,
                               const char *origin, struct ls_arena *arena);

/* Lists the rules in `report->suppressions`, in order and as yet unused. */
void ls_suppressions_list(const struct ls_suppressions *set, struct ls_report *report,
                          struct ls_arena *arena);

/* Applies a set to the stacks of one report, whose frames must not change meanwhile. */
struct ls_suppressor {
    const struct ls_suppressions *set;
    LS_VECTOR(uint32_t) patterns; /* The rules in LeakSanitizer's form. */
    struct ls_frame_rule *of_frame;
    struct ls_valgrind_tree tree;
};

struct ls_suppressor ls_suppressor_of(const struct ls_suppressions *set,
                                      const struct ls_report *report, struct ls_arena *arena);

/* The index of the first rule that excuses the stack's direct or indirect leaks, or LS_NONE.
 * The answer is worthless once the arena has failed. */
uint32_t ls_suppressor_match(struct ls_suppressor *suppressor, const struct ls_stack *stack,
                             bool direct);

#endif
