/* Each distinct stack, once. Stacks are cut into pieces from the outermost frame in, and share the
 * pieces that they have in common. It takes no lock. */
#ifndef LS_RUNTIME_STACKS_STORE_H
#define LS_RUNTIME_STACKS_STORE_H

#include "scanner/base/common.h"

/* The id of a stack of at least one frame id, innermost first. Gives 0, which is the empty stack,
 * when memory runs out. */
uint32_t ls_stack_intern(const uint32_t *frames, size_t depth, bool cut);

/* Copies a stack's frames, innermost first, as far as they fit. Returns its depth. */
size_t ls_stack_frames(uint32_t stack, uint32_t *frames, size_t room, bool *cut);

/* Every id so far is below this. */
uint32_t ls_stack_id_limit(void);

#endif
