/* Watchpoints are not used here: they stop a thread before the access and not after it, and a
 * return address need not lie in memory. Blocks are followed through the allocator alone. */
#include "command/explain/trace/linux/cpu_state.h"

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

/* x0 to x7; and x0. */
const uint64_t ls_argument_registers = 0xff, ls_result_register = 1;

bool ls_cpu_state_read(int thread, struct ls_cpu_state *state)
{
    struct user_regs_struct general;
    *state = (struct ls_cpu_state){0};
    if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &(struct iovec){&general, sizeof general}))
        return false;
    memcpy(state->registers.value, general.regs, sizeof general.regs);
    state->registers.value[LS_REGISTER_SP] = general.sp;
    state->registers.pc = general.pc;
    state->flags = general.pstate;
    return !ptrace(PTRACE_GETREGSET, thread, NT_ARM_TLS,
                   &(struct iovec){&state->thread_pointer, sizeof state->thread_pointer});
}

bool ls_watches_set(int thread, const struct ls_watch armed[], const struct ls_watch wanted[])
{
    (void)thread, (void)armed, (void)wanted;
    return false;
}

unsigned ls_trap_causes(int thread, bool take)
{
    (void)thread, (void)take;
    return 0;
}

uintptr_t ls_jump_guard(const struct ls_cpu_state *state)
{
    (void)state;
    return 0;
}

bool ls_swap_has_failed(const struct ls_cpu_state *state, const uint8_t before[LS_CODE_BEFORE])
{
    (void)state, (void)before;
    return false;
}

/* B and BL differ in their top bit, and end with a signed number of instructions. */
static uintptr_t branch_target(const uint8_t *code, uintptr_t address, uint32_t operation)
{
    uint32_t instruction;
    memcpy(&instruction, code, sizeof instruction);
    return address % sizeof instruction == 0 && instruction >> 26 == operation
               ? address + (uintptr_t)((intptr_t)(int32_t)(instruction << 6) / 16)
               : 0;
}

uintptr_t ls_call_target(const uint8_t before[LS_CODE_BEFORE], uintptr_t end)
{
    return branch_target(before + LS_CODE_BEFORE - 4, end - 4, 0x25);
}

uintptr_t ls_jump_target(const uint8_t code[LS_CODE_BEFORE], uintptr_t address)
{
    return branch_target(code, address, 0x05);
}

/* Stubs are not followed, so of a chain that ends in a library only the first function is found. */
uintptr_t ls_stub_entry(const uint8_t code[LS_CODE_BEFORE], uintptr_t address)
{
    (void)code, (void)address;
    return 0;
}
