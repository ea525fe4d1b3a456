#include "runtime/task/linux/held_signals.h"

#include <time.h>

#include "runtime/task/task.h"
#include "scanner/os/linux/signals.h"

static __thread struct {
    uint64_t mask, pending;
} before_hold __attribute__((tls_model("initial-exec")));

static uint64_t pending_signals(void)
{
    uint64_t pending = 0;
    ls_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending;
}

uint64_t ls_signals_hold(void)
{
    /* Not the one that stops threads for another's check. */
    ls_set_signal_mask(SIG_BLOCK, ~ls_signal_bit(33), &before_hold.mask);
    before_hold.pending = pending_signals();
    return before_hold.mask;
}

void ls_signals_restore(uint64_t held)
{
    uint64_t ours = (ls_signal_bit(SIGPIPE) | ls_signal_bit(SIGXFSZ)) & ~before_hold.pending;
    while ((pending_signals() & ours) &&
           ls_syscall(SYS_rt_sigtimedwait, &ours, NULL, &(struct timespec){0}, sizeof ours) > 0)
        continue;
    ls_set_signal_mask(SIG_SETMASK, held, NULL);
}

void ls_signals_allow_fatal(void)
{
    static const int requests_to_end[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    uint64_t fatal = 0;
    for (size_t i = 0; i < LS_COUNT_OF(requests_to_end); i++) {
        uintptr_t action[4] = {0};
        if (!ls_syscall(SYS_rt_sigaction, requests_to_end[i], NULL, action, sizeof fatal) &&
            action[0] == (uintptr_t)SIG_DFL)
            fatal |= ls_signal_bit(requests_to_end[i]);
    }
    ls_set_signal_mask(SIG_UNBLOCK, fatal & ~before_hold.mask, NULL);
}
