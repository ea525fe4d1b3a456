#include "command/explain/trace/linux/cpu_state.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>

enum {
    STATUS_REGISTER = 6,
    CONTROL_REGISTER = 7,
    STATUS_STEPPED = 1 << 14,
    ZERO_FLAG = 1 << 6,
    POINTER_GUARD = 0x30, /* In glibc's tcbhead_t. */
};

/* rdx, rcx, rsi, rdi, r8 and r9; and rax. */
const uint64_t ls_argument_registers = 0x336, ls_result_register = 1;

bool ls_cpu_state_read(int thread, struct ls_cpu_state *state)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, thread, NULL, &r) != 0)
        return false;
    *state = (struct ls_cpu_state){{{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                     r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                                    r.rip},
                                   r.fs_base,
                                   r.eflags};
    return true;
}

static size_t debug_register(unsigned number)
{
    return offsetof(struct user, u_debugreg) + number * sizeof(uintptr_t);
}

static bool poke(int thread, unsigned number, uintptr_t value)
{
    return ptrace(PTRACE_POKEUSER, thread, debug_register(number), value) == 0;
}

static uintptr_t control_of(unsigned number, enum ls_watch_kind kind)
{
    /* The length, which is 8 bytes for data, and then the condition. */
    static const uintptr_t fields[] = {
        [LS_WATCH_WRITE] = 0x9, [LS_WATCH_ACCESS] = 0xb, [LS_WATCH_EXECUTE] = 0};
    return kind ? 1U << 2 * number | fields[kind] << (16 + 4 * number) : 0;
}

/* The kernel checks a new address against the register's last length, even while it is disabled.
 * So one that is to hold an instruction gets its new kind first. */
bool ls_watches_set(int thread, const struct ls_watch armed[], const struct ls_watch wanted[])
{
    uintptr_t control = 0;
    bool good = true;
    for (unsigned at = 0; at < LS_WATCHES; at++) {
        control |= control_of(at, wanted[at].kind);
        if (wanted[at].kind && (!armed[at].kind || armed[at].address != wanted[at].address ||
                                armed[at].kind == LS_WATCH_EXECUTE))
            good &= poke(thread, at, ls_align_down(wanted[at].address, sizeof(uintptr_t)));
    }
    good = good && poke(thread, CONTROL_REGISTER, control);
    for (unsigned at = 0; at < LS_WATCHES; at++)
        if (wanted[at].kind == LS_WATCH_EXECUTE)
            good = good && poke(thread, at, wanted[at].address);
    return good;
}

unsigned ls_trap_causes(int thread, bool take)
{
    errno = 0;
    long status = ptrace(PTRACE_PEEKUSER, thread, debug_register(STATUS_REGISTER), NULL);
    if (errno)
        return 0;
    unsigned causes = (unsigned)(status & (LS_TRAP_STEPPED - 1)) |
                      (status & STATUS_STEPPED ? LS_TRAP_STEPPED : 0);
    if (causes && take)
        poke(thread, STATUS_REGISTER, 0);
    return causes;
}

uintptr_t ls_jump_guard(const struct ls_cpu_state *state)
{
    return state->thread_pointer ? state->thread_pointer + POINTER_GUARD : 0;
}

/* The length of a ModRM byte and what it brings along. */
static size_t operand_length(const uint8_t *modrm, size_t room)
{
    unsigned mode = *modrm >> 6, has_index = (*modrm & 7) == 4;
    unsigned base = has_index && room > 1 ? modrm[1] & 7 : *modrm & 7;
    return 1 + has_index + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

bool ls_swap_has_failed(const struct ls_cpu_state *state, const uint8_t before[LS_CODE_BEFORE])
{
    for (size_t at = 2; !(state->flags & ZERO_FLAG) && at < LS_CODE_BEFORE; at++)
        if (before[at - 2] == 0x0f && before[at - 1] == 0xb1 &&
            operand_length(before + at, LS_CODE_BEFORE - at) == LS_CODE_BEFORE - at)
            return true;
    return false;
}

/* `distance` is the last four bytes of an instruction that ends at `end`. */
static uintptr_t relative_to(uintptr_t end, const uint8_t *distance)
{
    int32_t signed_distance;
    memcpy(&signed_distance, distance, sizeof signed_distance);
    return end + (uintptr_t)(intptr_t)signed_distance;
}

uintptr_t ls_call_target(const uint8_t before[LS_CODE_BEFORE], uintptr_t end)
{
    return before[LS_CODE_BEFORE - 5] == 0xe8 ? relative_to(end, before + LS_CODE_BEFORE - 4) : 0;
}

uintptr_t ls_jump_target(const uint8_t code[LS_CODE_BEFORE], uintptr_t address)
{
    if (*code == 0xeb)
        return address + 2 + (uintptr_t)(intptr_t)(int8_t)code[1];
    return *code == 0xe9 ? relative_to(address + 5, code + 1) : 0;
}

/* jmp *entry(%rip), perhaps after endbr64 and with the prefix bnd. */
uintptr_t ls_stub_entry(const uint8_t code[LS_CODE_BEFORE], uintptr_t address)
{
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;
    at += code[at] == 0xf2;
    return code[at] == 0xff && code[at + 1] == 0x25 ? relative_to(address + at + 6, code + at + 2)
                                                    : 0;
}
