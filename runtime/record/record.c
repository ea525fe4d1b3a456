#include "runtime/record/record.h"

#include <string.h>

#include "runtime/explain/explain.h"
#include "runtime/host/platform.h"
#include "runtime/profile/profile.h"
#include "runtime/record/clearing.h"
#include "runtime/record/steps.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/own_stack.h"
#include "runtime/stacks/store.h"
#include "runtime/threads/collector.h"
#include "scanner/libc/threads.h"

/* What is known of nearly all of glibc's blocks. The path for them is compiled apart. */
enum { USUAL_SHIFT = 4, SMALLEST_USUAL = 16, LARGEST_USUAL = (LS_CELL_SLOTS << USUAL_SHIFT) - 1 };

/* Only a signal leads from the records to a hook, and only the allocator besides from a real call.
 */
static bool has_left_by_longjmp(const struct ls_thread *thread)
{
    if (thread->phase == LS_IN_RECORDS)
        return ls_is_in_signal_handler() == LS_NO;
    return thread->phase == LS_IN_ALLOCATOR && ls_is_in_handler_or_allocator() == LS_NO;
}

void ls_notice_longjmp(void)
{
    struct ls_thread *thread = ls_current_thread();
    if (thread && !thread->in_library && has_left_by_longjmp(thread))
        ls_thread_recover(thread);
}

struct ls_call ls_enter_slowly(const void *return_address)
{
    struct ls_thread *thread = ls_start() ? ls_thread_claim() : NULL;
    if (!thread || (thread->in_library && ls_is_in_signal_handler() == LS_NO))
        return (struct ls_call){0};
    /* The allocator may call its own entry points, for the block that is being recorded anyway. */
    if (thread->phase == LS_IN_ALLOCATOR && ls_platform_in_allocator((uintptr_t)return_address))
        return (struct ls_call){0};
    ls_notice_longjmp();
    ls_catch_up(thread);
    if (!thread->phase)
        ls_gate_wait();
    struct ls_call call = {.thread = thread, .outer_phase = thread->phase};
    if (!thread->phase)
        thread->phase = LS_IN_ALLOCATOR;
    return call;
}

uint32_t ls_sampled_stack(struct ls_thread *thread, uint32_t stack, uint32_t rate)
{
    ls_begin_adding_stack(thread);
    thread->last_stack = stack ? ls_stack_with_rate(stack, rate) : 0;
    ls_end_adding_stack(thread);
    if (!thread->last_stack)
        ls_lose_record(LS_LOST_TO_MEMORY);
    return thread->last_stack;
}

/* Written once only: every hook reads this cache line. */
LS_INLINE void note_array(struct ls_block block)
{
    if (LS_UNLIKELY((block.flags & LS_BLOCK_ARRAY) && block.size == block.usable) &&
        !(block.size & (block.size - 1)) &&
        !atomic_load_explicit(&ls_runtime.tight_arrays, memory_order_relaxed))
        ls_runtime.tight_arrays = true;
}

static LS_NOINLINE void *leave_allocated_slowly(struct ls_call call, struct ls_hook_frame frame,
                                                void *block, size_t size)
{
    struct ls_thread *thread = call.thread;
    uint32_t rate = block ? ls_sample_call(call, frame, size) : LS_NOT_SAMPLED;
    if (rate == LS_NOT_SAMPLED) {
        if (block && call.hook != LS_HOOK_CALLOC)
            ls_clear_cheaply(block);
        ls_leave(call);
        return block;
    }
    struct ls_block record =
        ls_describe_block(call, block, size, ls_usable_size(call.hook, block, size));
    note_array(record);
    ls_clear_block(block, 0, record.usable, call.hook == LS_HOOK_CALLOC);
    if (LS_UNLIKELY(call.outer_phase == LS_IN_RECORDS)) {
        ls_defer(call, frame, record, false);
        return block;
    }
    ls_enter_records(thread);
    struct ls_spot spot = ls_approach(thread, record.address);
    record.stack = ls_capture_for_block(thread, frame, call.hook);
    if (rate)
        record.stack = ls_sampled_stack(thread, record.stack, rate);
    ls_add_record(thread, spot, record);
    if (ls_runtime.profile) {
        thread->last_frame = (uintptr_t)frame.record;
        ls_profile_allocated(thread, &record);
    }
    ls_leave(call);
    return block;
}

/* Such a block is never a tight array, and the table notes its pages. It is cleared last, since a
 * lock would wait for those stores. */
