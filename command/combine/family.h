/* Makes the reports of related processes fit to be added up: a page that they share, and a block
 * that a child has from its parent, then count once. */
#ifndef LS_COMMAND_COMBINE_FAMILY_H
#define LS_COMMAND_COMBINE_FAMILY_H

#include "scanner/base/map.h"
#include "scanner/model/model.h"

struct ls_bequest {
    struct ls_amount live, lost;
};

/* Start from `{.arena = arena}`. */
struct ls_family {
    struct ls_arena *arena;
    struct ls_map by_stack;
    /* What has been counted of each stack, and a later process may have inherited. */
    LS_VECTOR(struct ls_bequest) counted;
};

/* Takes out of `report` what earlier ones had. Parents must come before their children. */
void ls_family_admit(struct ls_family *family, struct ls_report *report, bool has_children,
                     struct ls_arena *scratch);

#endif
