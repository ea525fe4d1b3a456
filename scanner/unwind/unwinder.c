#include "scanner/unwind/unwinder.h"

#include "scanner/base/sort.h"
#include "scanner/libc/modules.h"
#include "scanner/unwind/trampoline.h"

/* Tables hold only distances, so those of another process are read as if its module lay here,
 * `shift` away from its own addresses. */
struct tables {
    struct ls_unwind_tables here;
    uintptr_t shift;
};

static struct tables own_tables(uintptr_t address)
{
    struct ls_loaded_module module;
    if (!ls_module_at(address, &module) || module.keeps_frame_records)
        return (struct tables){0};
    /* An executable with gaps is found by the segment, and its tables lie in another. */
    bool inside = ls_range_has(module.span, module.unwind_header);
    return (struct tables){
        {module.unwind_header, inside ? module.span : (struct ls_range){1, UINTPTR_MAX}}, 0};
}

static struct tables foreign_tables(const struct ls_foreign_code *code, uintptr_t address)
{
    size_t before = LS_COUNT_UP_TO(&code->modules, address);
    if (!before || !ls_range_has(code->modules.items[before - 1].span, address))
        return (struct tables){0};
    uintptr_t header = code->modules.items[before - 1].unwind_header;
    const struct ls_piece *piece =
        ls_space_piece(code->memory, (struct ls_range){header, header + 1});
    if (!piece)
        return (struct tables){0};
    uintptr_t shift = piece->shift;
    return (struct tables){{header + shift, {piece->range.start + shift, piece->range.end + shift}},
                           shift};
}

static bool find_row(struct tables tables, uintptr_t address, struct ls_cfi_row *row)
{
    if (!tables.here.header || !ls_cfi_find(tables.here, address + tables.shift, row))
        return false;
    row->function -= tables.shift;
    return true;
}

static enum ls_frame_lookup look_in_tables(const struct ls_foreign_code *foreign, uintptr_t address,
                                           struct ls_cfi_row *row)
{
    struct tables tables = foreign ? foreign_tables(foreign, address) : own_tables(address);
    if (find_row(tables, address, row))
        return row->rules.registers[row->return_register].kind == LS_CFI_UNDEFINED
                   ? LS_FRAME_OUTERMOST
                   : LS_FRAME_DESCRIBED;
    /* The loader's entry point, under the libraries' constructors, is its only code without. */
    if (tables.here.header && ls_range_has(foreign ? foreign->loader : ls_loader_span(), address))
        return LS_FRAME_OUTERMOST;
    /* A return to the start of a function was planted, as makecontext does under a coroutine. */
    return find_row(tables, address + 1, row) ? LS_FRAME_OUTERMOST : LS_FRAME_UNKNOWN;
}

static enum ls_frame_lookup look_up(const struct ls_foreign_code *foreign, uintptr_t address,
                                    struct ls_cfi_row *row)
{
    enum ls_frame_lookup found = look_in_tables(foreign, address, row);
    bool is_ordinary = found == LS_FRAME_DESCRIBED && !row->is_signal_frame;
    return !is_ordinary && ls_trampoline_rules(foreign ? foreign->memory : NULL, address, row)
               ? LS_FRAME_DESCRIBED
               : found;
}

enum ls_frame_lookup ls_unwind_lookup(uintptr_t address, struct ls_cfi_row *row)
{
    return look_up(NULL, address, row);
}

bool ls_is_return_address(const struct ls_stack_reader *reader, uintptr_t address)
{
    const char *call = address > LS_LONGEST_CALL
                           ? reader->bytes_at(reader->context,
                                              (struct ls_range){address - LS_LONGEST_CALL, address})
                           : NULL;
    return call && ls_follows_call((uintptr_t)(call + LS_LONGEST_CALL));
}

bool ls_is_frame_record(const struct ls_stack_reader *reader, uintptr_t frame, uintptr_t sp)
{
    uintptr_t word;
    return frame - sp <= LS_LARGEST_FRAME_WITHOUT_TABLES && ls_read_word(reader, frame, &word) &&
           ls_read_word(reader, frame + sizeof word, &word) &&
           ls_is_return_address(reader, ls_plain_code_address(word));
}

static enum ls_unwind_result follow_frame_pointer(struct ls_unwinder *unwinder)
{
    uintptr_t *value = unwinder->registers.value;
    uintptr_t frame = value[LS_REGISTER_FP];
    uintptr_t record[2];
    if (!ls_is_frame_record(&unwinder->reader, frame, value[LS_REGISTER_SP]) ||
        !ls_read_word(&unwinder->reader, frame, &record[0]) ||
        !ls_read_word(&unwinder->reader, frame + sizeof frame, &record[1]))
        return LS_UNWIND_LOST;
    value[LS_REGISTER_FP] = record[0];
    value[LS_REGISTER_SP] = frame + sizeof record;
    unwinder->registers.pc = value[LS_REGISTER_RETURN] = ls_plain_code_address(record[1]);
    unwinder->interrupted = false;
    unwinder->followed_frame_pointer = true;
    unwinder->sp_is_too_low = !LS_RECORD_TOPS_FRAME;
    return LS_UNWIND_STEPPED;
}

/* Code without tables that has not made a frame, such as a PLT entry, still has its caller in the
 * link register. Once it has made a frame, the register repeats the record or points to itself. */
