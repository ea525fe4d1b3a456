/* Stopping a thread makes some system calls fail with EINTR, which a program without signal
 * handlers does not expect. Such a call is started again, but only when it is known which call it
 * was: an EINTR is better than another call. */
#ifndef LS_RUNTIME_STOP_LINUX_RESTART_H
#define LS_RUNTIME_STOP_LINUX_RESTART_H

#include <ucontext.h>

#include "scanner/os/registers.h"

/* The system call that a thread was seen to be blocked in, just before it was stopped. */
struct ls_blocked_call {
    long number; /* Or one of the two below. */
    uintptr_t first_argument, sp, pc;
};

/* After a change of user the kernel tells only that a thread sleeps. */
enum { LS_NOT_BLOCKED = -1, LS_BLOCKED_IN_SOMETHING = -2 };

struct ls_blocked_call ls_blocked_call_of(int process, uint64_t id);

/* Whether a traced thread's registers are too little to start its call again. Only then is `seen`
 * read for one. */
extern const bool ls_stop_forgets_call;

void ls_restart_traced(const struct ls_stopped_thread *thread, const struct ls_blocked_call *seen);

/* In the handler of the stop signal. */
void ls_restart_signalled(ucontext_t *context, const struct ls_blocked_call *seen);

/* For each processor's file: the rules that they share. */

struct ls_interrupted_call {
    long number;
    uintptr_t pc, thread_pointer;
    uintptr_t arguments[6];
};

/* Whether starting it again does no more and no less than going on would have done. */
bool ls_call_can_repeat(const struct ls_interrupted_call *call);

/* Whether the EINTR that the stop signal finds may be the program's own, and must reach it. */
bool ls_program_may_own_interruption(const struct ls_interrupted_call *call,
                                     const ucontext_t *context, bool was_blocked);

#endif
