/* Which stacks of two reports a difference shows as one. */
#ifndef LS_COMMAND_MATCH_COUNTERPARTS_H
#define LS_COMMAND_MATCH_COUNTERPARTS_H

#include "scanner/model/model.h"

/* A key for each stack of either report. Counterparts share one. */
struct ls_counterparts {
    const uint64_t *earlier, *later;
};

/* Both are NULL when memory runs out. */
struct ls_counterparts ls_find_counterparts(const struct ls_report *earlier,
                                            const struct ls_report *later, struct ls_arena *arena);

#endif
