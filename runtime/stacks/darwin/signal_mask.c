#include <pthread.h>
#include <signal.h>

#include "runtime/stacks/side_stack.h"

uint64_t ls_postpone_signals(void)
{
    sigset_t wanted =
        ~(sigset_t)(sigmask(SIGSEGV) | sigmask(SIGBUS) | sigmask(SIGTRAP) | sigmask(SIGSYS));
    sigset_t before = 0;
    pthread_sigmask(SIG_BLOCK, &wanted, &before);
    return before;
}

void ls_admit_signals(uint64_t mask)
{
    pthread_sigmask(SIG_SETMASK, &(sigset_t){(sigset_t)mask}, NULL);
}