static bool follow_link_register(struct ls_unwinder *unwinder, struct ls_cfi_row *scratch)
{
    uintptr_t *value = unwinder->registers.value;
    uintptr_t link = ls_plain_code_address(value[LS_REGISTER_RETURN]);
    uintptr_t recorded = 0;
    if (!unwinder->interrupted ||
        look_in_tables(unwinder->foreign, link - 1, scratch) != LS_FRAME_DESCRIBED ||
        !ls_is_return_address(&unwinder->reader, link) ||
        (ls_read_word(&unwinder->reader, value[LS_REGISTER_FP] + sizeof link, &recorded) &&
         ls_plain_code_address(recorded) == link))
        return false;
    unwinder->registers.pc = link;
    unwinder->interrupted = false;
    unwinder->followed_frame_pointer = true;
    return true;
}

/* Finds the stack pointer from the frame pointer, if the rules say where that one's record is. */
static bool recover_sp(struct ls_unwinder *unwinder, const struct ls_cfi_row *row)
{
    uintptr_t *value = unwinder->registers.value;
    const struct ls_cfi_rules *rules = &row->rules;
    if (rules->cfa.kind != LS_CFI_IN_REGISTER || rules->cfa.value != LS_REGISTER_SP)
        return true;
    struct ls_cfi_rule fp = rules->registers[LS_REGISTER_FP];
    struct ls_cfi_rule link = rules->registers[row->return_register];
    uintptr_t sp = value[LS_REGISTER_FP] - (uintptr_t)((intptr_t)fp.value + rules->cfa_offset);
    if (fp.kind != LS_CFI_AT_OFFSET || link.kind != LS_CFI_AT_OFFSET ||
        (intptr_t)link.value - fp.value != sizeof sp || sp < value[LS_REGISTER_SP] ||
        !ls_is_frame_record(&unwinder->reader, value[LS_REGISTER_FP], sp))
        return false;
    value[LS_REGISTER_SP] = sp;
    return true;
}

static bool apply_rule(const struct ls_unwinder *unwinder, const struct ls_cfi_row *row,
                       struct ls_cfi_rule rule, uintptr_t cfa, uintptr_t *value,
                       uintptr_t *saved_at)
{
    uintptr_t result = cfa;
    if (rule.kind == LS_CFI_SAME)
        return true;
    if (rule.kind == LS_CFI_UNDEFINED) {
        result = 0;
    } else if (rule.kind == LS_CFI_IN_REGISTER) {
        if ((uint32_t)rule.value >= LS_REGISTER_COUNT)
            return false;
        result = unwinder->registers.value[rule.value];
    } else if (rule.kind == LS_CFI_AT_OFFSET || rule.kind == LS_CFI_IS_OFFSET) {
        result += (uintptr_t)(intptr_t)rule.value;
    } else if (!ls_cfi_evaluate(ls_cfi_expression(row, rule), &unwinder->registers,
                                &unwinder->reader, &result)) {
        return false;
    }
    if (rule.kind != LS_CFI_AT_OFFSET && rule.kind != LS_CFI_AT_EXPRESSION) {
        *value = result;
        return true;
    }
    *saved_at = result;
    return ls_read_word(&unwinder->reader, result, value);
}

enum ls_unwind_result ls_unwind_step(struct ls_unwinder *unwinder)
{
    memset(unwinder->saved_at, 0, sizeof unwinder->saved_at);
    struct ls_cfi_row row;
    enum ls_frame_lookup found = look_up(unwinder->foreign, ls_unwinder_address(unwinder), &row);
    unwinder->function = found == LS_FRAME_UNKNOWN ? 0 : row.function;
    if (found == LS_FRAME_OUTERMOST)
        return LS_UNWIND_END;
    if (found == LS_FRAME_UNKNOWN)
        return LS_HAS_LINK_REGISTER && follow_link_register(unwinder, &row)
                   ? LS_UNWIND_STEPPED
                   : follow_frame_pointer(unwinder);
    if (unwinder->sp_is_too_low && !recover_sp(unwinder, &row))
        return LS_UNWIND_LOST;
    /* The call that this frame made has overwritten a link register that it did not save. */
    if (!unwinder->interrupted && row.return_register == LS_REGISTER_RETURN &&
        row.rules.registers[LS_REGISTER_RETURN].kind == LS_CFI_SAME)
        return LS_UNWIND_LOST;

    uintptr_t cfa = 0;
    uintptr_t unused;
    if (!apply_rule(unwinder, &row, row.rules.cfa, 0, &cfa, &unused))
        return LS_UNWIND_LOST;
    if (row.rules.cfa.kind == LS_CFI_IN_REGISTER)
        cfa += (uintptr_t)(intptr_t)row.rules.cfa_offset;
    struct ls_registers caller = unwinder->registers;
    caller.value[LS_REGISTER_SP] = cfa;
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++)
        if (!apply_rule(unwinder, &row, row.rules.registers[i], cfa, &caller.value[i],
                        &unwinder->saved_at[i]))
            return LS_UNWIND_LOST;

    caller.pc = ls_plain_code_address(caller.value[row.return_register]);
    if (!caller.pc)
        return LS_UNWIND_END;
    if (caller.pc == unwinder->registers.pc &&
        caller.value[LS_REGISTER_SP] == unwinder->registers.value[LS_REGISTER_SP])
        return LS_UNWIND_LOST;
    unwinder->registers = caller;
    unwinder->interrupted = row.is_signal_frame;
    unwinder->sp_is_too_low = false;
    return LS_UNWIND_STEPPED;
}