LS_INLINE void *leave_usual_block(struct ls_call call, struct ls_hook_frame frame, void *block,
                                  size_t size, size_t usable, bool profiles)
{
    struct ls_thread *thread = call.thread;
    struct ls_block record = ls_describe_block(call, block, size, usable);
    /* A tracer must not find old pointers in a block that is in the ledger. */
    if (profiles && ls_explaining)
        memset(block, 0, usable);
    ls_enter_records(thread);
    struct ls_spot spot =
        ls_table_approach(&ls_runtime.table, &thread->writer, record.address, USUAL_SHIFT);
    record.stack = ls_capture_for_block(thread, frame, call.hook);
    ls_add_record(thread, spot, record);
    if (profiles) {
        thread->last_frame = (uintptr_t)frame.record;
        ls_profile_allocated(thread, &record);
    }
    ls_leave((struct ls_call){.thread = thread});
    if (call.hook == LS_HOOK_CALLOC)
        return block;
    if (usable > LS_CLEAR_INLINE)
        return memset(block, 0, usable);
    ls_clear_short(block, usable);
    return block;
}

LS_INLINE bool is_usual(size_t usable)
{
    return usable >= SMALLEST_USUAL && usable <= LARGEST_USUAL;
}

static LS_NOINLINE void *leave_profiled(struct ls_call call, struct ls_hook_frame frame,
                                        void *block, size_t size)
{
    size_t usable = ls_quick_usable_size(block);
    return is_usual(usable) ? leave_usual_block(call, frame, block, size, usable, true)
                            : leave_allocated_slowly(call, frame, block, size);
}

void *ls_leave_allocated(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size)
{
    if (LS_UNLIKELY(!block || call.outer_phase ||
                    atomic_load_explicit(&ls_sampling.rate, memory_order_relaxed)))
        return leave_allocated_slowly(call, frame, block, size);
    if (LS_UNLIKELY(ls_runtime.profile))
        return leave_profiled(call, frame, block, size);
    size_t usable = ls_quick_usable_size(block);
    return LS_LIKELY(is_usual(usable)) ? leave_usual_block(call, frame, block, size, usable, false)
                                       : leave_allocated_slowly(call, frame, block, size);
}

static LS_NOINLINE void profile_free(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    struct ls_block removed;
    if (ls_take_record(call.thread, block, &removed) &&
        !(ls_explaining && ls_explain_freed_quietly(&removed)))
        ls_profile_freed(call.thread, &removed,
                         ls_capture_for_block(call.thread, frame, call.hook));
}

/* The C library's copy is a root, and would keep the next block at that address. */
static LS_NOINLINE void forget_argument(struct ls_thread *thread)
{
    if (*ls_own_argument() == thread->argument)
        *ls_own_argument() = 0;
    thread->argument = 0;
}

bool ls_prepare_to_free(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    if (LS_UNLIKELY(
            ls_range_has(ls_runtime.unloading_code, ls_plain_code_address(frame.record[1]))))
        ls_modules_note_free(block);
    if (LS_UNLIKELY((uintptr_t)block == call.thread->argument))
        forget_argument(call.thread);
    if (LS_UNLIKELY(call.outer_phase == LS_IN_RECORDS)) {
        ls_defer(call, frame, (struct ls_block){.address = (uintptr_t)block}, true);
        return false;
    }
    /* The record goes first: once the block is free, another thread may be given its address. */
    ls_enter_records(call.thread);
    if (LS_UNLIKELY(ls_runtime.profile))
        profile_free(call, frame, block);
    else
        ls_take_record(call.thread, block, NULL);
    ls_leave_records(call.thread);
    return true;
}

static LS_NOINLINE void leave_freeing_slowly(struct ls_call call, struct ls_hook_frame frame,
                                             void *block)
{
    if (LS_UNLIKELY(!ls_prepare_to_free(call, frame, block)))
        return;
    ls_real_free(block);
    ls_leave(call);
}

void ls_leave_freeing(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    struct ls_thread *thread = call.thread;
    struct ls_region *region = ls_writer_recent_region(&thread->writer, (uintptr_t)block);
    if (LS_UNLIKELY(
            call.outer_phase || ls_runtime.profile || !region || ls_frees_are_watched() ||
            (uintptr_t)block == thread->argument ||
            ls_range_has(ls_runtime.unloading_code, ls_plain_code_address(frame.record[1])))) {
        leave_freeing_slowly(call, frame, block);
        return;
    }
    ls_enter_records(thread);
    ls_table_remove_in(&ls_runtime.table, &thread->writer, region, (uintptr_t)block, NULL,
                       ls_is_only_thread());
    ls_leave_records(thread);
    ls_real_free(block);
    ls_leave((struct ls_call){.thread = thread});
}
