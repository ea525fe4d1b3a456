#include "runtime/life/fatal_signals.h"

#include <string.h>

#include "runtime/host/platform.h"
#include "runtime/life/exit.h"
#include "runtime/options/settings.h"
#include "scanner/base/system.h"
#include "scanner/os/lock.h"

enum { SHELL_SIGNAL_BASE = 128 };

static const int watched[] = {SIGTERM, SIGINT, SIGHUP};
static ls_sigaction_fn *real_sigaction;

/* It stays in place during the check. A second signal, as `timeout` and a relay send, then waits
 * on whichever thread it comes to, and does not cut the report short. */
static void check_and_die(int number, siginfo_t *signal, void *context)
{
    (void)signal;
    /* A child of vfork would check, and stop, its parent. */
    if (!ls_locks_are_inherited()) {
        ls_settings.check_at_exit = true;
        uintptr_t call = ls_platform_interrupted_call(context);
        ls_last_check(SHELL_SIGNAL_BASE + number,
                      call ? (struct ls_caller){.function = call} : LS_CALLER(), LS_AT_THE_END);
    }
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    ls_platform_raise(number);
}

static void stand_in_for_default(int number)
{
    struct sigaction now = {0};
    struct sigaction ours = {.sa_sigaction = check_and_die,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /* Every system's set begins with a bit for each signal from 1 on. sigaddset might be the
     * host's. */
    uint32_t held = 0;
    for (size_t at = 0; at < LS_COUNT_OF(watched); at++)
        held |= 1U << (watched[at] - 1);
    memcpy(&ours.sa_mask, &held, sizeof held);
    if (real_sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_DFL)
        real_sigaction(number, &ours, NULL);
}

void ls_fatal_signals_start(ls_sigaction_fn *set_action)
{
    /* The first process of a container is not ended by a signal that it has no handler for. */
    if (ls_system_pid() == 1)
        return;
    real_sigaction = set_action;
    for (size_t at = 0; at < LS_COUNT_OF(watched); at++)
        stand_in_for_default(watched[at]);
}

bool ls_fatal_signal_changed(int number, void (*old)(int))
{
    for (size_t at = 0; real_sigaction && at < LS_COUNT_OF(watched); at++)
        if (number == watched[at])
            stand_in_for_default(number);
    return (uintptr_t)old == (uintptr_t)check_and_die;
}
