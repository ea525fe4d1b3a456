#include "scanner/os/darwin/mach.h"

kern_return_t ls_read_registers(thread_t port, struct ls_stopped_thread *thread,
                                struct ls_arena *arena)
{
    x86_thread_state64_t s = {0};
    mach_msg_type_number_t count = x86_THREAD_STATE64_COUNT;
    kern_return_t result = thread_get_state(port, x86_THREAD_STATE64, (thread_state_t)&s, &count);
    thread->registers = (struct ls_registers){{s.__rax, s.__rdx, s.__rcx, s.__rbx, s.__rsi, s.__rdi,
                                               s.__rbp, s.__rsp, s.__r8, s.__r9, s.__r10, s.__r11,
                                               s.__r12, s.__r13, s.__r14, s.__r15, s.__rip},
                                              s.__rip};
    thread->vector_registers = ls_thread_state(port, x86_AVX_STATE64, x86_AVX_STATE64_COUNT, arena);
    if (!thread->vector_registers.size)
        thread->vector_registers =
            ls_thread_state(port, x86_FLOAT_STATE64, x86_FLOAT_STATE64_COUNT, arena);
    return result;
}
