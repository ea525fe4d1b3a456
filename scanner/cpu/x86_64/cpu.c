#include "cpu.h"

/* The length of an indirect call, from the bytes after its opcode. */
static int indirect_call_length(const uint8_t *operand)
{
    int mode = operand[0] >> 6;
    int base = operand[0] & 7;
    if (mode == 3)
        return 2;
    bool indexed = base == 4;
    bool absolute = mode == 0 && (indexed ? operand[1] & 7 : base) == 5;
    return 2 + indexed + (mode == 1) + (mode == 2 || absolute ? 4 : 0);
}

bool ls_follows_call(uintptr_t address)
{
    const uint8_t *end = (const uint8_t *)address;
    if (end[-5] == 0xe8)
        return true;
    for (int length = 2; length < LS_LONGEST_CALL; length++) {
        const uint8_t *call = end - length;
        bool has_index_byte = call[1] >> 6 != 3 && (call[1] & 7) == 4;
        if (call[0] == 0xff && (call[1] & 0x38) == 0x10 && (length > 2 || !has_index_byte) &&
            indirect_call_length(call + 1) == length)
            return true;
    }
    return false;
}

/* Local, for the directives that hide a global symbol are not the same in Mach-O. */
__attribute__((visibility("hidden"))) void ls_switch_stack(void (*)(void *), void *,
                                                           void *) __asm__("ls_switch_stack");

__asm__(".text\n"
        "ls_switch_stack:\n"
        ".cfi_startproc\n"
        "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\nmov %rdi, %rax\nmov %rsi, %rdi\ncall *%rax\n"
        "leave\n.cfi_def_cfa %rsp, 8\nret\n"
        ".cfi_endproc\n");

void ls_call_on_stack(void (*function)(void *), void *argument, void *top)
{
    ls_switch_stack(function, argument, top);
}
