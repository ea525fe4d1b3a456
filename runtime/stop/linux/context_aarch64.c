#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "runtime/stop/linux/context.h"
#include "runtime/stop/linux/time_limits.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/os/threads.h"

enum {
    /* A header and 32 scalable registers of the greatest length. */
    VECTOR_STATE_BYTES = 16 + 32 * 256,
    SYSCALL_NUMBER = 8,
    SYSCALL_LENGTH = 4,
};

/* A call's result replaces its first argument, and the kernel shows the original only while the
 * call lasts. */
const bool ls_context_forgets_call = true;

typedef struct user_regs_struct general_registers;

static void copy_general(struct ls_stopped_thread *thread, const general_registers *r)
{
    thread->registers = (struct ls_registers){.pc = r->pc};
    memcpy(thread->registers.value, r->regs, sizeof r->regs);
    thread->registers.value[LS_REGISTER_SP] = r->sp;
}

static bool restart_call(general_registers *r, const struct ls_blocked_call *seen,
                         uintptr_t thread_pointer)
{
    /* close() has done its work even when it fails. */
    if ((long)r->regs[0] != -EINTR || seen->number < 0 || seen->number == SYS_close ||
        (long)r->regs[SYSCALL_NUMBER] != seen->number || seen->number == SYS_restart_syscall ||
        r->pc != seen->pc || r->sp != seen->sp)
        return false;
    struct ls_interrupted_call call = {seen->number,
                                       r->pc,
                                       thread_pointer,
                                       {seen->first_argument, r->regs[1], r->regs[2], r->regs[3]}};
    ls_keep_time_limit(&call);
    memcpy(r->regs, call.arguments, sizeof call.arguments);
    r->pc -= SYSCALL_LENGTH;
    return true;
}

static bool transfer(long request, uint64_t id, long set, struct iovec *place)
{
    return ls_syscall(SYS_ptrace, request, id, set, place) == 0;
}

bool ls_context_from_ptrace(struct ls_stopped_thread *thread, const struct ls_blocked_call *seen,
                            struct ls_arena *arena)
{
    general_registers r = {0};
    struct iovec general = {&r, sizeof r};
    struct iovec pointer = {&thread->thread_pointer, sizeof thread->thread_pointer};
    if (!transfer(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &general) ||
        !transfer(PTRACE_GETREGSET, thread->id, NT_ARM_TLS, &pointer))
        return false;
    if (!thread->pending_signal && restart_call(&r, seen, thread->thread_pointer))
        transfer(PTRACE_SETREGSET, thread->id, NT_PRSTATUS, &general);
    copy_general(thread, &r);

    struct iovec state = {ls_arena_alloc(arena, VECTOR_STATE_BYTES, 1), VECTOR_STATE_BYTES};
    if (!state.iov_base || (!transfer(PTRACE_GETREGSET, thread->id, NT_ARM_SVE, &state) &&
                            !transfer(PTRACE_GETREGSET, thread->id, NT_PRFPREG, &state)))
        return false;
    thread->vector_registers = (struct ls_bytes){state.iov_base, state.iov_len};
    return true;
}

/* The records of the vector registers. The room after them holds stale words of the stack. */
static struct ls_bytes saved_records(const mcontext_t *machine)
{
    const uint8_t *start = machine->__reserved;
    size_t used = 0;
    while (used + sizeof(struct _aarch64_ctx) <= sizeof machine->__reserved) {
        const struct extra_context *record = (const struct extra_context *)(start + used);
        if (!record->head.size)
            break;
        /* What did not fit follows at once. */
        if (record->head.magic == EXTRA_MAGIC)
            return (struct ls_bytes){start, record->datap + record->size - (uintptr_t)start};
        used += record->head.size;
    }
    return (struct ls_bytes){start, used};
}

static general_registers general_in(const mcontext_t *machine)
{
    general_registers r = {.sp = machine->sp, .pc = machine->pc};
    memcpy(r.regs, machine->regs, sizeof r.regs);
    return r;
}

void ls_context_from_signal(struct ls_stopped_thread *thread, const ucontext_t *context)
{
    general_registers r = general_in(&context->uc_mcontext);
    copy_general(thread, &r);
    thread->vector_registers = saved_records(&context->uc_mcontext);
}

void ls_context_restart_call(ucontext_t *context, const struct ls_blocked_call *seen)
{
    general_registers r = general_in(&context->uc_mcontext);
    if (restart_call(&r, seen, ls_thread_pointer())) {
        memcpy(context->uc_mcontext.regs, r.regs, sizeof r.regs);
        context->uc_mcontext.pc = r.pc;
    }
}
