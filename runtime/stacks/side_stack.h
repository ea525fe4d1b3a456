/* A hook may be called on a fiber with two kilobytes of stack. What needs more runs on ours. */
#ifndef LS_RUNTIME_STACKS_SIDE_STACK_H
#define LS_RUNTIME_STACKS_SIDE_STACK_H

#include "scanner/base/common.h"

/* Signals wait meanwhile, for a handler expects its own thread's stack. So `work` must not block.
 * It may take 64 KiB. If there is no memory for a stack, it runs on the caller's. */
void ls_on_side_stack(void (*work)(void *), void *argument);

/* Blocks every signal that is not the result of an instruction, and gives the mask before. */
uint64_t ls_postpone_signals(void);
void ls_admit_signals(uint64_t mask);

#endif
