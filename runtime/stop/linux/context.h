/* What stopping threads on Linux needs from each processor. */
#ifndef LS_RUNTIME_STOP_LINUX_CONTEXT_H
#define LS_RUNTIME_STOP_LINUX_CONTEXT_H

#include <ucontext.h>

#include "runtime/stop/world.h"

/* The system call that a thread was seen to be blocked in, just before it was stopped. */
struct ls_blocked_call {
    long number; /* Negative if it was in none. */
    uintptr_t first_argument, sp, pc;
};

/* Whether a traced thread's registers are too little to start its call again. */
extern const bool ls_context_forgets_call;

/* A call that the stop would make fail with EINTR is set to start again. `seen` is read only if
 * the context forgets the call. */
bool ls_context_from_ptrace(struct ls_stopped_thread *thread, const struct ls_blocked_call *seen,
                            struct ls_arena *arena);

void ls_context_from_signal(struct ls_stopped_thread *thread, const ucontext_t *context);

/* If the signal made a system call fail with EINTR, makes the call start again on return. */
void ls_context_restart_call(ucontext_t *context, const struct ls_blocked_call *seen);

#endif
