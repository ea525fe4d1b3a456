/* The copies of a pointer in one thread's registers and stack. */
#include "command/explain/follow/linux/pursuit.h"

enum { WINDOW_WORDS = 4096, DEEPEST_LOOK = 8 << 20 };

static void look_at_stack(struct ls_pursuit *pursuit, struct ls_range range,
                          struct ls_locals *locals)
{
    uintptr_t words[WINDOW_WORDS];
    for (size_t size = 1; size && range.start < range.end; range.start += size) {
        size = ls_remote_read(&pursuit->process->remote, range.start, words,
                              ls_min(range.end - range.start, sizeof words));
        for (size_t at = 0; at < size / LS_WORD; at++) {
            if (!ls_holds(pursuit, words[at]))
                continue;
            locals->outermost = range.start + at * LS_WORD;
            locals->innermost = locals->innermost ? locals->innermost : locals->outermost;
        }
    }
}

struct ls_locals ls_look_at_locals(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                                   bool with_red_zone)
{
    struct ls_locals locals = {0};
    for (size_t at = 0; at < LS_REGISTER_COUNT; at++)
        locals.registers |= (uint64_t)ls_holds(pursuit, thread->cpu.registers.value[at]) << at;
    uintptr_t sp = ls_align_down(ls_thread_sp(thread), LS_WORD);
    uintptr_t end = ls_min(ls_frames_end(&pursuit->process->remote, thread), sp + DEEPEST_LOOK);
    look_at_stack(pursuit, (struct ls_range){sp - (with_red_zone ? LS_RED_ZONE : 0), end}, &locals);
    return locals;
}

/* A coroutine's stack may be an array among live frames, so only a thread's own is touched. */
bool ls_wipe_dead_stack(struct ls_pursuit *pursuit, const struct ls_live_frames *frames,
                        uintptr_t top)
{
    struct ls_remote *remote = &pursuit->process->remote;
    struct ls_traced_thread *thread = pursuit->episode.thread;
    uintptr_t words[WINDOW_WORDS];
    bool is_whole = ls_frames_end(remote, thread) == thread->frames_end &&
                    (frames->is_whole || frames->depth == LS_SEEN_DEPTH);
    const struct ls_mapping *stack = ls_remote_mapping(remote, top);
    if (!is_whole || !stack || stack->kind == LS_MAPPING_BREAK ||
        (stack->kind != LS_MAPPING_MAIN_STACK &&
         !ls_range_has(stack->range, thread->cpu.thread_pointer)))
        return false;
    top = ls_align_down(top, LS_WORD);
    uintptr_t start = ls_max(stack->range.start, top - sizeof words);
    size_t count = ls_remote_read(remote, start, words, top - start) / LS_WORD;
    for (size_t at = 0; at < count; at++)
        if (ls_holds(pursuit, words[at]))
            ls_remote_write(remote, start + at * LS_WORD, &(uintptr_t){0}, LS_WORD);
    return true;
}
