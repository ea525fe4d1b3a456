/* A thread that does not run, as the kernel shows it. */
#ifndef LS_OS_REGISTERS_H
#define LS_OS_REGISTERS_H

#include "cpu.h"

struct ls_stopped_thread {
    uint64_t id;
    uintptr_t thread_pointer;
    struct ls_registers registers;
    struct ls_bytes vector_registers;
    bool is_at_call; /* Its pc is a return address, so it has no red zone. */

    /* For whoever stopped it. */
    int how, pending_signal;
};

#endif
