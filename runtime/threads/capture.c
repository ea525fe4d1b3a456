#include "runtime/threads/capture.h"

#include "runtime/stacks/side_stack.h"
#include "runtime/stacks/store.h"
#include "runtime/threads/collector.h"
#include "runtime/threads/stack_walk.h"
#include "scanner/libc/modules.h"

enum { HANDLER_FRAMES = 256 };

size_t ls_capture_scratch_size(void)
{
    return ((size_t)ls_runtime.max_frames + LS_OWN_FRAMES) * (LS_SLOTS_PER_FRAME + 1) *
           sizeof(uint64_t);
}

static uint32_t store(const struct ls_walk *walk)
{
    uint32_t stack = walk->depth ? ls_stack_intern(walk->frames, walk->depth, walk->cut) : 0;
    if (!stack)
        ls_lose_record(LS_LOST_TO_MEMORY);
    else if (walk->cut && walk->depth == 1)
        ls_lose_record(ls_runtime.use_libunwind ? "libunwind could not find the caller of malloc"
                                                : LS_LOST_TO_MEMORY);
    return stack;
}

/* Generated code goes without notice, and a module may be loaded in its place. The loader allocates
 * before it maps one, so its calls are never remembered, and make all memos forget such code. */
static bool may_remember(struct ls_walk *walk)
{
    static atomic_bool remembers_generated_code;
    static _Atomic uintptr_t loader_start, loader_end;
    if (LS_UNLIKELY(!loader_end)) {
        loader_start = ls_loader_span().start;
        loader_end = ls_max(ls_loader_span().end, 1);
    }
    if (LS_UNLIKELY(ls_range_has((struct ls_range){loader_start, loader_end},
                                 ls_plain_code_address(walk->start.record[1])))) {
        if (atomic_exchange(&remembers_generated_code, false))
            ls_runtime.unloads++;
        return false;
    }
    if (walk->met_generated_code && !remembers_generated_code)
        remembers_generated_code = true;
    return ls_walk_is_repeatable(walk);
}

static void remember(struct ls_memo *memo, const struct ls_walk *walk, unsigned hook,
                     bool has_missed, uint32_t stack)
{
    struct ls_memo_miss miss = memo->miss;
    if (!ls_memo_make_room(memo, walk->slot_count) || !has_missed)
        miss = (struct ls_memo_miss){ls_memo_first_key(walk->start.record, hook), 0};
    if (miss.proved <= walk->slot_count)
        ls_memo_add(memo, miss.key, walk->slots + miss.proved, walk->slot_count - miss.proved,
                    stack);
}

uint32_t ls_capture_by_walking(struct ls_thread *thread, struct ls_hook_frame frame, unsigned hook,
                               bool has_missed)
{
    struct ls_memo *memo = &thread->memo;
    uint32_t unloads = ls_runtime.unloads;
    size_t most = ls_runtime.max_frames;
    struct ls_walk walk = {
        .start = frame,
        .most = most,
        .slots = (uint64_t *)thread->scratch,
        .frames = (uint32_t *)(thread->scratch + (most + LS_OWN_FRAMES) * LS_SLOTS_PER_FRAME)};
    ls_collect_stacks_if_due(thread);
    ls_walk_stack(thread, &walk, hook);
    bool remembers = may_remember(&walk);

    ls_begin_adding_stack(thread);
    uint32_t stack = thread->last_stack = store(&walk);
    if (memo->unloads != unloads)
        ls_memo_forget(memo);
    memo->unloads = unloads;
    if (stack && remembers)
        remember(memo, &walk, hook, has_missed, stack);
    ls_end_adding_stack(thread);
    return stack;
}

static uint32_t keep(uint32_t stack)
{
    stack = ls_stack_keep(stack);
    if (!stack)
        ls_lose_record(LS_LOST_TO_MEMORY);
    return stack;
}

uint32_t ls_capture(struct ls_thread *thread, struct ls_hook_frame frame, unsigned hook)
{
    return keep(ls_capture_for_block(thread, frame, hook));
}

struct interruption {
    struct ls_thread *thread;
    struct ls_hook_frame frame;
    unsigned hook;
    uint32_t stack;
};

static void capture_aside(void *argument)
{
    struct interruption *call = argument;
    uint32_t frames[HANDLER_FRAMES];
    struct ls_walk walk = {.start = call->frame,
                           .frames = frames,
                           .most = ls_min(ls_runtime.max_frames, HANDLER_FRAMES)};
    ls_walk_stack(call->thread, &walk, call->hook);
    ls_begin_adding_stack(call->thread);
    call->stack = keep(store(&walk));
    ls_end_adding_stack(call->thread);
}

uint32_t ls_capture_in_handler(struct ls_thread *thread, struct ls_hook_frame frame, unsigned hook)
{
    struct interruption call = {thread, frame, hook, 0};
    ls_on_side_stack(capture_aside, &call);
    return call.stack;
}
