/* What the files that make up a hook's body share. */
#ifndef LS_RUNTIME_RECORD_STEPS_H
#define LS_RUNTIME_RECORD_STEPS_H

#include "runtime/record/record.h"
#include "runtime/record/sampling.h"
#include "scanner/table/update.h"

LS_INLINE void ls_enter_records(struct ls_thread *thread)
{
    ls_set_phase(thread, LS_IN_RECORDS);
}

/* Handlers from here on work at once, so what earlier ones left must be done first. */
LS_INLINE void ls_leave_records(struct ls_thread *thread)
{
    ls_set_phase(thread, LS_IN_ALLOCATOR);
    if (LS_UNLIKELY(atomic_load_explicit(&thread->deferred, memory_order_relaxed)))
        ls_catch_up(thread);
}

LS_INLINE struct ls_block ls_describe_block(struct ls_call call, void *block, size_t size,
                                            size_t usable)
{
    return (struct ls_block){.address = (uintptr_t)block,
                             .size = size,
                             .usable = usable,
                             .flags = call.flags | call.thread->block_flags,
                             .generation = ls_runtime.generation};
}

LS_INLINE void ls_add_record(struct ls_thread *thread, struct ls_spot spot, struct ls_block block)
{
    if (LS_UNLIKELY(
            !ls_table_add_at(&ls_runtime.table, &thread->writer, spot, block, ls_is_only_thread())))
        ls_lose_record(LS_LOST_TO_MEMORY);
}

LS_INLINE struct ls_spot ls_approach(struct ls_thread *thread, uintptr_t address)
{
    return ls_table_approach(&ls_runtime.table, &thread->writer, address,
                             ls_runtime.table.slot_shift);
}

LS_INLINE bool ls_take_record(struct ls_thread *thread, void *block, struct ls_block *removed)
{
    if (LS_UNLIKELY(ls_frees_are_watched()))
        ls_sampling.before_free(thread, block);
    return ls_table_remove(&ls_runtime.table, &thread->writer, (uintptr_t)block, removed,
                           ls_is_only_thread());
}

/* See ls_sample(). What a handler leaves for later is recorded for certain. */
LS_INLINE uint32_t ls_sample_call(struct ls_call call, struct ls_hook_frame frame, size_t size)
{
    return LS_UNLIKELY(ls_sampling.rate) && call.outer_phase != LS_IN_RECORDS
               ? ls_sample(call.thread, frame.record, size)
               : 0;
}

/* The id to record for a block of `stack` that was picked at `rate`. */
uint32_t ls_sampled_stack(struct ls_thread *thread, uint32_t stack, uint32_t rate);

/* For a signal handler that has interrupted the records: leaves the work for ls_catch_up(). */
void ls_defer(struct ls_call call, struct ls_hook_frame frame, struct ls_block block, bool is_free);

#endif
