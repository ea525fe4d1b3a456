/* Keeps one holder per root and stack after roots or stacks have been joined. */
#ifndef LS_COMMAND_ANALYSIS_REGROUP_H
#define LS_COMMAND_ANALYSIS_REGROUP_H

#include "scanner/model/model.h"

/* `moved_roots` has each root's new index. */
void ls_regroup_holders(struct ls_report *report, const uint32_t *moved_roots,
                        struct ls_arena *arena);

#endif
