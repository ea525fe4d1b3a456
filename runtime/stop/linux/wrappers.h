/* Which system call a thread is in when the kernel will not say, as after a change of user: some
 * functions of the C library make one call that can be interrupted, and always the same. */
#ifndef LS_RUNTIME_STOP_LINUX_WRAPPERS_H
#define LS_RUNTIME_STOP_LINUX_WRAPPERS_H

#include <ucontext.h>

/* Finds those functions. Call it on a running thread, before the first signal is sent. */
void ls_learn_wrappers(void);

/* The number of the call that `context` has just made, or -1 if it is in none of them. */
long ls_call_of_wrapper(const ucontext_t *context);

#endif
