#include "runtime/stop/linux/restart.h"

#include <string.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/os/linux/proc.h"
#include "scanner/os/linux/signals.h"

/* glibc's two, and those of faults, which interrupt no call. */
#define NEVER_THE_PROGRAMS                                                                    \
    (ls_signal_bit(32) | ls_signal_bit(33) | ls_signal_bit(SIGSEGV) | ls_signal_bit(SIGBUS) | \
     ls_signal_bit(SIGILL) | ls_signal_bit(SIGFPE))

/* "NUMBER ARGUMENT... SP PC", with six arguments. */
struct ls_blocked_call ls_blocked_call_of(int process, uint64_t id)
{
    char text[256];
    const char *at = text;
    ls_proc_read(text, sizeof text, "/proc/%d/task/%lu/syscall", process, id);
    if (*at < '0' || *at > '9')
        return (struct ls_blocked_call){.number = LS_NOT_BLOCKED};
    struct ls_blocked_call call = {.number = (long)ls_proc_number(&at, 10)};
    call.first_argument = ls_proc_number(&at, 16);
    ls_proc_skip(&at, 5);
    call.sp = ls_proc_number(&at, 16);
    call.pc = ls_proc_number(&at, 16);
    return call;
}

/* close() has done its work even when it fails. */
bool ls_call_can_repeat(const struct ls_interrupted_call *call)
{
    return call->number >= 0 && call->number != SYS_close && call->number != SYS_restart_syscall;
}

static bool any_is_caught(uint64_t signals)
{
    for (signals &= ~NEVER_THE_PROGRAMS; signals; signals &= signals - 1) {
        struct ls_kernel_action action = {0};
        ls_syscall(SYS_rt_sigaction, __builtin_ctzll(signals) + 1, NULL, &action, sizeof signals);
        if ((uintptr_t)action.handler > (uintptr_t)SIG_IGN)
            return true;
    }
    return false;
}

/* The signals that are blocked while the call waits. The kernel has already read the same words. */
static uint64_t blocked_during(const struct ls_interrupted_call *call, uint64_t otherwise)
{
    uintptr_t mask = 0;
    if (call->number == SYS_rt_sigsuspend)
        mask = call->arguments[0];
    else if (call->number == SYS_ppoll)
        mask = call->arguments[3];
    else if (call->number == SYS_epoll_pwait || call->number == SYS_epoll_pwait2)
        mask = call->arguments[4];
    else if (call->number == SYS_pselect6 && call->arguments[5])
        mask = *(const uintptr_t *)call->arguments[5];
    /* The last argument of these leads to a mask in more ways than are worth telling apart. */
    else if (call->number == SYS_io_uring_enter || call->number == SYS_io_pgetevents)
        return call->arguments[call->number == SYS_io_uring_enter ? 4 : 5] ? 0 : otherwise;
    return mask ? *(const uint64_t *)mask : otherwise;
}

/* A handler of the program's that has just returned leaves the very context that our signal would.
 * A thread that was asleep a moment ago has hardly had the time, and starting again is then as if
 * that handler had run just before the call. That is no excuse in a call that lets in a signal
 * which is blocked otherwise: the program counts on it to end. */
bool ls_program_may_own_interruption(const struct ls_interrupted_call *call,
                                     const ucontext_t *context, bool was_blocked)
{
    uint64_t usually, pending = 0;
    memcpy(&usually, &context->uc_sigmask, sizeof usually);
    ls_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    uint64_t open = ~blocked_during(call, usually);
    return any_is_caught(was_blocked ? open & (usually | pending) : open);
}
