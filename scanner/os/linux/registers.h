/* Reads a thread's registers from the kernel. Each processor has a file for it. */
#ifndef LS_OS_LINUX_REGISTERS_H
#define LS_OS_LINUX_REGISTERS_H

#include <ucontext.h>

#include "scanner/base/arena.h"
#include "scanner/os/registers.h"

/* Of the thread with `thread->id`, which the caller traces and has stopped. */
bool ls_registers_from_ptrace(struct ls_stopped_thread *thread, struct ls_arena *arena);

/* The vector registers stay where they are, in the signal's frame. */
void ls_registers_from_signal(struct ls_stopped_thread *thread, const ucontext_t *context);

#endif
