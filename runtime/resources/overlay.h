/* Makes pools' objects, and with resources=1 mappings and threads, blocks of a subject. Its table
 * is replaced by a copy that has them too. docs/dev/pools.md has the method. */
#ifndef LS_RUNTIME_RESOURCES_OVERLAY_H
#define LS_RUNTIME_RESOURCES_OVERLAY_H

#include "scanner/mark/leaks.h"
#include "scanner/model/model.h"
#include "scanner/roots/subject.h"

/* Start from `{.subject = subject, .arena = arena}`. */
struct ls_overlay {
    struct ls_subject *subject;
    struct ls_arena *arena;
    LS_VECTOR(struct ls_block) added;
    ls_ranges taken_out; /* Blocks of the old table that the copy lacks. */
    /* Blocks that the table has under another address or size than their own. */
    LS_VECTOR(struct ls_stand_in {
        struct ls_block in_table;
        struct ls_range real;
    })
    stand_ins;
};

/* Call it when all else in the subject is filled in. Without pools or `resources` it does nothing.
 */
ls_error ls_overlay_apply(struct ls_overlay *overlay, bool resources);

/* After marking: puts the real figures in the leaks and, if it has an inventory, the report. */
void ls_overlay_correct(const struct ls_overlay *overlay, const struct ls_leaks *leaks,
                        struct ls_report *report, bool has_inventory);

/* For the files of this folder. */
ls_error ls_overlay_add_pools(struct ls_overlay *overlay);
void ls_overlay_add_resources(struct ls_overlay *overlay);
void ls_overlay_add(struct ls_overlay *overlay, struct ls_block block, struct ls_range real);

#endif
