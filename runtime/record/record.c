#include "runtime/record/record.h"

#include <string.h>

#include "runtime/host/platform.h"
#include "runtime/profile/profile.h"
#include "runtime/record/clearing.h"
#include "runtime/record/sampling.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/own_stack.h"
#include "runtime/stacks/side_stack.h"
#include "runtime/stacks/store.h"
#include "runtime/threads/collector.h"
#include "scanner/base/memory.h"
#include "scanner/libc/threads.h"
#include "scanner/table/update.h"

/* Work that a signal handler could not do, because its thread was in the middle of the records. */
struct ls_deferred {
    struct ls_deferred *next;
    struct ls_block block;
    bool is_free;
};

/* Only a signal leads from the records to a hook, and only the allocator besides from a real call.
 */
static bool has_left_by_longjmp(const struct ls_thread *thread)
{
    if (thread->phase == LS_IN_RECORDS)
        return ls_is_in_signal_handler() == LS_NO;
    return thread->phase == LS_IN_ALLOCATOR && ls_is_in_handler_or_allocator() == LS_NO;
}

struct ls_call ls_enter_slowly(const void *return_address)
{
    struct ls_thread *thread = ls_start() ? ls_thread_claim() : NULL;
    if (!thread || (thread->in_library && ls_is_in_signal_handler() == LS_NO))
        return (struct ls_call){0};
    /* The allocator may call its own entry points, for the block that is being recorded anyway. */
    if (thread->phase == LS_IN_ALLOCATOR && ls_platform_in_allocator((uintptr_t)return_address))
        return (struct ls_call){0};
    if (has_left_by_longjmp(thread))
        ls_thread_recover(thread);
    ls_catch_up(thread);
    if (!thread->phase)
        ls_gate_wait();
    struct ls_call call = {.thread = thread, .outer_phase = thread->phase};
    if (!thread->phase)
        thread->phase = LS_IN_ALLOCATOR;
    return call;
}

LS_INLINE struct ls_region *approach(struct ls_thread *thread, uintptr_t address)
{
    return ls_table_approach(&ls_runtime.table, &thread->writer, address);
}

LS_INLINE void add_in(struct ls_thread *thread, struct ls_region *region, struct ls_block block)
{
    if (LS_UNLIKELY(!ls_table_add_in(&ls_runtime.table, &thread->writer, region, block,
                                     ls_is_only_thread())))
        ls_lose_record(LS_LOST_TO_MEMORY);
}

static void add(struct ls_thread *thread, struct ls_block block)
{
    add_in(thread, approach(thread, block.address), block);
}

LS_INLINE bool take_out(struct ls_thread *thread, void *block, struct ls_block *removed)
{
    return ls_table_remove(&ls_runtime.table, &thread->writer, (uintptr_t)block, removed,
                           ls_is_only_thread());
}

static void push(struct ls_deferred *_Atomic *list, struct ls_deferred *work)
{
    work->next = *list;
    while (!atomic_compare_exchange_weak(list, &work->next, work))
        continue;
}

static LS_NOINLINE void defer(struct ls_call call, struct ls_hook_frame frame,
                              struct ls_block block, bool is_free)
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
        add(thread, work->block);
        if (ls_runtime.profile)
            ls_profile_allocated(thread, &work->block);
        return;
    }
    if (take_out(thread, (void *)work->block.address, &removed) && ls_runtime.profile)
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

LS_INLINE struct ls_block describe(struct ls_call call, void *block, size_t size)
{
    return (struct ls_block){.address = (uintptr_t)block,
                             .size = size,
                             .usable = ls_usable_size(call.hook, block, size),
                             .flags = call.flags | call.thread->block_flags,
                             .generation = ls_runtime.generation};
}

LS_INLINE void enter_records(struct ls_thread *thread)
{
    ls_set_phase(thread, LS_IN_RECORDS);
}

/* Written once only: every hook reads this cache line. */
LS_INLINE void note_array(size_t size)
{
    if (!(size & (size - 1)) &&
        !atomic_load_explicit(&ls_runtime.tight_arrays, memory_order_relaxed))
        ls_runtime.tight_arrays = true;
}

