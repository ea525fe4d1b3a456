#include "cpu.h"

bool ls_follows_call(uintptr_t address)
{
    if (address % sizeof(uint32_t))
        return false;
    uint32_t instruction = ((const uint32_t *)address)[-1];
    bool direct = (instruction & 0xfc000000) == 0x94000000;
    /* blr, and its forms that authenticate the target. */
    bool indirect = (instruction & 0xfefff000) == 0xd63f0000;
    return direct || indirect;
}

/* A local label, because ELF and Mach-O spell a hidden global one differently. */
__attribute__((visibility("hidden"))) void ls_switch_stack(void (*function)(void *), void *argument,
                                                           void *top) __asm__("ls_switch_stack");

__asm__(".text\n.p2align 2\n"
        "ls_switch_stack:\n"
        ".cfi_startproc\n"
        "stp x29, x30, [sp, -16]!\n"
        ".cfi_def_cfa_offset 16\n.cfi_offset 29, -16\n.cfi_offset 30, -8\n"
        "mov x29, sp\n.cfi_def_cfa 29, 16\n"
        "mov sp, x2\nmov x2, x0\nmov x0, x1\nblr x2\n"
        "mov sp, x29\nldp x29, x30, [sp], 16\n"
        ".cfi_def_cfa 31, 0\n.cfi_restore 29\n.cfi_restore 30\n"
        "ret\n"
        ".cfi_endproc\n");

void ls_call_on_stack(void (*function)(void *), void *argument, void *top)
{
    ls_switch_stack(function, argument, top);
}
