/* Cancels the changes of a reference count that pair up within a call. */
#ifndef LS_COMMAND_EXPLAIN_STORY_BALANCE_H
#define LS_COMMAND_EXPLAIN_STORY_BALANCE_H

#include "scanner/base/common.h"

/* The raises, or the lowerings, that one stack made. */
struct ls_change {
    /* From the outermost call in. Two changes were made within one call if their paths begin
     * alike. */
    const uint64_t *path;
    size_t length;
    bool is_raise;
    int64_t unmatched; /* All of them, until they are balanced. */
    size_t index;      /* For the caller, since the changes are put in another order. */
};

/* Where it is not plain which raise a lowering answers, both are left unmatched. */
void ls_balance(struct ls_change changes[], size_t count);

#endif
