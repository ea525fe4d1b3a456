/* Work that a signal handler could not do, because its thread was in the middle of the records. */
#include "runtime/profile/profile.h"
#include "runtime/record/steps.h"
#include "runtime/stacks/side_stack.h"
#include "scanner/base/memory.h"

struct ls_deferred {
    struct ls_deferred *next;
    struct ls_block block;
    bool is_free;
};

static void push(struct ls_deferred *_Atomic *list, struct ls_deferred *work)
{
    work->next = *list;
    while (!atomic_compare_exchange_weak(list, &work->next, work))
        continue;
}

void ls_defer(struct ls_call call, struct ls_hook_frame frame, struct ls_block block, bool is_free)
{
    struct ls_thread *thread = call.thread;
    struct ls_deferred *work = thread->spare_deferred;
    while (work && !atomic_compare_exchange_weak(&thread->spare_deferred, &work, work->next))
        continue;
    if (!work && !(work = ls_memory_permanent(sizeof *work))) {
        ls_lose_record(LS_LOST_TO_MEMORY);
        return;
    }
    if (!is_free || ls_runtime.profile)
        block.stack = ls_capture_in_handler(thread, frame, call.hook);
    *work = (struct ls_deferred){.block = block, .is_free = is_free};
    push(&thread->deferred, work);
}

static void carry_out(struct ls_thread *thread, const struct ls_deferred *work)
{
    struct ls_block removed;
    if (!work->is_free) {
        ls_add_record(thread, ls_approach(thread, work->block.address), work->block);
        if (ls_runtime.profile)
            ls_profile_allocated(thread, &work->block);
        return;
    }
    if (ls_take_record(thread, (void *)work->block.address, &removed) && ls_runtime.profile)
        ls_profile_freed(thread, &removed, work->block.stack);
}

void ls_catch_up(struct ls_thread *thread)
{
    uint8_t phase = thread->phase;
    while (thread->deferred && phase != LS_IN_RECORDS) {
        /* These are a handler's calls, which the same handler must not interrupt. */
        uint64_t signals = ls_postpone_signals();
        ls_set_phase(thread, LS_IN_RECORDS);
        struct ls_deferred *oldest = NULL;
        for (struct ls_deferred *work = atomic_exchange(&thread->deferred, NULL), *older; work;
             work = older) {
            older = work->next;
            work->next = oldest;
            oldest = work;
        }
        for (const struct ls_deferred *work = oldest; work; work = work->next)
            carry_out(thread, work);
        ls_set_phase(thread, LS_IN_ALLOCATOR);
        for (struct ls_deferred *work = oldest, *newer; work; work = newer) {
            newer = work->next;
            if (work->is_free)
                ls_real_free((void *)work->block.address);
            push(&thread->spare_deferred, work);
        }
        ls_set_phase(thread, phase);
        ls_admit_signals(signals);
    }
}
