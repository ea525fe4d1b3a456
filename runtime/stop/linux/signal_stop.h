/* Stopping threads with a signal, where they cannot be traced. */
#ifndef LS_RUNTIME_STOP_LINUX_SIGNAL_STOP_H
#define LS_RUNTIME_STOP_LINUX_SIGNAL_STOP_H

#include "runtime/stop/linux/restart.h"

/* A thread that waits in the handler. It lives on that thread's stack. */
struct ls_parked_thread {
    const struct ls_parked_thread *earlier;
    uint64_t id;
    uintptr_t thread_pointer;
    const ucontext_t *context;
};

/* Call it on a thread of the process. */
void ls_signal_stop_install(void);

/* Asks a thread to park until the release. Returns 0 or a negated errno value. */
int ls_signal_stop_ask(int process, uint64_t id, bool sleeps);

/* The thread that parked last, or NULL. */
const struct ls_parked_thread *ls_signal_stop_latest(void);

void ls_signal_stop_release(void);
/* The parked threads see to that release themselves. */
void ls_signal_stop_release_after(int milliseconds);

#endif