static LS_NOINLINE void profile_allocation(struct ls_thread *thread, struct ls_hook_frame frame,
                                           struct ls_block block)
{
    thread->last_frame = (uintptr_t)frame.record;
    ls_profile_allocated(thread, &block);
}

static LS_NOINLINE uint32_t with_rate(struct ls_thread *thread, uint32_t stack, uint32_t rate)
{
    ls_begin_adding_stack(thread);
    thread->last_stack = stack ? ls_stack_with_rate(stack, rate) : 0;
    ls_end_adding_stack(thread);
    if (!thread->last_stack)
        ls_lose_record(LS_LOST_TO_MEMORY);
    return thread->last_stack;
}

/* What a handler leaves for later is recorded for certain. */
LS_INLINE uint32_t sample(struct ls_call call, struct ls_hook_frame frame, size_t size)
{
    return LS_UNLIKELY(ls_sampling.rate) && call.outer_phase != LS_IN_RECORDS
               ? ls_sample(call.thread, frame.record, size)
               : 0;
}

LS_INLINE void *record_allocation(struct ls_call call, struct ls_hook_frame frame, void *block,
                                  size_t size, uint32_t rate, bool is_plain)
{
    struct ls_thread *thread = call.thread;
    struct ls_block record = describe(call, block, size);
    if (LS_UNLIKELY(record.size == record.usable && (record.flags & LS_BLOCK_ARRAY)))
        note_array(size);
    ls_clear_block(block, 0, record.usable, call.hook == LS_HOOK_CALLOC);
    if (!is_plain && call.outer_phase == LS_IN_RECORDS) {
        defer(call, frame, record, false);
        return block;
    }
    enter_records(thread);
    struct ls_region *region = approach(thread, record.address);
    record.stack = ls_capture_for_block(thread, frame, call.hook);
    if (rate)
        record.stack = with_rate(thread, record.stack, rate);
    add_in(thread, region, record);
    if (!is_plain && ls_runtime.profile)
        profile_allocation(thread, frame, record);
    call.outer_phase = is_plain ? LS_OUTSIDE : call.outer_phase;
    ls_leave(call);
    return block;
}

static LS_NOINLINE void *leave_allocated_slowly(struct ls_call call, struct ls_hook_frame frame,
                                                void *block, size_t size)
{
    uint32_t rate = block ? sample(call, frame, size) : LS_NOT_SAMPLED;
    if (rate != LS_NOT_SAMPLED)
        return record_allocation(call, frame, block, size, rate, false);
    if (block && call.hook != LS_HOOK_CALLOC)
        ls_clear_cheaply(block);
    ls_leave(call);
    return block;
}

/* The common case is compiled apart, so that the others cost it no registers. */
void *ls_leave_allocated(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size)
{
    if (LS_UNLIKELY(!block || call.outer_phase || ls_runtime.profile || ls_sampling.rate))
        return leave_allocated_slowly(call, frame, block, size);
    return record_allocation(call, frame, block, size, 0, true);
}

static LS_NOINLINE void profile_free(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    struct ls_block removed;
    if (take_out(call.thread, block, &removed))
        ls_profile_freed(call.thread, &removed,
                         ls_capture_for_block(call.thread, frame, call.hook));
}

/* Handlers from here on work at once, so what earlier ones left must be done first. */
LS_INLINE void leave_records(struct ls_thread *thread)
{
    ls_set_phase(thread, LS_IN_ALLOCATOR);
    if (LS_UNLIKELY(atomic_load_explicit(&thread->deferred, memory_order_relaxed)))
        ls_catch_up(thread);
}

/* The C library's copy is a root, and would keep the next block at that address. */
static LS_NOINLINE void forget_argument(struct ls_thread *thread)
{
    if (*ls_own_argument() == thread->argument)
        *ls_own_argument() = 0;
    thread->argument = 0;
}

