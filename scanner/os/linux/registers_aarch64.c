#include <elf.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/os/linux/registers.h"

/* A header and 32 scalable registers of the greatest length. */
enum { VECTOR_STATE_BYTES = 16 + 32 * 256 };

static void copy_general(struct ls_stopped_thread *thread, const struct user_regs_struct *r)
{
    thread->registers = (struct ls_registers){.pc = r->pc};
    memcpy(thread->registers.value, r->regs, sizeof r->regs);
    thread->registers.value[LS_REGISTER_SP] = r->sp;
}

static bool transfer(long request, uint64_t id, long set, struct iovec *place)
{
    return ls_syscall(SYS_ptrace, request, id, set, place) == 0;
}

bool ls_registers_from_ptrace(struct ls_stopped_thread *thread, struct ls_arena *arena)
{
    struct user_regs_struct r = {0};
    struct iovec general = {&r, sizeof r};
    struct iovec pointer = {&thread->thread_pointer, sizeof thread->thread_pointer};
    if (!transfer(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &general) ||
        !transfer(PTRACE_GETREGSET, thread->id, NT_ARM_TLS, &pointer))
        return false;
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

void ls_registers_from_signal(struct ls_stopped_thread *thread, const ucontext_t *context)
{
    const mcontext_t *machine = &context->uc_mcontext;
    struct user_regs_struct r = {.sp = machine->sp, .pc = machine->pc};
    memcpy(r.regs, machine->regs, sizeof r.regs);
    copy_general(thread, &r);
    thread->vector_registers = saved_records(machine);
}
