/* Each distinct stack, once. Stacks are cut into pieces from the outermost frame in, and share the
 * pieces that they have in common. Adding and reading take no lock. */
#ifndef LS_RUNTIME_STACKS_STORE_H
#define LS_RUNTIME_STACKS_STORE_H

#include "scanner/base/common.h"

/* The id of a stack of at least one frame id, innermost first. Gives 0, which is the empty stack,
 * when memory runs out. */
uint32_t ls_stack_intern(const uint32_t *frames, size_t depth, bool cut);

/* Says that stacks will be few, before the first is added. It saves some pages. */
void ls_stacks_expect_few(void);

/* Copies a stack's frames, innermost first, as far as they fit. Returns its depth. */
size_t ls_stack_frames(uint32_t stack, uint32_t *frames, size_t room, bool *cut);

/* Another id for a stack, which also says at what rate a block of it was sampled; or 0. */
uint32_t ls_stack_with_rate(uint32_t stack, uint32_t rate);

/* Turns such an id into the plain one, and gives the rate; or 0 for an id that is plain. */
uint32_t ls_stack_take_rate(uint32_t *stack);

/* Every id so far is below this. */
uint32_t ls_stack_id_limit(void);

/* Makes a stack outlast every sweep, and returns it; or 0 when memory runs out. */
uint32_t ls_stack_keep(uint32_t stack);

/* Whether no sweep has left room for another stack. */
bool ls_stacks_are_full(void);

/* While nobody adds a stack: marks those that are needed in `marks`, a zeroed bitmap with a bit for
 * each id, and then gives the ids of the others out again. A sweep returns how many are left. */
void ls_stack_mark(uint64_t *marks, uint32_t stack);
uint32_t ls_stacks_sweep(uint64_t *marks);

/* Names an invariant that is broken. Nobody may be adding a stack. */
ls_error ls_stacks_verify(void);

#endif
