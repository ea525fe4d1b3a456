/* The roots of each thread: registers, the live part of its stack, and TLS. */
#include "scanner/base/sort.h"
#include "scanner/roots/root_set.h"
#include "scanner/unwind/unwinder.h"

enum {
    /* A thread's outermost frame ends this close to the top of its stack. The C library's frames
     * take more, so no array of the program's does. */
    NEAR_THE_TOP = 128,
    MOST_FRAMES = 100000,
};

static const void *bytes_at(void *memory, struct ls_range range)
{
    return ls_space_at(memory, range.start, range.end - range.start);
}

/* A register's value belongs to the first frame outwards that saves the register to use it. */
static void note_frame(struct ls_root_set *roots, struct ls_thread_roots *thread,
                       struct ls_stack_part frame, const struct ls_unwinder *left,
                       uintptr_t *last_saved_at)
{
    LS_PUSH(roots->arena, &thread->frames, frame);
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++) {
        if (!left->saved_at[i] || !(LS_CALLEE_SAVED >> i & 1))
            continue;
        LS_PUSH(roots->arena, &thread->saved_registers,
                (struct ls_stack_part){last_saved_at[i], frame.code});
        last_saved_at[i] = left->saved_at[i];
    }
}

/* The stack pointer alone does not say where the live part begins: the thread may be in a signal
 * handler or a coroutine, even one whose stack is an array on its own. So the frames are walked. */
static uintptr_t find_live_start(struct ls_root_set *roots, struct ls_thread_roots *thread,
                                 const struct ls_foreign_code *foreign)
{
    struct ls_unwinder unwinder = {.registers = thread->state->registers,
                                   .reader = {bytes_at, (void *)&roots->subject->memory},
                                   .foreign = foreign,
                                   .interrupted = !thread->state->is_at_call};
    uintptr_t last_saved_at[LS_REGISTER_COUNT];
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++)
        last_saved_at[i] = (uintptr_t)&thread->state->registers.value[i];

    struct ls_range stack = thread->memory.stack;
    uintptr_t lowest = stack.end;
    bool reached_top = false;
    enum ls_unwind_result result = LS_UNWIND_STEPPED;
    for (size_t count = 0; result == LS_UNWIND_STEPPED && count < MOST_FRAMES; count++) {
        uintptr_t sp = unwinder.registers.value[LS_REGISTER_SP];
        struct ls_stack_part frame = {sp - (unwinder.interrupted ? LS_RED_ZONE : 0),
                                      ls_unwinder_address(&unwinder)};
        if (ls_range_has(stack, sp - 1)) {
            lowest = ls_min(lowest, ls_max(frame.start, stack.start));
            reached_top |= sp + NEAR_THE_TOP + thread->memory.gap >= thread->memory.first_frame;
        }
        result = ls_unwind_step(&unwinder);
        note_frame(roots, thread, frame, &unwinder, last_saved_at);
        if (unwinder.function && unwinder.function == thread->memory.routine)
            ls_ranges_add(&roots->never_roots, roots->arena, thread->memory.unset_result);
    }
    LS_SORT(&thread->frames, ls_compare_first_word, NULL);
    LS_SORT(&thread->saved_registers, ls_compare_first_word, NULL);
    bool on_another_stack = lowest == stack.end || (result == LS_UNWIND_END && !reached_top);
    return on_another_stack ? stack.start : lowest;
}

static void add_root(struct ls_root_set *roots, enum ls_root_kind kind, uintptr_t start,
                     uintptr_t end)
{
    ls_root_set_add(
        roots, (struct ls_root_span){{start, end},
                                     kind,
                                     (uint32_t)roots->threads.count,
                                     "",
                                     kind == LS_ROOT_REGISTERS ? LS_SPAN_AT_HAND : LS_SPAN_WORDS});
}

