#include <string.h>
#include <sys/user.h>

#include "command/outside/linux/program/processor.h"

const Elf64_Half ls_own_machine = EM_X86_64;

/* mov DISTANCE(%rip), %REGISTER */
bool ls_accessor_variables(const uint8_t code[LS_ACCESSOR_SIZE], uintptr_t address,
                           uintptr_t variables[2])
{
    enum { LOAD = 7, RETURN = 0xc3 };
    size_t found = 0;
    for (size_t at = 0; found < 2 && at + LOAD <= LS_ACCESSOR_SIZE && code[at] != RETURN; at++) {
        if (code[at] != 0x48 || code[at + 1] != 0x8b || (code[at + 2] & 0xc7) != 0x05)
            continue;
        int32_t distance;
        memcpy(&distance, code + at + LOAD - sizeof distance, sizeof distance);
        variables[found++] = address + at + LOAD + (uintptr_t)(intptr_t)distance;
        at += LOAD - 1;
    }
    return found == 2;
}

void ls_thread_from_status(struct ls_stopped_thread *thread, const struct elf_prstatus *status)
{
    struct user_regs_struct r;
    memcpy(&r, status->pr_reg, sizeof r);
    thread->registers =
        (struct ls_registers){{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
                               r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                              r.rip};
    thread->thread_pointer = r.fs_base;
}

void ls_thread_from_note(struct ls_stopped_thread *thread, Elf64_Word type, struct ls_bytes note)
{
    if (type == NT_X86_XSTATE || (type == NT_FPREGSET && !thread->vector_registers.size))
        thread->vector_registers = note;
}
