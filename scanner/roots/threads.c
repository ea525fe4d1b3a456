/* The roots of each thread: registers, the live part of its stack, and TLS. */
#include "scanner/base/sort.h"
#include "scanner/roots/survey.h"
#include "scanner/unwind/unwinder.h"

enum {
    /* A thread's outermost frame ends this close to the top of its stack. The C library's frames
     * take more, so no array of the program's does. */
    NEAR_THE_TOP = 128,
    MOST_FRAMES = 100000,
};

static bool is_readable(void *context, struct ls_range range)
{
    return ls_ranges_cover(context, range);
}

/* A register's value belongs to the first frame outwards that saves the register to use it. */
static void note_frame(struct ls_survey *survey, struct ls_surveyed_thread *thread,
                       struct ls_stack_part frame, const struct ls_unwinder *left,
                       uintptr_t *last_saved_at)
{
    LS_PUSH(survey->arena, &thread->frames, frame);
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++) {
        if (!left->saved_at[i] || !(LS_CALLEE_SAVED >> i & 1))
            continue;
        LS_PUSH(survey->arena, &thread->saved_registers,
                (struct ls_stack_part){last_saved_at[i], frame.code});
        last_saved_at[i] = left->saved_at[i];
    }
}

/* The stack pointer alone does not say where the live part begins: the thread may be in a signal
 * handler or a coroutine, even one whose stack is an array on its own. So the frames are walked. */
static uintptr_t find_live_start(struct ls_survey *survey, struct ls_surveyed_thread *thread)
{
    struct ls_unwinder unwinder = {.registers = thread->state->registers,
                                   .reader = {is_readable, &survey->readable},
                                   .interrupted = thread->state != &survey->subject->caller};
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
        note_frame(survey, thread, frame, &unwinder, last_saved_at);
        if (unwinder.function && unwinder.function == thread->memory.routine)
            ls_ranges_add(&survey->never_roots, survey->arena, thread->memory.unset_result);
    }
    LS_SORT(&thread->frames, ls_compare_first_word, NULL);
    LS_SORT(&thread->saved_registers, ls_compare_first_word, NULL);
    bool on_another_stack = lowest == stack.end || (result == LS_UNWIND_END && !reached_top);
    return on_another_stack ? stack.start : lowest;
}

static void add_root(struct ls_survey *survey, enum ls_root_kind kind, uintptr_t start,
                     uintptr_t end)
{
    ls_survey_add(survey,
                  (struct ls_root_span){{start, end}, kind, (uint32_t)survey->threads.count, ""});
}

static void leave_out_allocator_tls(struct ls_survey *survey, uintptr_t thread_pointer)
{
    LS_FOR_EACH (module, &survey->modules) {
        if (!ls_range_has(module->span, survey->subject->allocator_code))
            continue;
        uintptr_t block = ls_thread_module_tls(thread_pointer, &module->loaded, &survey->readable);
        if (block)
            ls_ranges_add(&survey->never_roots, survey->arena,
                          (struct ls_range){block, block + module->tls_size});
    }
}

static void add_thread(struct ls_survey *survey, const struct ls_stopped_thread *state,
                       struct ls_address_space space)
{
    struct ls_surveyed_thread thread = {
        state, ls_thread_memory(state->thread_pointer, space), {0}, {0}};
    struct ls_range stack = thread.memory.stack;
    uintptr_t live = find_live_start(survey, &thread);
    uintptr_t registers = (uintptr_t)state->registers.value;
    uintptr_t vectors = (uintptr_t)state->vector_registers.data;
    add_root(survey, LS_ROOT_REGISTERS, registers, registers + sizeof state->registers.value);
    add_root(survey, LS_ROOT_REGISTERS, vectors, vectors + state->vector_registers.size);
    add_root(survey, LS_ROOT_STACK, live, ls_min(stack.end, thread.memory.first_frame));
    add_root(survey, LS_ROOT_THREAD_LOCAL, thread.memory.tls.start, thread.memory.tls.end);

    ls_ranges_add(&survey->never_roots, survey->arena, (struct ls_range){stack.start, live});
    ls_ranges_add(&survey->stacks, survey->arena, stack);
    ls_ranges_add(&survey->accounted, survey->arena, thread.memory.tls);
    if (survey->subject->allocator_code)
        leave_out_allocator_tls(survey, state->thread_pointer);
    LS_PUSH(survey->arena, &survey->threads, thread);
}

void ls_survey_threads(struct ls_survey *survey)
{
    const struct ls_subject *subject = survey->subject;
    struct ls_address_space space = {&subject->mappings, &survey->readable};
    if (!subject->caller_is_ours)
        add_thread(survey, &subject->caller, space);
    LS_FOR_EACH (state, &subject->threads)
        add_thread(survey, state, space);
    ls_ranges_add(&survey->never_roots, survey->arena, subject->caller_frames);

    struct ls_range vectors = ls_initial_vectors(space);
    ls_survey_add(survey, (struct ls_root_span){vectors, LS_ROOT_OTHER, 0, "argv or environ"});
    ls_ranges_add(&survey->stacks, survey->arena, vectors);

    ls_ranges running = {0};
    LS_FOR_EACH (thread, &survey->threads)
        ls_ranges_add(&running, survey->arena, thread->memory.tls);
    ls_ranges_sort(&running);
    ls_idle_threads_find(&survey->idle, &running, space, survey->arena);
    LS_FOR_EACH (stack, &survey->idle.orphaned) {
        ls_survey_add(survey, (struct ls_root_span){*stack, LS_ROOT_OTHER, 0,
                                                    "a stack of the parent process"});
        ls_ranges_add(&survey->stacks, survey->arena, *stack);
    }
    LS_FOR_EACH (dead, &survey->idle.dead) {
        ls_ranges_add(&survey->never_roots, survey->arena, *dead);
        ls_ranges_add(&survey->stacks, survey->arena, *dead);
    }
    ls_ranges_sort(&survey->stacks);
}
