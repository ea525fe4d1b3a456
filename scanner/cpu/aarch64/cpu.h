/* What portable code needs to know about AArch64. CMake puts this folder on the include path. */
#ifndef LS_CPU_H
#define LS_CPU_H

#include "scanner/base/common.h"

/* Registers go by their DWARF numbers: x0 to x30, then sp. */
enum {
    LS_REGISTER_COUNT = 32,
    LS_REGISTER_FP = 29,
    LS_REGISTER_RETURN = 30,
    LS_REGISTER_SP = 31,
    /* Darwin's. Linux has none. */
    LS_RED_ZONE = 128,
    /* How far before a return address its call instruction can start. */
    LS_LONGEST_CALL = 4,
};

/* x19 to x29. */
#define LS_CALLEE_SAVED 0x3ff80000ULL

struct ls_registers {
    uintptr_t value[LS_REGISTER_COUNT];
    uintptr_t pc;
};

/* Stores the registers that unwinding needs, and zeroes the rest. */
LS_INLINE void ls_capture_registers(struct ls_registers *registers)
{
    *registers = (struct ls_registers){0};
    register struct ls_registers *base __asm__("x0") = registers;
    __asm__ volatile("stp x19, x20, [%0, 19*8]\n\tstp x21, x22, [%0, 21*8]\n\t"
                     "stp x23, x24, [%0, 23*8]\n\tstp x25, x26, [%0, 25*8]\n\t"
                     "stp x27, x28, [%0, 27*8]\n\tstp x29, x30, [%0, 29*8]\n\t"
                     "mov x16, sp\n\tadr x17, .\n\tstp x16, x17, [%0, 31*8]"
                     :
                     : "r"(base)
                     : "x16", "x17", "memory");
}

/* Removes what the processor adds to a saved return address. */
LS_INLINE uintptr_t ls_plain_code_address(uintptr_t address)
{
    /* xpaclri, which does nothing on a processor without pointer authentication. */
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link));
    return link;
}

LS_INLINE void ls_cpu_relax(void)
{
    __asm__ volatile("yield");
}

/* Whether the LS_LONGEST_CALL bytes before `address`, which must be readable, end in a call. */
bool ls_follows_call(uintptr_t address);

/* Calls `function` with the stack pointer at `top`. */
void ls_call_on_stack(void (*function)(void *), void *argument, void *top);

#endif
