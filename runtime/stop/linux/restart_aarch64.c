#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "runtime/stop/linux/restart.h"
#include "runtime/stop/linux/time_limits.h"
#include "runtime/stop/linux/wrappers.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/os/threads.h"

enum { SYSCALL_NUMBER = 8, SYSCALL_LENGTH = 4 };

/* A call's result replaces its first argument, and the kernel shows the original only while the
 * call lasts. So it is no help to know the call from the function that made it. */
const bool ls_stop_forgets_call = true;

void ls_learn_wrappers(void)
{
}

static struct ls_interrupted_call call_in(const unsigned long long *r, uintptr_t sp, uintptr_t pc,
                                          const struct ls_blocked_call *seen)
{
    bool is_same = (long)r[0] == -EINTR && (long)r[SYSCALL_NUMBER] == seen->number &&
                   pc == seen->pc && sp == seen->sp;
    return (struct ls_interrupted_call){
        .number = is_same ? seen->number : -1,
        .pc = pc,
        .arguments = {seen->first_argument, r[1], r[2], r[3], r[4], r[5]}};
}

static void restart(struct ls_interrupted_call *call, unsigned long long *r, unsigned long long *pc)
{
    ls_keep_time_limit(call);
    memcpy(r, call->arguments, sizeof call->arguments);
    *pc -= SYSCALL_LENGTH;
}

void ls_restart_traced(const struct ls_stopped_thread *thread, const struct ls_blocked_call *seen)
{
    struct user_regs_struct r = {0};
    struct iovec general = {&r, sizeof r};
    if (thread->pending_signal || (long)thread->registers.value[0] != -EINTR ||
        ls_syscall(SYS_ptrace, PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &general))
        return;
    struct ls_interrupted_call call = call_in(r.regs, r.sp, r.pc, seen);
    call.thread_pointer = thread->thread_pointer;
    if (!ls_call_can_repeat(&call))
        return;
    restart(&call, r.regs, &r.pc);
    ls_syscall(SYS_ptrace, PTRACE_SETREGSET, thread->id, NT_PRSTATUS, &general);
}

void ls_restart_signalled(ucontext_t *context, const struct ls_blocked_call *seen)
{
    mcontext_t *machine = &context->uc_mcontext;
    struct ls_interrupted_call call = call_in(machine->regs, machine->sp, machine->pc, seen);
    call.thread_pointer = ls_thread_pointer();
    if (ls_call_can_repeat(&call) && !ls_program_may_own_interruption(&call, context, true))
        restart(&call, machine->regs, &machine->pc);
}
