/* A stack of a few words for DWARF expressions to read, and registers that point into it. */
#ifndef LS_TEST_UNIT_SCANNER_FAKE_FRAME_H
#define LS_TEST_UNIT_SCANNER_FAKE_FRAME_H

#include "scanner/unwind/cfi.h"

static const uintptr_t fake_stack[4] = {100, 101, 102, 103};

static inline const void *in_fake_stack(void *context, struct ls_range range)
{
    (void)context;
    bool inside = range.start >= (uintptr_t)fake_stack &&
                  range.end <= (uintptr_t)(fake_stack + LS_COUNT_OF(fake_stack));
    return inside ? (const void *)range.start : NULL;
}

/* Register n points to word n. */
static inline bool evaluate_in_fake_frame(struct ls_cursor code, uintptr_t *value)
{
    struct ls_registers registers = {0};
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++)
        registers.value[i] = (uintptr_t)fake_stack + i * sizeof(uintptr_t);
    return ls_cfi_evaluate(code, &registers, &(struct ls_stack_reader){in_fake_stack, NULL}, value);
}

#endif
