#include <errno.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "runtime/stop/linux/restart.h"
#include "runtime/stop/linux/time_limits.h"
#include "runtime/stop/linux/wrappers.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/os/threads.h"

/* The kernel's own error: start again, unless a handler of the program runs first. */
enum { RESTART_UNLESS_HANDLED = 514, SYSCALL_LENGTH = 2 };

const bool ls_stop_forgets_call = false;

/* A tracer sees the number in orig_rax, and -1 there once a handler has returned. */
void ls_restart_traced(const struct ls_stopped_thread *thread, const struct ls_blocked_call *seen)
{
    (void)seen;
    struct user_regs_struct r = {0};
    if ((long)thread->registers.value[0] != -EINTR ||
        ls_syscall(SYS_ptrace, PTRACE_GETREGS, thread->id, 0, &r))
        return;
    struct ls_interrupted_call call = {
        (long)r.orig_rax, r.rip, r.fs_base, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}};
    if (!ls_call_can_repeat(&call))
        return;
    ls_keep_time_limit(&call);
    r.rdx = call.arguments[2];
    r.r10 = call.arguments[3];
    r.rax = (unsigned long)-RESTART_UNLESS_HANDLED;
    ls_syscall(SYS_ptrace, PTRACE_SETREGS, thread->id, 0, &r);
}

/* A handler sees the result where the number was. */
static long number_of(const ucontext_t *context, const struct ls_blocked_call *seen)
{
    const greg_t *r = context->uc_mcontext.gregs;
    bool is_same = seen->number >= 0 && seen->pc == (uintptr_t)r[REG_RIP] &&
                   seen->sp == (uintptr_t)r[REG_RSP] &&
                   seen->first_argument == (uintptr_t)r[REG_RDI];
    return is_same ? seen->number : ls_call_of_wrapper(context);
}

void ls_restart_signalled(ucontext_t *context, const struct ls_blocked_call *seen)
{
    greg_t *r = context->uc_mcontext.gregs;
    /* The syscall instruction leaves its return address in rcx. */
    if (r[REG_RAX] != -EINTR || r[REG_RCX] != r[REG_RIP])
        return;
    struct ls_interrupted_call call = {
        number_of(context, seen),
        r[REG_RIP],
        ls_thread_pointer(),
        {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]}};
    if (!ls_call_can_repeat(&call) ||
        ls_program_may_own_interruption(&call, context, seen->number != LS_NOT_BLOCKED))
        return;
    ls_keep_time_limit(&call);
    r[REG_RDX] = (greg_t)call.arguments[2];
    r[REG_R10] = (greg_t)call.arguments[3];
    r[REG_RAX] = call.number;
    r[REG_RIP] -= SYSCALL_LENGTH;
}
