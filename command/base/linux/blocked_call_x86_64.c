#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "command/base/linux/blocked_call.h"
#include "scanner/base/system.h"

/* The kernel's own errors, with which it starts a call again. */
enum { FIRST_RESTART = 512, RESTART_UNLESS_HANDLED = 514, LAST_RESTART = 516 };
enum { MARK = 0xa, MARK_SHIFT = 60, DEADLINE_SHIFT = 32, DEADLINE_MASK = (1 << 28) - 1 };

long ls_interrupted_call(pid_t id, uintptr_t *second_argument)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, id, 0, &r) != 0 || -r.rax < FIRST_RESTART || -r.rax > LAST_RESTART)
        return -1;
    *second_argument = r.rsi;
    return (long)r.orig_rax;
}

/* Were its time limit to begin anew at each stop, a wait might never end. So its deadline goes in
 * the half of the register that the kernel ignores, for the next stop to find. */
static uint64_t with_time_left(uint64_t argument)
{
    uint64_t now = ls_system_monotonic_ns() / 1000000, left = (uint32_t)argument;
    if (left > DEADLINE_MASK / 2)
        return argument;
    if (argument >> MARK_SHIFT == MARK) {
        uint64_t until_deadline = ((argument >> DEADLINE_SHIFT) - now) & DEADLINE_MASK;
        left = until_deadline <= left ? until_deadline : 0;
    }
    return (uint64_t)MARK << MARK_SHIFT | ((now + left) & DEADLINE_MASK) << DEADLINE_SHIFT | left;
}

void ls_repeat_interrupted_call(pid_t id, struct ls_range c_library)
{
    struct user_regs_struct r;
    /* close() has done its work even when it fails. */
    if (ptrace(PTRACE_GETREGS, id, 0, &r) != 0 || (long)r.rax != -EINTR || (long)r.orig_rax < 0 ||
        r.orig_rax == SYS_close || r.orig_rax == SYS_restart_syscall)
        return;
    /* A call that is inlined elsewhere may count on its registers being kept. */
    if ((r.orig_rax == SYS_epoll_wait || r.orig_rax == SYS_epoll_pwait) &&
        ls_range_has(c_library, r.rip))
        r.r10 = with_time_left(r.r10);
    r.rax = (unsigned long)-RESTART_UNLESS_HANDLED;
    ptrace(PTRACE_SETREGS, id, 0, &r);
}
