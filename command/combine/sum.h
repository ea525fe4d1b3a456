/* A signed sum of reports: what a merge and a difference both are. It copies what it keeps, once
 * for each distinct part, so a report can be freed as soon as it has been added. Single blocks and
 * timelines belong to one process and are left out. */
#ifndef LS_COMMAND_COMBINE_SUM_H
#define LS_COMMAND_COMBINE_SUM_H

#include "command/match/identity.h"
#include "scanner/base/map.h"
#include "scanner/model/model.h"

/* Start from `{.arena = arena}`. */
struct ls_sum {
    struct ls_arena *arena;
    struct ls_report report;
    size_t terms;
    bool overflowed, lacks_resident;
    struct ls_stack_index stack_index;
    LS_VECTOR(const char *) commands;
    struct ls_map command_by_key;
    /* From keys to indexes in the report. */
    struct ls_map problems, modules, frames, stacks, suppressions, roots, holders, areas,
        size_classes, resident;
};

struct ls_term {
    const struct ls_report *report;
    const char *name;           /* Put before its problems. */
    const uint64_t *stack_keys; /* Stacks with one key become one: the first that was added. */
    bool subtract;
};

/* `scratch` may be released afterwards. After an error the sum is worthless. */
ls_error ls_sum_add(struct ls_sum *sum, const struct ls_term *term, struct ls_arena *scratch);
/* Adds a report whose stacks join those with the same addresses or source. */
ls_error ls_sum_merge(struct ls_sum *sum, const struct ls_report *report, const char *name,
                      struct ls_arena *scratch);
ls_error ls_sum_finish(struct ls_sum *sum);

#endif