LS_INLINE bool prepare_to_free(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    if (LS_UNLIKELY(
            ls_range_has(ls_runtime.unloading_code, ls_plain_code_address(frame.record[1]))))
        ls_modules_note_free(block);
    if (LS_UNLIKELY((uintptr_t)block == call.thread->argument))
        forget_argument(call.thread);
    if (LS_UNLIKELY(call.outer_phase == LS_IN_RECORDS)) {
        defer(call, frame, (struct ls_block){.address = (uintptr_t)block}, true);
        return false;
    }
    /* The record goes first: once the block is free, another thread may be given its address. */
    enter_records(call.thread);
    if (LS_UNLIKELY(ls_runtime.profile))
        profile_free(call, frame, block);
    else
        take_out(call.thread, block, NULL);
    leave_records(call.thread);
    return true;
}

bool ls_prepare_to_free(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    return prepare_to_free(call, frame, block);
}

void ls_leave_freeing(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    if (LS_UNLIKELY(!prepare_to_free(call, frame, block)))
        return;
    ls_real_free(block);
    ls_leave(call);
}

/* The old block must stay allocated until its record is gone, so the contents are copied. */
static LS_NOINLINE void *resize_in_handler(struct ls_call call, struct ls_hook_frame frame,
                                           void *block, size_t size)
{
    size_t old_size = ls_usable_size(call.hook, block, 0);
    void *moved = NULL;
    if (!old_size) {
        /* This allocator does not tell sizes, and the old record cannot be dropped safely. */
        ls_lose_record(LS_LOST_IN_HANDLER);
        return ls_real_realloc(block, size);
    }
    if (size && !(moved = ls_leave_allocated(call, frame, ls_real_malloc(size), size)))
        return NULL;
    if (moved)
        memcpy(moved, block, ls_min(old_size, size));
    ls_leave_freeing(call, frame, block);
    return moved;
}

LS_INLINE void *resize(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size,
                       ls_resizer *resizer, void *context)
{
    struct ls_thread *thread = call.thread;
    struct ls_resizing nested;
    struct ls_resizing *old = thread->resizing ? &nested : &thread->resize;
    *old = (struct ls_resizing){.frame = frame.record,
                                .return_address = frame.record[1],
                                .collections = ls_stack_collections()};
    thread->resizing++;
    enter_records(thread);
    bool known = take_out(thread, block, &old->block);
    leave_records(thread);
    /* A pointer that we do not know may be bad, which is for the real call to find. If the
     * allocator does not tell sizes, the program may have written past the old one. */
    size_t kept = known ? ls_usable_size(call.hook, block, SIZE_MAX) : SIZE_MAX;
    void *moved = resizer ? resizer(block, size, context) : ls_real_realloc(block, size);

    enter_records(thread);
    bool failed = !moved && size;
    uint32_t rate = moved ? sample(call, frame, size) : LS_NOT_SAMPLED;
    bool records = rate != LS_NOT_SAMPLED;
    struct ls_region *region = records ? approach(thread, (uintptr_t)moved) : NULL;
    uint32_t stack = records || failed || ls_runtime.profile
                         ? ls_capture_for_block(thread, frame, call.hook)
                         : 0;
    if (LS_UNLIKELY(known && failed))
        ls_undo_resize(thread, old, stack);
    else if (LS_UNLIKELY(known && ls_runtime.profile))
        ls_profile_freed(thread, &old->block, stack);
    old->block.address = 0;
    if (records) {
        struct ls_block record = describe(call, moved, size);
        record.stack = rate ? with_rate(thread, stack, rate) : stack;
        ls_clear_block(moved, ls_min(kept, record.usable), record.usable, false);
        add_in(thread, region, record);
        if (LS_UNLIKELY(ls_runtime.profile))
            profile_allocation(thread, frame, record);
    }
    thread->resizing--;
    ls_leave(call);
    return moved;
}

void *ls_leave_resizing(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size)
{
    if (LS_UNLIKELY(call.outer_phase == LS_IN_RECORDS))
        return resize_in_handler(call, frame, block, size);
    return resize(call, frame, block, size, NULL, NULL);
}

void *ls_resize_by(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size,
                   ls_resizer *resizer, void *context)
{
    if (call.thread && call.outer_phase != LS_IN_RECORDS)
        return resize(call, frame, block, size, resizer, context);
    /* A signal handler has interrupted the records, and a copy would not be what was asked for. */
    if (call.thread)
        ls_lose_record(LS_LOST_IN_HANDLER);
    return resizer(block, size, context);
}
