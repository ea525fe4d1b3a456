/* The calls that set a signal's action. Without check_on_signal they only forward. */
#include <pthread.h>

#include "runtime/hooks/darwin/interpose.h"
#include "runtime/host/platform.h"
#include "runtime/life/fatal_signals.h"

typedef void (*handler_fn)(int);

LS_INTERPOSE(int, sigaction, int number, const struct sigaction *action, struct sigaction *old)
{
    int result = real_sigaction(number, action, old);
    if (!result && ls_fatal_signal_changed(number, old ? old->sa_handler : NULL) && old)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

LS_INTERPOSE(handler_fn, signal, int number, handler_fn handler)
{
    handler_fn old = real_signal(number, handler);
    return ls_fatal_signal_changed(number, old) ? SIG_DFL : old;
}

void ls_platform_watch_signals(void)
{
    ls_fatal_signals_start(real_sigaction);
}

/* Here the roots cannot be made to begin at a function. */
uintptr_t ls_platform_interrupted_call(const void *context)
{
    (void)context;
    return 0;
}

void ls_platform_raise(int number)
{
    sigset_t only = sigmask(number);
    pthread_kill(pthread_self(), number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}
