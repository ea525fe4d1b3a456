#include "command/explain/trace/linux/frames.h"

#include <string.h>

enum { WINDOW = 4096, MOST_FRAMES = 100000 };

struct walk {
    struct ls_remote *remote;
    struct ls_unwinder unwinder;
    struct ls_range cached;
    uintptr_t window[WINDOW / sizeof(uintptr_t)];
};

static const void *bytes_at(void *context, struct ls_range range)
{
    struct walk *walk = context;
    if (range.start < walk->cached.start || range.end > walk->cached.end) {
        uintptr_t start = ls_align_down(range.start, sizeof start);
        walk->cached = (struct ls_range){
            start, start + ls_remote_read(walk->remote, start, walk->window, sizeof walk->window)};
    }
    return range.end <= walk->cached.end ? (char *)walk->window + (range.start - walk->cached.start)
                                         : NULL;
}

static void begin(struct walk *walk, struct ls_remote *remote, const struct ls_registers *registers)
{
    walk->remote = remote;
    walk->cached = (struct ls_range){0};
    walk->unwinder = (struct ls_unwinder){
        .registers = *registers, .reader = {bytes_at, walk}, .interrupted = true};
}

static enum ls_unwind_result step(struct walk *walk, struct ls_live_frame *left)
{
    static const struct ls_foreign_code no_code;
    struct ls_unwinder *unwinder = &walk->unwinder;
    *left = (struct ls_live_frame){.code = ls_unwinder_address(unwinder),
                                   .sp = unwinder->registers.value[LS_REGISTER_SP]};
    const struct ls_remote_module *module = ls_remote_code_at(walk->remote, left->code);
    unwinder->foreign = module ? &module->code : &no_code;
    enum ls_unwind_result result = ls_unwind_step(unwinder);
    left->function = unwinder->function;
    left->end = result == LS_UNWIND_STEPPED ? unwinder->registers.value[LS_REGISTER_SP] : 0;
    return result;
}

void ls_frames_read(struct ls_live_frames *frames, struct ls_remote *remote,
                    const struct ls_traced_thread *thread)
{
    struct walk walk;
    begin(&walk, remote, &thread->cpu.registers);
    enum ls_unwind_result result = LS_UNWIND_STEPPED;
    for (frames->depth = 0; result == LS_UNWIND_STEPPED && frames->depth < LS_SEEN_DEPTH;)
        result = step(&walk, &frames->at[frames->depth++]);
    frames->is_whole = result == LS_UNWIND_END;
}

void ls_frames_drop(struct ls_live_frames *frames, uint32_t count)
{
    frames->depth -= count;
    memmove(frames->at, frames->at + count, frames->depth * sizeof *frames->at);
}

/* At a function's first instruction, it was the call that touched the word. */
void ls_frames_read_at_hit(struct ls_live_frames *frames, struct ls_remote *remote,
                           const struct ls_traced_thread *thread)
{
    ls_frames_read(frames, remote, thread);
    if (frames->at->code == frames->at->function && frames->depth > 1)
        ls_frames_drop(frames, 1);
    else
        frames->at->code--;
}

uint32_t ls_frames_opaque(struct ls_remote *remote, const struct ls_live_frames *frames)
{
    uint32_t count = 0;
    while (count < frames->depth && ls_remote_is_opaque(remote, frames->at[count].code))
        count++;
    return count;
}

/* The runtime also lies under all of a program's frames, in its hooks for exit and threads. */
bool ls_frames_in_runtime(struct ls_remote *remote, const struct ls_live_frames *frames)
{
    uint32_t opaque = ls_frames_opaque(remote, frames);
    for (uint32_t at = 0; at < opaque; at++) {
        const struct ls_remote_module *module = ls_remote_module_at(remote, frames->at[at].code);
        if (module && module->is_runtime)
            return true;
    }
    return false;
}

uintptr_t ls_function_around(struct ls_remote *remote, uintptr_t code)
{
    struct walk walk;
    struct ls_live_frame frame;
    begin(&walk, remote, &(struct ls_registers){.pc = code});
    step(&walk, &frame);
    return frame.function;
}

uintptr_t ls_frames_end(struct ls_remote *remote, struct ls_traced_thread *thread)
{
    const struct ls_mapping *stack = ls_remote_mapping(remote, ls_thread_sp(thread));
    if (!stack) {
        ls_remote_refresh(remote);
        stack = ls_remote_mapping(remote, ls_thread_sp(thread));
    }
    struct ls_range range = stack ? stack->range : (struct ls_range){0};
    if (ls_range_has(range, thread->frames_end) && thread->frames_end >= ls_thread_sp(thread))
        return thread->frames_end;

    struct walk walk;
    struct ls_live_frame frame;
    uintptr_t end = ls_thread_sp(thread);
    begin(&walk, remote, &thread->cpu.registers);
    enum ls_unwind_result result = LS_UNWIND_STEPPED;
    for (size_t count = 0; result == LS_UNWIND_STEPPED && count < MOST_FRAMES; count++) {
        result = step(&walk, &frame);
        end = ls_range_has(range, frame.sp) ? ls_max(end, frame.sp) : end;
    }
    if (result == LS_UNWIND_END)
        thread->frames_end = end;
    uintptr_t descriptor = thread->cpu.thread_pointer;
    uintptr_t limit = ls_range_has(range, descriptor) ? descriptor : range.end;
    return result == LS_UNWIND_END ? end : ls_max(end, ls_min(limit, end + WINDOW));
}
