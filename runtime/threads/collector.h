/* Drops the stacks that no block has any more, so that the store follows the live heap and not the
 * program's history. Only threads that meet a new stack wait for it.
 *
 * A stack is needed if a block has it, if it is kept, or if a thread could be about to use it: then
 * it is in that thread's memo, or is the last that the thread added. */
#ifndef LS_RUNTIME_THREADS_COLLECTOR_H
#define LS_RUNTIME_THREADS_COLLECTOR_H

#include "runtime/threads/thread.h"

/* These enclose adding a stack and changing the memo. */
void ls_begin_adding_stack(struct ls_thread *thread);
void ls_end_adding_stack(struct ls_thread *thread);

/* The thread must hold no lock of the table's. */
void ls_collect_stacks_if_due(struct ls_thread *thread);

/* Goes up after the blocks have been read, and before any id is given out again. */
uint32_t ls_stack_collections(void);

void ls_collector_after_fork(void);

#endif
