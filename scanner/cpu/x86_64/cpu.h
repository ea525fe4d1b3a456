/* What portable code needs to know about x86-64. CMake puts this folder on the include path. */
#ifndef LS_CPU_H
#define LS_CPU_H

#include "scanner/base/common.h"

/* Registers go by their DWARF numbers. */
enum {
    LS_REGISTER_COUNT = 17,
    LS_REGISTER_FP = 6,
    LS_REGISTER_SP = 7,
    LS_REGISTER_RETURN = 16,
    LS_RED_ZONE = 128,
    LS_HAS_LINK_REGISTER = false,
    /* The caller's stack pointer lies just above the saved frame pointer and return address. */
    LS_RECORD_TOPS_FRAME = true,
    /* The index of a word at the thread pointer that glibc leaves zero: `sysinfo`. */
    LS_ZERO_WORD_AT_THREAD_POINTER = 4,
    /* How far before a return address its call instruction can start. */
    LS_LONGEST_CALL = 8,
};

/* rbx, rbp and r12 to r15. */
#define LS_CALLEE_SAVED 0xf048ULL

/* The stack pointer at the call of the enclosing function. */
#define LS_CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())

/* Where the register of a DWARF number is kept, or LS_REGISTER_COUNT. */
LS_INLINE unsigned ls_register_index(uint64_t number)
{
    return (unsigned)ls_min(number, LS_REGISTER_COUNT);
}

struct ls_registers {
    uintptr_t value[LS_REGISTER_COUNT];
    uintptr_t pc;
};

/* Stores the registers that unwinding needs, and zeroes the rest. */
LS_INLINE void ls_capture_registers(struct ls_registers *registers)
{
    *registers = (struct ls_registers){0};
    __asm__ volatile("mov %%rbx, 3*8(%0)\n\tmov %%rbp, 6*8(%0)\n\tmov %%rsp, 7*8(%0)\n\t"
                     "mov %%r12, 12*8(%0)\n\tmov %%r13, 13*8(%0)\n\t"
                     "mov %%r14, 14*8(%0)\n\tmov %%r15, 15*8(%0)\n\t"
                     "lea 0(%%rip), %%rax\n\tmov %%rax, 17*8(%0)"
                     :
                     : "D"(registers)
                     : "rax", "memory");
}

/* Removes what the processor adds to a saved return address. */
LS_INLINE uintptr_t ls_plain_code_address(uintptr_t address)
{
    return address;
}

LS_INLINE void ls_cpu_relax(void)
{
    __builtin_ia32_pause();
}

/* Whether the LS_LONGEST_CALL bytes before `address`, which must be readable, end in a call. */
bool ls_follows_call(uintptr_t address);

/* Calls `function` with the stack pointer at `top`. */
void ls_call_on_stack(void (*function)(void *), void *argument, void *top);

#endif
