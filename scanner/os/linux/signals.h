/* Signals as the kernel's own calls take them. */
#ifndef LS_OS_LINUX_SIGNALS_H
#define LS_OS_LINUX_SIGNALS_H

#include <signal.h>

#include "scanner/base/linux/syscall.h"

struct ls_kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

LS_INLINE uint64_t ls_signal_bit(int signal)
{
    return 1ULL << (signal - 1);
}

LS_INLINE void ls_set_signal_mask(int how, uint64_t mask, uint64_t *old)
{
    ls_syscall(SYS_rt_sigprocmask, how, &mask, old, sizeof mask);
}

#endif