static void leave_out_allocator_tls(struct ls_root_set *roots, uintptr_t thread_pointer)
{
    LS_FOR_EACH (module, &roots->modules) {
        if (!ls_range_has(module->span, roots->subject->allocator_code))
            continue;
        uintptr_t block = ls_root_set_tls(roots, thread_pointer, module);
        if (block)
            ls_ranges_add(&roots->never_roots, roots->arena,
                          (struct ls_range){block, block + module->tls_size});
    }
}

static void add_thread(struct ls_root_set *roots, const struct ls_stopped_thread *state,
                       const struct ls_foreign_code *foreign)
{
    struct ls_thread_roots thread = {.state = state};
    if (roots->subject->libc)
        thread.memory = ls_thread_memory(state->thread_pointer, ls_subject_space(roots->subject));
    struct ls_range stack = thread.memory.stack;
    uintptr_t live = find_live_start(roots, &thread, foreign);
    uintptr_t registers = (uintptr_t)state->registers.value;
    uintptr_t vectors = (uintptr_t)state->vector_registers.data;
    add_root(roots, LS_ROOT_REGISTERS, registers, registers + sizeof state->registers.value);
    add_root(roots, LS_ROOT_REGISTERS, vectors, vectors + state->vector_registers.size);
    add_root(roots, LS_ROOT_STACK, live, ls_min(stack.end, thread.memory.first_frame));
    add_root(roots, LS_ROOT_THREAD_LOCAL, thread.memory.tls.start, thread.memory.tls.end);

    ls_ranges_add(&roots->never_roots, roots->arena, (struct ls_range){stack.start, live});
    ls_ranges_add(&roots->stacks, roots->arena, stack);
    ls_ranges_add(&roots->accounted, roots->arena, thread.memory.tls);
    if (roots->subject->allocator_code)
        leave_out_allocator_tls(roots, state->thread_pointer);
    LS_PUSH(roots->arena, &roots->threads, thread);
}

static void add_idle_threads(struct ls_root_set *roots)
{
    struct ls_address_space space = ls_subject_space(roots->subject);
    struct ls_range vectors = ls_initial_vectors(space);
    ls_root_set_add(
        roots, (struct ls_root_span){vectors, LS_ROOT_OTHER, 0, "argv or environ", LS_SPAN_WORDS});
    ls_ranges_add(&roots->stacks, roots->arena, vectors);

    ls_ranges running = {0};
    LS_FOR_EACH (thread, &roots->threads)
        ls_ranges_add(&running, roots->arena, thread->memory.tls);
    ls_ranges_sort(&running);
    ls_idle_threads_find(&roots->idle, &running, space, roots->arena);
    LS_FOR_EACH (stack, &roots->idle.orphaned) {
        ls_root_set_add(roots,
                        (struct ls_root_span){*stack, LS_ROOT_OTHER, 0,
                                              "a stack of the parent process", LS_SPAN_WORDS});
        ls_ranges_add(&roots->stacks, roots->arena, *stack);
    }
    LS_FOR_EACH (dead, &roots->idle.dead) {
        ls_ranges_add(&roots->never_roots, roots->arena, *dead);
        ls_ranges_add(&roots->stacks, roots->arena, *dead);
    }
}

static struct ls_foreign_code foreign_code(const struct ls_root_set *roots)
{
    struct ls_foreign_code code = {.memory = &roots->subject->memory,
                                   .loader = roots->subject->loader};
    LS_FOR_EACH (module, &roots->modules)
        LS_PUSH(roots->arena, &code.modules,
                (struct ls_code_span){module->span, module->source->loaded.unwind_header});
    LS_SORT(&code.modules, ls_compare_first_word, NULL);
    return code;
}

void ls_root_set_add_threads(struct ls_root_set *roots)
{
    const struct ls_subject *subject = roots->subject;
    struct ls_foreign_code code =
        subject->is_foreign ? foreign_code(roots) : (struct ls_foreign_code){0};
    LS_FOR_EACH (state, &subject->threads)
        add_thread(roots, state, subject->is_foreign ? &code : NULL);
    if (subject->libc)
        add_idle_threads(roots);
    ls_ranges_sort(&roots->stacks);
}
