/* What portable code needs to know about AArch64. CMake puts this folder on the include path. */
#ifndef LS_CPU_H
#define LS_CPU_H

#include "scanner/base/common.h"

/* Registers go by their DWARF numbers: x0 to x30, sp and pc. Then come d8 to d15, which a call
 * preserves too, and in which compilers park pointers. */
enum {
    LS_REGISTER_COUNT = 41,
    LS_REGISTER_FP = 29,
    LS_REGISTER_RETURN = 30,
    LS_REGISTER_SP = 31,
    LS_REGISTER_PC = 32,
    LS_REGISTER_D8 = 33,
    /* A call leaves its return address in a register, not on the stack. */
    LS_HAS_LINK_REGISTER = true,
    /* How far before a return address its call instruction can start. */
    LS_LONGEST_CALL = 4,
    /* The index of a word at the thread pointer that glibc leaves zero: `private`. */
    LS_ZERO_WORD_AT_THREAD_POINTER = 1,
};

/* The two systems' calling conventions differ in these. */
#ifdef __APPLE__
enum { LS_RED_ZONE = 128, LS_RECORD_TOPS_FRAME = true };
#else
enum { LS_RED_ZONE = 0, LS_RECORD_TOPS_FRAME = false };
#endif

/* x19 to x29, and d8 to d15. */
#define LS_CALLEE_SAVED 0x1fe3ff80000ULL

/* The stack pointer at the call of the enclosing function. Clang's __builtin_dwarf_cfa() gives the
 * frame pointer on this processor. */
#ifdef __clang__
#define LS_CALLER_SP() ((uintptr_t)__builtin_sponentry())
#else
#define LS_CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())
#endif

/* Where the register of a DWARF number is kept, or LS_REGISTER_COUNT. */
LS_INLINE unsigned ls_register_index(uint64_t number)
{
    const uint64_t d8 = 72;
    if (number - d8 < LS_REGISTER_COUNT - LS_REGISTER_D8)
        return (unsigned)(number - d8) + LS_REGISTER_D8;
    return number <= LS_REGISTER_PC ? (unsigned)number : LS_REGISTER_COUNT;
}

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
                     "stp d8, d9, [%0, 33*8]\n\tstp d10, d11, [%0, 35*8]\n\t"
                     "stp d12, d13, [%0, 37*8]\n\tstp d14, d15, [%0, 39*8]\n\t"
                     "mov x16, sp\n\tstr x16, [%0, 31*8]\n\tadr x16, .\n\tstr x16, [%0, 41*8]"
                     :
                     : "r"(base)
                     : "x16", "memory");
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
