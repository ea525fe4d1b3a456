#include <signal.h>

#include "runtime/stacks/side_stack.h"
#include "scanner/base/linux/syscall.h"

#define BIT(signal) (1ULL << ((signal)-1))

/* The kernel ends a process that blocks one of the others when it comes: a sandbox's SIGSYS, say.
 */
uint64_t ls_postpone_signals(void)
{
    uint64_t wanted = ~(BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGTRAP) | BIT(SIGSYS));
    uint64_t before = 0;
    ls_syscall(SYS_rt_sigprocmask, SIG_BLOCK, &wanted, &before, sizeof wanted);
    return before;
}

void ls_admit_signals(uint64_t mask)
{
    ls_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
