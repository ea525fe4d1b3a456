/* Reads .eh_frame: how to get from one frame to its caller. It takes no lock and no memory. */
#ifndef LS_UNWIND_CFI_H
#define LS_UNWIND_CFI_H

#include "cpu.h"
#include "scanner/base/cursor.h"

struct ls_unwind_tables {
    uintptr_t header;       /* .eh_frame_hdr, or 0. */
    struct ls_range bounds; /* Nothing outside is read. */
};

/* The canonical frame address, or CFA, is the caller's stack pointer. */
enum ls_cfi_kind {
    LS_CFI_SAME,
    LS_CFI_UNDEFINED,
    LS_CFI_AT_OFFSET, /* Saved at CFA + value. */
    LS_CFI_IS_OFFSET,
    LS_CFI_IN_REGISTER,
    LS_CFI_AT_EXPRESSION,
    LS_CFI_IS_EXPRESSION,
};

struct ls_cfi_rule {
    enum ls_cfi_kind kind;
    int32_t value; /* For an expression, what ls_cfi_expression() takes. */
};

struct ls_cfi_rules {
    /* LS_CFI_IN_REGISTER, to which `cfa_offset` is added, or LS_CFI_IS_EXPRESSION. */
    struct ls_cfi_rule cfa;
    int32_t cfa_offset;
    struct ls_cfi_rule registers[LS_REGISTER_COUNT];
};

struct ls_cfi_row {
    struct ls_cfi_rules rules;
    struct ls_unwind_tables tables;
    uintptr_t function;
    unsigned return_register; /* The one that holds the caller's pc once the rules are applied. */
    bool is_signal_frame;
};

/* The rules in force at `pc`. Gives false if there are none or the tables are malformed. */
bool ls_cfi_find(struct ls_unwind_tables tables, uintptr_t pc, struct ls_cfi_row *row);

struct ls_cursor ls_cfi_expression(const struct ls_cfi_row *row, struct ls_cfi_rule rule);

/* Gives the bytes of stack or code at `range`, or NULL. It may be slow. */
struct ls_stack_reader {
    const void *(*bytes_at)(void *context, struct ls_range range);
    void *context;
};

LS_INLINE bool ls_read_word(const struct ls_stack_reader *reader, uintptr_t address,
                            uintptr_t *word)
{
    if (!address || address % sizeof *word || address > UINTPTR_MAX - sizeof *word)
        return false;
    const uintptr_t *found =
        reader->bytes_at(reader->context, (struct ls_range){address, address + sizeof *word});
    if (found)
        *word = *found;
    return found;
}

/* Runs a DWARF expression, with `*value` as the first operand, and leaves the result there. */
bool ls_cfi_evaluate(struct ls_cursor code, const struct ls_registers *registers,
                     const struct ls_stack_reader *reader, uintptr_t *value);

#endif
