#include "runtime/stacks/frames.h"

#include "hook_support.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/side_stack.h"
#include "scanner/unwind/unwinder.h"

enum { KEY_SIZE = sizeof(uint64_t) + sizeof(uint32_t), BASE_REGISTER = 0x70, DEREFERENCE = 0x06 };

struct ls_hash_trie ls_frames = LS_HASH_TRIE(13);

/* Whether the expression is "frame pointer plus offset", followed by a load if `loads`. */
static bool is_from_fp(struct ls_cursor code, bool loads, int32_t *offset)
{
    bool matches = ls_cursor_u8(&code) == BASE_REGISTER + LS_REGISTER_FP;
    *offset = (int32_t)ls_cursor_leb128(&code, true);
    return matches && (!loads || ls_cursor_u8(&code) == DEREFERENCE) && !code.overran &&
           !ls_cursor_left(&code);
}

static enum ls_way_out simplify(const struct ls_cfi_row *row, struct ls_frame_rule *rule)
{
    const struct ls_cfi_rules *rules = &row->rules;
    struct ls_cfi_rule fp = rules->registers[LS_REGISTER_FP];
    struct ls_cfi_rule ra = rules->registers[row->return_register];
    if (row->is_signal_frame || ra.kind != LS_CFI_AT_OFFSET ||
        rules->registers[LS_REGISTER_SP].kind != LS_CFI_SAME)
        return LS_NEEDS_ALL_REGISTERS;
    rule->return_offset = ra.value;

    if (rules->cfa.kind == LS_CFI_IS_EXPRESSION) {
        bool realigned = is_from_fp(ls_cfi_expression(row, rules->cfa), true, &rule->cfa_offset) &&
                         fp.kind == LS_CFI_AT_EXPRESSION &&
                         is_from_fp(ls_cfi_expression(row, fp), false, &rule->fp_offset) &&
                         rule->fp_offset == 0;
        return realigned ? LS_THROUGH_FP : LS_NEEDS_ALL_REGISTERS;
    }
    rule->cfa_offset = rules->cfa_offset;
    rule->fp_offset = fp.kind == LS_CFI_AT_OFFSET ? fp.value : 0;
    if (fp.kind != LS_CFI_SAME && !rule->fp_offset)
        return LS_NEEDS_ALL_REGISTERS;
    if (rules->cfa.value == LS_REGISTER_SP)
        return LS_FROM_SP;
    return rules->cfa.value == LS_REGISTER_FP ? LS_FROM_FP : LS_NEEDS_ALL_REGISTERS;
}

static void find_way_out(struct ls_frame_rule *rule, uintptr_t address)
{
    struct ls_cfi_row row;
    enum ls_frame_lookup found = ls_unwind_lookup(address, &row);
    if (found == LS_FRAME_DESCRIBED)
        rule->way_out = (uint8_t)simplify(&row, rule);
    else if (found == LS_FRAME_OUTERMOST)
        rule->way_out = LS_OUTERMOST;
    else
        rule->way_out = LS_RECORD_TOPS_FRAME ? LS_NO_TABLES : LS_NEEDS_ALL_REGISTERS;
}

static void leave_by_record(struct ls_frame_rule *rule)
{
    rule->way_out = LS_FROM_FP;
    rule->cfa_offset = 2 * sizeof(uintptr_t);
    rule->fp_offset = -rule->cfa_offset;
    rule->return_offset = rule->fp_offset / 2;
}

static uint32_t find(const struct ls_code_frame *wanted, bool add)
{
    return ls_trie_find(&ls_frames, wanted, KEY_SIZE, sizeof *wanted, add);
}

struct sighting {
    uintptr_t address;
    uint8_t hook_plus_one;
    uint32_t id;
};

static void intern_new(void *argument)
{
    struct sighting *sighting = argument;
    struct ls_code_frame wanted = {.offset = sighting->address,
                                   .hook_plus_one = sighting->hook_plus_one};
    struct ls_loaded_module loaded = {0};
    if (ls_module_at(sighting->address, &loaded)) {
        wanted.offset -= loaded.slide;
        if (!(wanted.module = ls_module_id(&loaded)))
            return;
    }
    if (loaded.keeps_frame_records)
        leave_by_record(&wanted.rule);
    else
        find_way_out(&wanted.rule, sighting->address);
    sighting->id = find(&wanted, true);
}

static uint32_t intern(uintptr_t address, uint8_t hook_plus_one)
{
    struct sighting sighting = {address, hook_plus_one, 0};
    ls_on_side_stack(intern_new, &sighting);
    return sighting.id;
}

uint32_t ls_frame_if_known(uintptr_t address)
{
    struct ls_code_frame wanted = {.offset = address};
    struct ls_loaded_module loaded;
    if (ls_module_at(address, &loaded)) {
        wanted.offset -= loaded.slide;
        if (!(wanted.module = ls_module_if_known(&loaded)))
            return 0;
    }
    return find(&wanted, false);
}

uint32_t ls_frame_intern(uintptr_t address)
{
    uint32_t id = ls_frame_if_known(address);
    return id ? id : intern(address, 0);
}

uint32_t ls_hook_frame_id(enum ls_hook hook)
{
    static _Atomic uint32_t ids[LS_HOOK_COUNT];
    if (!ids[hook])
        ids[hook] = intern(ls_hook_address(hook), (uint8_t)(hook + 1));
    return ids[hook];
}
