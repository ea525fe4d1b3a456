#include "command/outside/linux/trace/safe_point.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>

#include "command/base/linux/blocked_call.h"
#include "command/outside/linux/trace/injection.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/registers.h"

enum {
    SHORTEST_NUDGE_US = 10,
    LONGEST_NUDGE_US = 500,
    LONGEST_PAUSE_MS = 250,
    REST_US = 50000,
    PATIENCE_MS = 5000,
    WINDOW = 4096,
    LISTER_SIZE = 768,
};

struct live_stack {
    int memory;
    uintptr_t start;
    _Alignas(uintptr_t) uint8_t bytes[WINDOW];
};

static const void *bytes_at(void *context, struct ls_range range)
{
    struct live_stack *stack = context;
    uintptr_t start = ls_align_down(range.start, WINDOW);
    if (range.end - start > WINDOW)
        return NULL;
    if (start != stack->start)
        stack->start = ls_memory_read(&stack->memory, start, stack->bytes, WINDOW) ? start : 1;
    return start == stack->start ? stack->bytes + (range.start - start) : NULL;
}

/* Asleep in the kernel, and not for one of the C library's inner locks. */
static bool is_waiting(pid_t id)
{
    uintptr_t operation = 0;
    long call = ls_interrupted_call(id, &operation);
    return call >= 0 && call != SYS_mmap && call != SYS_munmap && call != SYS_mremap &&
           call != SYS_mprotect && call != SYS_madvise && call != SYS_clone &&
           (call != SYS_futex || (operation & FUTEX_CMD_MASK) != FUTEX_WAIT);
}

static bool read_registers(pid_t id, struct ls_registers *registers)
{
    struct ls_arena scratch = {0};
    struct ls_stopped_thread state = {.id = (uint64_t)id};
    bool is_read = ls_registers_from_ptrace(&state, &scratch);
    ls_arena_release(&scratch);
    *registers = state.registers;
    return is_read;
}

static bool is_under(const struct ls_captive *captive, const struct ls_program *program,
                     const struct ls_registers *registers, const struct ls_range *ranges,
                     size_t count)
{
    struct live_stack stack;
    stack.memory = captive->memory;
    stack.start = 1;
    return ls_program_is_under(program, registers, (struct ls_stack_reader){bytes_at, &stack},
                               ranges, count);
}

static bool is_outside_malloc(const struct ls_captive *captive, const struct ls_program *program,
                              pid_t id)
{
    const struct ls_range unsafe[] = {program->malloc_code, program->fork_code};
    struct ls_registers registers;
    /* Without symbols, only a thread that waits is known to be outside. */
    return is_waiting(id) || (program->malloc_code.end && read_registers(id, &registers) &&
                              !is_under(captive, program, &registers, unsafe, LS_COUNT_OF(unsafe)));
}

/* A nudge that is too short for a thread to get a processor achieves nothing. */
static uint64_t nudge_length(unsigned round)
{
    return ls_min(SHORTEST_NUDGE_US + round, LONGEST_NUDGE_US);
}

/* Letting all run again never gets them all out at once, so those that are out stay stopped. */
static ls_error settle(struct ls_captive *captive, const struct ls_program *program,
                       bool *is_settled)
{
    uint64_t deadline = ls_deadline_in(LONGEST_PAUSE_MS);
    ls_error error = ls_captive_stop(captive, 0);
    for (unsigned round = 0; !error; round++) {
        *is_settled = true;
        LS_FOR_EACH (thread, &captive->threads) {
            thread->is_settled =
                thread->is_settled || is_outside_malloc(captive, program, thread->id);
            *is_settled &= thread->is_settled;
        }
        size_t count = captive->threads.count;
        if (*is_settled || captive->is_suspended || ls_system_monotonic_ns() > deadline) {
            if (!round || (error = ls_captive_stop(captive, 0)) || count == captive->threads.count)
                break;
        } else {
            error = ls_captive_nudge(captive, nudge_length(round));
        }
    }
    return error;
}

ls_error ls_stop_outside_malloc(struct ls_captive *captive, const struct ls_program *program)
{
    for (uint64_t deadline = ls_deadline_in(PATIENCE_MS);; ls_system_sleep_us(REST_US)) {
        bool is_settled = false;
        ls_error error = settle(captive, program, &is_settled);
        if (error || is_settled || captive->is_suspended)
            return error;
        if (!program->malloc_code.end)
            return "it is busy, and has no symbols that tell when it is outside malloc";
        if (ls_system_monotonic_ns() > deadline)
            return NULL;
        ls_captive_release(captive);
    }
}

static bool may_call(const struct ls_captive *captive, const struct ls_program *program, pid_t id,
                     const struct ls_range *unsafe, size_t count)
{
    struct ls_registers registers;
    return !captive->is_suspended && read_registers(id, &registers) &&
           (is_waiting(id) || !ls_range_has(captive->c_library, registers.pc)) &&
           !is_under(captive, program, &registers, unsafe, count);
}

/* With no `unsafe` code, any place will do. */
static ls_error stop_one(struct ls_captive *captive, const struct ls_program *program,
                         const struct ls_range *unsafe, size_t count)
{
    uint64_t deadline = ls_deadline_in(PATIENCE_MS);
    for (unsigned round = 0; ls_system_monotonic_ns() < deadline; round++) {
        ls_mappings mappings = {0};
        ls_thread_ids ids = ls_captive_list_threads(captive);
        if (!ids.count || (ids.count == 1 && ls_thread_is_gone(*ids.items)))
            return "it has ended";
        if (round && count && captive->is_suspended)
            return "it is stopped; continue it first";
        LS_FOR_EACH (id, &ids) {
            if (count && *id != captive->process &&
                !strcmp(ls_thread_name(captive->process, (uint64_t)*id, captive->arena),
                        "leakscan"))
                continue;
            ls_error error = ls_captive_stop(captive, *id);
            if (error)
                return error;
            if (captive->threads.count &&
                (!count || may_call(captive, program, *id, unsafe, count)) &&
                (mappings.count || !ls_mappings_read_of(*id, &mappings, captive->arena)) &&
                ls_can_inject_into(*id, &mappings))
                return NULL;
            ls_captive_release(captive);
        }
        ls_system_sleep_us(nudge_length(round) * (1 + round / LONGEST_NUDGE_US));
    }
    return "none of its threads was found on its own stack and outside the C library's locks";
}

ls_error ls_stop_any_thread(struct ls_captive *captive, const struct ls_program *program)
{
    return stop_one(captive, program, NULL, 0);
}

ls_error ls_stop_thread_for_call(struct ls_captive *captive, const struct ls_program *program,
                                 struct ls_range avoided)
{
    /* It calls the program back under the loader's lock. */
    uintptr_t lister = ls_program_symbol(program->libc, "dl_iterate_phdr");
    const struct ls_range unsafe[] = {program->malloc_code,
                                      program->fork_code,
                                      program->code.loader,
                                      {lister, lister + LISTER_SIZE},
                                      avoided};
    return stop_one(captive, program, unsafe, LS_COUNT_OF(unsafe));
}
