#include "runtime/stacks/side_stack.h"
#include "scanner/os/linux/signals.h"

uint64_t ls_postpone_signals(void)
{
    /* The kernel ends a process that blocks one of these when it comes: a sandbox's SIGSYS, say. */
    uint64_t urgent = ls_signal_bit(SIGSEGV) | ls_signal_bit(SIGBUS) | ls_signal_bit(SIGTRAP) |
                      ls_signal_bit(SIGSYS);
    uint64_t before = 0;
    ls_set_signal_mask(SIG_BLOCK, ~urgent, &before);
    return before;
}

void ls_admit_signals(uint64_t mask)
{
    ls_set_signal_mask(SIG_SETMASK, mask, NULL);
}
