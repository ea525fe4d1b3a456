/* The copies of a pointer in one thread's registers and stack. */
#include "command/explain/follow/linux/pursuit.h"

enum { WINDOW_WORDS = 4096, DEEPEST_LOOK = 8 << 20 };

struct copies {
    uintptr_t first[LS_STALE_LOCALS];
    size_t count;
    uintptr_t last;
};

static bool is_stale(const struct ls_stale_locals *stale, uintptr_t address)
{
    for (size_t at = 0; at < LS_STALE_LOCALS; at++)
        if (stale->words[at] == address)
            return true;
    return false;
}

static struct copies copies_from(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                                 uintptr_t start)
{
    struct ls_remote *remote = &pursuit->process->remote;
    struct copies copies = {0};
    uintptr_t words[WINDOW_WORDS];
    start = ls_align_down(start, LS_WORD);
    uintptr_t end = ls_min(ls_frames_end(remote, thread), start + DEEPEST_LOOK);
    for (size_t size = 1; size && start < end; start += size) {
        size = ls_remote_read(remote, start, words, ls_min(end - start, sizeof words));
        for (size_t at = 0; at < size / LS_WORD; at++) {
            if (!ls_holds(pursuit, words[at]) ||
                is_stale(&pursuit->stale_locals, start + at * LS_WORD))
                continue;
            copies.last = start + at * LS_WORD;
            if (copies.count < LS_STALE_LOCALS)
                copies.first[copies.count++] = copies.last;
        }
    }
    return copies;
}

static uint64_t holding_registers(const struct ls_pursuit *pursuit,
                                  const struct ls_traced_thread *thread)
{
    uint64_t registers = 0;
    for (size_t at = 0; at < LS_REGISTER_COUNT; at++)
        registers |= (uint64_t)ls_holds(pursuit, thread->cpu.registers.value[at]) << at;
    return registers;
}

struct ls_locals ls_look_at_locals(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                                   bool with_red_zone)
{
    struct ls_stale_locals *stale = &pursuit->stale_locals;
    struct copies copies =
        copies_from(pursuit, thread, ls_thread_sp(thread) - (with_red_zone ? LS_RED_ZONE : 0));
    uint64_t registers = holding_registers(pursuit, thread);
    if (stale->thread == thread->id) {
        stale->registers &= registers;
        registers &= ~stale->registers;
    }
    return (struct ls_locals){registers, copies.first[0], copies.last};
}

void ls_note_stale_locals(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                          const struct ls_live_frames *frames)
{
    if (!frames->at->end)
        return;
    struct copies copies = copies_from(pursuit, thread, frames->at->end);
    pursuit->stale_locals = (struct ls_stale_locals){thread->id, .highest_sp = frames->at->sp};
    memcpy(pursuit->stale_locals.words, copies.first, sizeof copies.first);
}

void ls_note_stale_push(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread)
{
    struct ls_stale_locals *stale = &pursuit->stale_locals;
    if (!ls_holds(pursuit, ls_remote_word(&pursuit->process->remote, ls_thread_sp(thread))))
        return;
    if (stale->thread != thread->id)
        *stale = (struct ls_stale_locals){thread->id, .highest_sp = UINTPTR_MAX};
    size_t at = 0;
    while (at + 1 < LS_STALE_LOCALS && stale->words[at])
        at++;
    stale->words[at] = ls_thread_sp(thread);
}

/* What a frame has in the registers that calls preserve is older than the block. But a frame that
 * is given the pointer may put it just where the old one was, which would not show. */
void ls_review_stale_locals(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread,
                            const struct ls_live_frames *frames)
{
    struct ls_stale_locals *stale = &pursuit->stale_locals;
    if (stale->thread != thread->id)
        return;
    uint64_t registers = holding_registers(pursuit, thread);
    bool is_older = frames->at->sp > stale->highest_sp;
    bool is_given = is_older && (registers & ls_result_register);
    if (is_older) {
        stale->highest_sp = frames->at->sp;
        stale->registers = is_given ? 0 : registers & LS_CALLEE_SAVED;
    }
    for (size_t at = 0; at < LS_STALE_LOCALS; at++)
        if (stale->words[at] < (is_given ? frames->at->end : frames->at->sp))
            stale->words[at] = 0;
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
