#include "scanner/os/linux/sandbox.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/os/linux/proc.h"
#include "scanner/os/linux/signals.h"

enum { CALLS = 512, TRIAL_STACK = 1024 };

static bool may_try;

/* A filter is never lifted, and each death may be a line in the system's log. */
static atomic_bool is_fatal[CALLS];

struct trial {
    long number, first;
    bool survived;
};

void ls_sandbox_allow_trials(void)
{
    may_try = true;
}

static bool may_be_filtered(void)
{
    char status[4096];
    long length = ls_proc_read(status, sizeof status, "/proc/thread-self/status");
    /* A kernel without seccomp has no such line, and many groups can push it out of sight. */
    return length <= 0 || ls_proc_figure(status, "Seccomp:", length == sizeof status - 1);
}

static int try_call(void *argument)
{
    struct trial *trial = argument;
    struct rlimit core = {0};
    /* The kernel takes a limit of 1 byte as an order not even to start a core's handler. */
    ls_syscall(SYS_prlimit64, 0, RLIMIT_CORE, NULL, &core);
    core.rlim_cur = ls_min(core.rlim_max, 1);
    ls_syscall(SYS_prlimit64, 0, RLIMIT_CORE, &core, NULL);
    ls_syscall(trial->number, trial->first, -1, -1, -1, -1, -1);
    trial->survived = true;
    return 0;
}

static bool survives_trial(struct trial trial)
{
    _Alignas(16) char stack[TRIAL_STACK];
    uint64_t all = ~0ULL, before = 0;
    ls_set_signal_mask(SIG_SETMASK, all, &before);
    int child = clone(try_call, stack + sizeof stack,
                      CLONE_VM | CLONE_FILES | CLONE_VFORK | CLONE_UNTRACED, &trial);
    while (child > 0 && ls_syscall(SYS_wait4, child, NULL, __WALL, NULL) == -EINTR)
        continue;
    ls_set_signal_mask(SIG_SETMASK, before, NULL);
    is_fatal[trial.number] = child > 0 && !trial.survived;
    return trial.survived;
}

bool ls_call_is_survivable(long number, long first)
{
    if (!may_be_filtered())
        return true;
    /* Before Linux 5.16 such a death ends every process that shares the memory. */
    return may_try && !is_fatal[number] && ls_kernel_is_at_least(5, 16) &&
           survives_trial((struct trial){number, first, false});
}
