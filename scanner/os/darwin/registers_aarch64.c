#include "scanner/os/darwin/mach.h"

kern_return_t ls_read_registers(thread_t port, struct ls_stopped_thread *thread,
                                struct ls_arena *arena)
{
    arm_thread_state64_t state = {0};
    mach_msg_type_number_t count = ARM_THREAD_STATE64_COUNT;
    kern_return_t result =
        thread_get_state(port, ARM_THREAD_STATE64, (thread_state_t)&state, &count);
    uintptr_t *value = thread->registers.value;
    for (size_t i = 0; i < LS_COUNT_OF(state.__x); i++)
        value[i] = state.__x[i];
    value[LS_REGISTER_FP] = arm_thread_state64_get_fp(state);
    value[LS_REGISTER_RETURN] = arm_thread_state64_get_lr(state);
    value[LS_REGISTER_SP] = arm_thread_state64_get_sp(state);
    thread->registers.pc = ls_plain_code_address(arm_thread_state64_get_pc(state));
    thread->vector_registers =
        ls_thread_state(port, ARM_NEON_STATE64, ARM_NEON_STATE64_COUNT, arena);
    return result;
}
