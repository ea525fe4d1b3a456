#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/os/linux/registers.h"

enum {
    /* Up to the last AVX-512 register. Tile registers, which follow, hold no pointers. */
    VECTOR_STATE_BYTES = 2816,
    LEGACY_STATE_BYTES = 512,
    LEGACY_NOTE_OFFSET = 464,
    EXTENDED_STATE_MAGIC = 0x46505853,
};

bool ls_registers_from_ptrace(struct ls_stopped_thread *thread, struct ls_arena *arena)
{
    struct user_regs_struct r = {0};
    if (ls_syscall(SYS_ptrace, PTRACE_GETREGS, thread->id, 0, &r) != 0)
        return false;
    thread->registers =
        (struct ls_registers){{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
                               r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                              r.rip};
    thread->thread_pointer = r.fs_base;

    struct iovec state = {ls_arena_alloc(arena, VECTOR_STATE_BYTES, 1), VECTOR_STATE_BYTES};
    if (!state.iov_base ||
        (ls_syscall(SYS_ptrace, PTRACE_GETREGSET, thread->id, NT_X86_XSTATE, &state) != 0 &&
         ls_syscall(SYS_ptrace, PTRACE_GETFPREGS, thread->id, 0, state.iov_base) != 0))
        return false;
    thread->vector_registers = (struct ls_bytes){state.iov_base, state.iov_len};
    return true;
}

void ls_registers_from_signal(struct ls_stopped_thread *thread, const ucontext_t *context)
{
    static const int order[LS_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++)
        thread->registers.value[i] = (uintptr_t)context->uc_mcontext.gregs[order[i]];
    thread->registers.pc = thread->registers.value[LS_REGISTER_RETURN];

    const uint8_t *state = (const uint8_t *)context->uc_mcontext.fpregs;
    if (!state)
        return;
    struct {
        uint32_t magic, size;
    } note;
    memcpy(&note, state + LEGACY_NOTE_OFFSET, sizeof note);
    size_t size = note.magic == EXTENDED_STATE_MAGIC ? note.size : LEGACY_STATE_BYTES;
    thread->vector_registers = (struct ls_bytes){state, ls_min(size, VECTOR_STATE_BYTES)};
}
