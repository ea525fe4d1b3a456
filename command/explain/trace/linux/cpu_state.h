/* What tracing needs to know of the processor. Each has its own file. */
#ifndef LS_COMMAND_EXPLAIN_TRACE_CPU_STATE_H
#define LS_COMMAND_EXPLAIN_TRACE_CPU_STATE_H

#include "cpu.h"

enum { LS_WATCHES = 4 };

enum ls_watch_kind { LS_WATCH_NONE, LS_WATCH_WRITE, LS_WATCH_ACCESS, LS_WATCH_EXECUTE };

/* An aligned word, or an instruction. A thread stops after the access, or before the instruction.
 */
struct ls_watch {
    uintptr_t address;
    enum ls_watch_kind kind;
};

struct ls_cpu_state {
    struct ls_registers registers;
    uintptr_t thread_pointer, flags;
};

/* Masks of registers by their DWARF numbers. */
extern const uint64_t ls_argument_registers, ls_result_register;

/* All of these take a thread that is in a ptrace stop. */
bool ls_cpu_state_read(int thread, struct ls_cpu_state *state);

/* Changes the thread's watches from `armed` to `wanted`. Gives false if that cannot be done. */
bool ls_watches_set(int thread, const struct ls_watch armed[], const struct ls_watch wanted[]);

enum { LS_TRAP_STEPPED = 1 << LS_WATCHES };

/* A bit for each watch that has fired, and LS_TRAP_STEPPED. With `take` they are cleared. */
unsigned ls_trap_causes(int thread, bool take);

/* The word that longjmp reads before it leaves its caller's frame, or 0. */
uintptr_t ls_jump_guard(const struct ls_cpu_state *state);

enum { LS_CODE_BEFORE = 12 };

/* Whether the instruction that has just run was a compare-and-swap that changed nothing. */
bool ls_swap_has_failed(const struct ls_cpu_state *state, const uint8_t before[LS_CODE_BEFORE]);

/* Each gives 0 if the code is not of that kind: where a direct call that ends at `end` leads; where
 * a direct jump at `address` does; and which word a stub at `address` jumps through. */
uintptr_t ls_call_target(const uint8_t before[LS_CODE_BEFORE], uintptr_t end);
uintptr_t ls_jump_target(const uint8_t code[LS_CODE_BEFORE], uintptr_t address);
uintptr_t ls_stub_entry(const uint8_t code[LS_CODE_BEFORE], uintptr_t address);

#endif
