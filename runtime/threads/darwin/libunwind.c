/* The system's libunwind, which is part of libSystem and reads the compact unwind tables. */
#include <libunwind.h>

#include "cpu.h"
#include "runtime/host/platform.h"

enum { FRAMES_TO_SEARCH = 16 };

/* libunwind shares DWARF's numbers. Only AArch64 has registers from this index on: d8 and up. */
enum { FIRST_FLOAT_INDEX = 33, FIRST_SAVED_FLOAT = UNW_ARM64_D8 };

bool ls_libunwind_load(void)
{
    return true;
}

static uintptr_t register_of(unw_cursor_t *cursor, unw_regnum_t number)
{
    unw_word_t value = 0;
    unw_get_reg(cursor, number, &value);
    return value;
}

size_t ls_libunwind_walk(uintptr_t *addresses, size_t most)
{
    unw_context_t context;
    unw_cursor_t cursor;
    size_t count = 0;
    if (unw_getcontext(&context) || unw_init_local(&cursor, &context))
        return 0;
    for (uintptr_t pc;
         count < most && unw_step(&cursor) > 0 && (pc = register_of(&cursor, UNW_REG_IP));)
        addresses[count++] = ls_plain_code_address(pc) - 1;
    return count;
}

static uintptr_t saved_register(unw_cursor_t *cursor, unsigned index)
{
    union {
        unw_fpreg_t number;
        uintptr_t bits;
    } value = {0};
    if (index < FIRST_FLOAT_INDEX)
        return register_of(cursor, (unw_regnum_t)index);
    unw_get_fpreg(cursor, (unw_regnum_t)(index - FIRST_FLOAT_INDEX + FIRST_SAVED_FLOAT),
                  &value.number);
    return value.bits;
}

/* Frame records do not say where the other registers were saved. No hook here names a function. */
void ls_platform_unwind_to_caller(struct ls_registers *registers, uintptr_t function, uintptr_t sp)
{
    unw_context_t context;
    unw_cursor_t cursor;
    if (function || unw_getcontext(&context) || unw_init_local(&cursor, &context))
        return;
    for (size_t count = 0; register_of(&cursor, UNW_REG_SP) != sp; count++)
        if (count == FRAMES_TO_SEARCH || unw_step(&cursor) <= 0)
            return;
    *registers =
        (struct ls_registers){.pc = ls_plain_code_address(register_of(&cursor, UNW_REG_IP))};
    for (unsigned i = 0; i < LS_REGISTER_COUNT; i++)
        if (LS_CALLEE_SAVED >> i & 1)
            registers->value[i] = saved_register(&cursor, i);
    registers->value[LS_REGISTER_SP] = sp;
}
