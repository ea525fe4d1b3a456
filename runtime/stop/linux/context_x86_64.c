#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "runtime/stop/linux/context.h"
#include "runtime/stop/linux/time_limits.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/os/threads.h"

enum {
    /* The kernel's own error: start again, unless a handler of the program runs first. */
    RESTART_UNLESS_HANDLED = 514,
    /* Up to the last AVX-512 register. Tile registers, which follow, hold no pointers. */
    VECTOR_STATE_BYTES = 2816,
    LEGACY_STATE_BYTES = 512,
    LEGACY_NOTE_OFFSET = 464,
    EXTENDED_STATE_MAGIC = 0x46505853,
    SYSCALL_LENGTH = 2,
    LONGEST_SETUP = 28,
};

const bool ls_context_forgets_call = false;

bool ls_context_from_ptrace(struct ls_stopped_thread *thread, const struct ls_blocked_call *seen,
                            struct ls_arena *arena)
{
    (void)seen;
    struct user_regs_struct r = {0};
    if (ls_syscall(SYS_ptrace, PTRACE_GETREGS, thread->id, 0, &r) != 0)
        return false;
    thread->registers =
        (struct ls_registers){{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
                               r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                              r.rip};
    thread->thread_pointer = r.fs_base;
    /* close() has done its work even when it fails. */
    if ((long)r.orig_rax >= 0 && r.orig_rax != SYS_close && (long)r.rax == -EINTR) {
        struct ls_interrupted_call call = {
            (long)r.orig_rax, r.rip, r.fs_base, {r.rdi, r.rsi, r.rdx, r.r10}};
        ls_keep_time_limit(&call);
        r.rdx = call.arguments[2];
        r.r10 = call.arguments[3];
        r.rax = (unsigned long)-RESTART_UNLESS_HANDLED;
        ls_syscall(SYS_ptrace, PTRACE_SETREGS, thread->id, 0, &r);
    }

    struct iovec state = {ls_arena_alloc(arena, VECTOR_STATE_BYTES, 1), VECTOR_STATE_BYTES};
    if (!state.iov_base ||
        (ls_syscall(SYS_ptrace, PTRACE_GETREGSET, thread->id, NT_X86_XSTATE, &state) != 0 &&
         ls_syscall(SYS_ptrace, PTRACE_GETFPREGS, thread->id, 0, state.iov_base) != 0))
        return false;
    thread->vector_registers = (struct ls_bytes){state.iov_base, state.iov_len};
    return true;
}

void ls_context_from_signal(struct ls_stopped_thread *thread, const ucontext_t *context)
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

/* The number in a "mov $NUMBER, %eax; syscall" that ends at `pc`, or -1. */
static long number_in_code(uintptr_t pc)
{
    uint8_t code[7];
    if (pc % 4096 < sizeof code)
        return -1;
    memcpy(code, (const void *)(pc - sizeof code), sizeof code);
    bool matches = code[0] == 0xb8 && !code[3] && !code[4] && code[5] == 0x0f && code[6] == 0x05;
    return matches ? code[1] | code[2] << 8 : -1;
}

/* glibc loads other registers between the two in these calls. The kernel does not say which call a
 * thread is in once the process has changed its user. */
static long number_further_back(uintptr_t pc)
{
    static const int waits[] = {SYS_ppoll,  SYS_epoll_pwait, SYS_recvfrom,
                                SYS_sendto, SYS_msgrcv,      SYS_futex};
    const uint8_t *syscall = (const uint8_t *)pc - SYSCALL_LENGTH;
    for (size_t back = 1; back <= LONGEST_SETUP && back + SYSCALL_LENGTH <= pc % 4096; back++) {
        const uint8_t *code = syscall - back;
        if (code[0] == 0x0f && code[1] == 0x05)
            break;
        for (size_t i = 0; code[0] == 0xb8 && back > sizeof(int) && i < LS_COUNT_OF(waits); i++)
            if (!memcmp(code + 1, &waits[i], sizeof(int)))
                return waits[i];
    }
    return -1;
}

static bool code_is(const uint8_t *code, const char *bytes, size_t size)
{
    return !memcmp(code, bytes, size);
}

/* From glibc 2.41 on, all calls that can be cancelled share one function, whose seventh argument is
 * the number. It makes the call itself, or else through a stub. */
static long number_on_stack(uintptr_t pc, const uintptr_t *sp)
{
    static const char itself[] = "\x48\x8b\x44\x24"; /* mov OFFSET(%rsp), %rax */
    static const char stub_end[] = "\x4c\x89\x5c\x24\x08\x0f\x05\xc3";
    static const char to_stub[] = "\x48\x8b\x74\x24"; /* mov OFFSET(%rsp), %rsi */
    enum { LOAD = sizeof itself, CALL = 5, MOVE = 3, MOST_MOVES = 5 };
    if (!ls_is_in_libc(pc))
        return -1;
    const uint8_t *code = (const uint8_t *)pc - SYSCALL_LENGTH - LOAD;
    if (code_is(code, itself, LOAD - 1))
        return (long)sp[code[LOAD - 1] / sizeof *sp];
    if (!code_is(code, stub_end, sizeof stub_end - 1) || !ls_is_in_libc(*sp))
        return -1;
    /* Only moves between registers may lie between the load and the call. */
    code = (const uint8_t *)*sp - CALL;
    for (int moves = 0; moves <= MOST_MOVES; moves++, code -= MOVE) {
        if (code_is(code - LOAD, to_stub, LOAD - 1))
            return (long)sp[1 + code[-1] / sizeof *sp];
        if ((code[-MOVE] & 0xf8) != 0x48 || code[1 - MOVE] != 0x89 || code[-1] < 0xc0)
            break;
    }
    return -1;
}

void ls_context_restart_call(ucontext_t *context, const struct ls_blocked_call *seen)
{
    greg_t *r = context->uc_mcontext.gregs;
    /* The syscall instruction leaves its return address in rcx. */
    if (r[REG_RAX] != -EINTR || r[REG_RCX] != r[REG_RIP])
        return;
    long number = number_in_code((uintptr_t)r[REG_RIP]);
    if (number < 0 && seen->pc == (uintptr_t)r[REG_RIP] && seen->sp == (uintptr_t)r[REG_RSP] &&
        seen->first_argument == (uintptr_t)r[REG_RDI])
        number = seen->number;
    if (number < 0)
        number = number_on_stack((uintptr_t)r[REG_RIP], (const uintptr_t *)r[REG_RSP]);
    if (number < 0)
        number = number_further_back((uintptr_t)r[REG_RIP]);
    if (number < 0 || number == SYS_close || number == SYS_restart_syscall)
        return;
    struct ls_interrupted_call call = {
        number, r[REG_RIP], ls_thread_pointer(), {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10]}};
    ls_keep_time_limit(&call);
    r[REG_RDX] = (greg_t)call.arguments[2];
    r[REG_R10] = (greg_t)call.arguments[3];
    r[REG_RAX] = number;
    r[REG_RIP] -= SYSCALL_LENGTH;
}
