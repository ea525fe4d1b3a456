/* The reader of unwind tables. The input is an .eh_frame_hdr and what follows it. */
#include "test/unit/scanner/fake_frame.h"
#include "test/unit/unit.h"

enum { FIRST_ENTRY = 12, ENTRY_BYTES = 8, MOST_ENTRIES = 16 };

static void check_rule(const struct ls_cfi_row *row, struct ls_cfi_rule rule)
{
    CHECK(rule.kind <= LS_CFI_IS_EXPRESSION);
    if (rule.kind != LS_CFI_AT_EXPRESSION && rule.kind != LS_CFI_IS_EXPRESSION)
        return;
    struct ls_cursor code = ls_cfi_expression(row, rule);
    CHECK(!code.overran && (uintptr_t)code.at >= row->tables.bounds.start &&
          (uintptr_t)code.end <= row->tables.bounds.end);
    uintptr_t value = 0;
    evaluate_in_fake_frame(code, &value);
}

static void look_up(struct ls_unwind_tables tables, uintptr_t pc)
{
    struct ls_cfi_row row;
    if (!ls_cfi_find(tables, pc, &row))
        return;
    CHECK(row.return_register < LS_REGISTER_COUNT);
    CHECK(row.rules.cfa.kind == LS_CFI_IN_REGISTER || row.rules.cfa.kind == LS_CFI_IS_EXPRESSION);
    check_rule(&row, row.rules.cfa);
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++)
        check_rule(&row, row.rules.registers[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uintptr_t start = (uintptr_t)data;
    struct ls_unwind_tables tables = {start, {start, start + size}};
    look_up(tables, start);
    /* Addresses in the functions that the search table names. */
    struct ls_cursor entries = ls_cursor_over(data, size);
    ls_cursor_take(&entries, FIRST_ENTRY);
    for (size_t i = 0; i < MOST_ENTRIES && ls_cursor_left(&entries); i++) {
        uintptr_t function = start + (uintptr_t)(int32_t)ls_cursor_uint(&entries, ENTRY_BYTES);
        for (uintptr_t offset = 0; offset < 1000; offset = 3 * offset + 1)
            look_up(tables, function + offset);
    }
    return 0;
}
