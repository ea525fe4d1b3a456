/* A process and its descendants, checked as one. */
#ifndef LS_COMMAND_LIVE_TREE_H
#define LS_COMMAND_LIVE_TREE_H

#include "command/live/target.h"

#define LS_TREE_FLAG                                                              \
    {                                                                             \
        "tree", NULL, "Take its descendants too. What they share counts once.", 0 \
    }

/* As ls_target_ask(). A process that cannot be checked is among the report's problems, unless none
 * can. One that ends meanwhile is left out. */
ls_error ls_tree_ask(struct ls_target *target, enum ls_live_kind question, struct ls_report *report,
                     struct ls_arena *arena);

#endif
