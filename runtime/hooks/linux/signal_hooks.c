/* The calls that set a signal's action. They are hooked only for check_on_signal, so nothing is
 * exported. */
#include "hook_support.h"
#include "runtime/hooks/linux/binding/rebind.h"
#include "runtime/host/platform.h"
#include "runtime/life/fatal_signals.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/os/linux/registers.h"
#include "scanner/os/linux/signals.h"
#include "scanner/os/threads.h"

typedef sighandler_t signal_fn(int number, sighandler_t handler);

static ls_sigaction_fn *real_sigaction;
static signal_fn *real_signal, *real_sysv_signal, *real_sigset;

static int hook_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    int result = real_sigaction(number, action, old);
    if (!result && ls_fatal_signal_changed(number, old ? old->sa_handler : NULL) && old)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

#define SIGNAL_HOOK(name)                                             \
    static sighandler_t hook_##name(int number, sighandler_t handler) \
    {                                                                 \
        sighandler_t old = real_##name(number, handler);              \
        return ls_fatal_signal_changed(number, old) ? SIG_DFL : old;  \
    }

SIGNAL_HOOK(signal)
SIGNAL_HOOK(sysv_signal)
SIGNAL_HOOK(sigset)

void ls_platform_watch_signals(void)
{
    const struct {
        const char *name;
        void **real;
        void *hook;
    } hooks[] = {{"sigaction", (void **)&real_sigaction, hook_sigaction},
                 {"__sigaction", (void **)&real_sigaction, hook_sigaction},
                 {"signal", (void **)&real_signal, hook_signal},
                 {"bsd_signal", (void **)&real_signal, hook_signal},
                 {"sysv_signal", (void **)&real_sysv_signal, hook_sysv_signal},
                 {"__sysv_signal", (void **)&real_sysv_signal, hook_sysv_signal},
                 {"sigset", (void **)&real_sigset, hook_sigset}};
    for (size_t at = 0; at < LS_COUNT_OF(hooks); at++) {
        struct ls_definition real = ls_find_in_glibc(hooks[at].name);
        if (!real.address)
            continue;
        *hooks[at].real = real.address;
        /* A program that saw the handler might take it for one of its own, or call it. */
        if (!ls_rebind_everywhere(hooks[at].name, real, (uintptr_t)hooks[at].hook))
            return;
    }
    ls_fatal_signals_start(real_sigaction);
}

/* Where programs wait. None of these allocates, or calls back into the program. */
uintptr_t ls_platform_interrupted_call(const void *context)
{
    static const char *const names[] = {
        "kill",   "pause",    "sigsuspend", "sigtimedwait", "clock_nanosleep", "poll",    "ppoll",
        "select", "pselect",  "epoll_wait", "epoll_pwait",  "accept",          "accept4", "read",
        "recv",   "recvfrom", "recvmsg",    "wait4",        "waitid"};
    struct ls_stopped_thread thread = {0};
    ls_registers_from_signal(&thread, context);
    for (size_t at = 0; at < LS_COUNT_OF(names); at++) {
        struct ls_definition call = ls_find_in_glibc(names[at]);
        if (call.address && thread.registers.pc - (uintptr_t)call.address < call.symbol->st_size)
            return (uintptr_t)call.address;
    }
    return 0;
}

void ls_platform_raise(int number)
{
    uint64_t only = 1ULL << (number - 1);
    ls_syscall(SYS_tgkill, ls_system_pid(), ls_thread_id(), number);
    ls_set_signal_mask(SIG_UNBLOCK, only, NULL);
}
