/* Work that goes on beside the program. */
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "runtime/task/linux/namespaces.h"
#include "runtime/task/task.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/signals.h"

enum { STACK_BYTES = 128 << 10 };

static int background_main(void *work)
{
    ((void (*)(void))work)();
    return 0;
}

static struct {
    _Atomic uint32_t running; /* The kernel clears it when the task ends. */
    int task, parent;
} background;

/* A thread would make unshare and setns fail, so this is a process, like a check's task. */
bool ls_task_in_background(void (*work)(void))
{
    static char *stack;
    if (ls_child_would_be_init() || atomic_exchange(&background.running, 1))
        return false;
    if (!stack)
        stack = ls_memory_map(STACK_BYTES);
    uint64_t mask = 0;
    ls_set_signal_mask(SIG_SETMASK, ~0ULL, &mask);
    background.parent = ls_system_pid();
    background.task = stack ? clone(background_main, stack + STACK_BYTES,
                                    CLONE_VM | CLONE_FILES | CLONE_UNTRACED | CLONE_CHILD_CLEARTID,
                                    (void *)work, NULL, NULL, &background.running)
                            : -1;
    ls_set_signal_mask(SIG_SETMASK, mask, NULL);
    if (background.task < 0)
        background.running = 0;
    return background.task > 0;
}

void ls_task_end_background(void)
{
    if (background.task <= 0 || background.parent != ls_system_pid())
        return;
    /* It might have been stopped. */
    if (background.running)
        ls_syscall(SYS_kill, background.task, SIGKILL);
    while (ls_syscall(SYS_wait4, background.task, NULL, __WCLONE, NULL) == -EINTR)
        continue;
    background.task = 0;
}
