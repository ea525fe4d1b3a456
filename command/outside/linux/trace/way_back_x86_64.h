/* The signal frames through which a thread leaves an injection if nobody takes it out. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_TRACE_WAY_BACK_X86_64_H
#define LS_COMMAND_OUTSIDE_LINUX_TRACE_WAY_BACK_X86_64_H

#include <sys/user.h>
#include <ucontext.h>

#include "command/outside/linux/trace/injection.h"

enum { LS_LARGEST_VECTOR_STATE = 12 << 10 };

struct ls_thread_state {
    struct user_regs_struct registers;
    uint64_t blocked_signals;
    size_t vector_size;
    uint8_t vectors[LS_LARGEST_VECTOR_STATE];
};

/* The kernel's struct rt_sigframe, as far as it reads it. */
struct ls_signal_frame {
    uintptr_t return_address;
    unsigned long flags;
    uintptr_t link;
    stack_t signal_stack;
    mcontext_t machine;
    uint64_t blocked_signals;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): only the end may be left off. */
struct ls_way_back {
    struct ls_signal_frame of_clone, of_thread;
    stack_t answer; /* Room for what a call gives. */
    _Alignas(64) uint8_t vectors[LS_LARGEST_VECTOR_STATE + sizeof(uint32_t)];
};

/* Where it goes in the thread's stack, and how many of its bytes. */
struct ls_range ls_way_back_place(const struct ls_thread_state *state);

void ls_way_back_fill(struct ls_way_back *way, const struct ls_thread_state *state,
                      struct ls_gadgets gadgets);

#endif
