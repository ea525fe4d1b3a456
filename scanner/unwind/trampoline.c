/* For systems whose C library brings a trampoline that the unwinder can pass unaided. */
#include "scanner/unwind/trampoline.h"

bool ls_trampoline_rules(const struct ls_space *memory, uintptr_t address, struct ls_cfi_row *row)
{
    (void)memory;
    (void)address;
    (void)row;
    return false;
}
