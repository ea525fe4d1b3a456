/* Flags on blocks that have been allocated already. */
#ifndef LS_RUNTIME_RESOURCES_FLAGS_H
#define LS_RUNTIME_RESOURCES_FLAGS_H

#include "runtime/threads/thread.h"

/* ls_table_flag() for the process's own table, pools, mappings and threads. Where blocks may have
 * no record, it leaves a note: a record with the empty stack, whose flags a check gives to the
 * block around it. The thread's phase must be LS_IN_RECORDS. */
void ls_flag_block(struct ls_thread *thread, uintptr_t pointer, uint32_t stack,
                   enum ls_block_flag flag);

#endif
