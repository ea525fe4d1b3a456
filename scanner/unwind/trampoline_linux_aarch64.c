/* The kernel's trampoline has no tables, or before Linux 5.8 ones that skip the interrupted
 * function. qemu's lies outside any module. Both are the same two instructions. */
#include <signal.h>
#include <ucontext.h>

#include "scanner/pages/mappings.h"
#include "scanner/unwind/trampoline.h"

#define MOV_X8_SIGRETURN 0xd2801168U
#define SVC_0 0xd4000001U

/* What the stack pointer points to there. */
struct signal_frame {
    siginfo_t information;
    ucontext_t context;
};

#define SAVED(field) offsetof(struct signal_frame, context.uc_mcontext.field)

static bool holds(const struct ls_space *memory, uintptr_t address, uint32_t instruction)
{
    if (!memory)
        return ls_is_readable(address) && *(const uint32_t *)address == instruction;
    const uint32_t *code = ls_space_at(memory, address, sizeof *code);
    return code && *code == instruction;
}

static struct ls_cfi_rule at_offset(size_t offset)
{
    return (struct ls_cfi_rule){LS_CFI_AT_OFFSET, (int32_t)offset};
}

bool ls_trampoline_rules(const struct ls_space *memory, uintptr_t address, struct ls_cfi_row *row)
{
    uintptr_t start = ls_align_up(address, sizeof(uint32_t));
    /* Another signal can come between the two. */
    if (start == address && holds(memory, start, SVC_0))
        start -= sizeof(uint32_t);
    if (!holds(memory, start, MOV_X8_SIGRETURN) || !holds(memory, start + sizeof(uint32_t), SVC_0))
        return false;

    *row = (struct ls_cfi_row){.rules.cfa = {LS_CFI_IN_REGISTER, LS_REGISTER_SP},
                               .function = start,
                               .return_register = LS_REGISTER_PC,
                               .is_signal_frame = true};
    struct ls_cfi_rule *rules = row->rules.registers;
    for (size_t i = 0; i < LS_REGISTER_SP; i++)
        rules[i] = at_offset(SAVED(regs) + i * sizeof(uint64_t));
    rules[LS_REGISTER_SP] = at_offset(SAVED(sp));
    rules[LS_REGISTER_PC] = at_offset(SAVED(pc));
    /* The vector registers are the first record there. */
    size_t vectors = SAVED(__reserved) + offsetof(struct fpsimd_context, vregs);
    for (size_t i = LS_REGISTER_D8; i < LS_REGISTER_COUNT; i++)
        rules[i] = at_offset(vectors + (8 + i - LS_REGISTER_D8) * sizeof(__uint128_t));
    return true;
}
