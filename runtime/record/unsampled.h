/* The whole of a hook for a block that has no record and gets none. It only tells a check that the
 * thread is inside the allocator. */
#ifndef LS_RUNTIME_RECORD_UNSAMPLED_H
#define LS_RUNTIME_RECORD_UNSAMPLED_H

#include "runtime/record/clearing.h"
#include "runtime/record/record.h"
#include "runtime/record/sampling.h"

/* The thread, if the process samples and nothing else is going on. */
LS_INLINE struct ls_thread *ls_sampling_thread(const uintptr_t *frame_record)
{
    if (!atomic_load_explicit(&ls_sampling.rate, memory_order_relaxed))
        return NULL;
    struct ls_thread *thread = ls_current_thread();
    bool is_loader =
        ls_range_has(ls_runtime.unloading_code, ls_plain_code_address(frame_record[1]));
    return LS_LIKELY(ls_may_enter(thread) && !is_loader) ? thread : NULL;
}

/* The common answer of ls_sample(). */
LS_INLINE bool ls_escapes_sample(struct ls_thread *thread, const uintptr_t *frame_record,
                                 size_t size)
{
    if (LS_UNLIKELY(size >= thread->until_sample || thread->block_flags ||
                    thread->sample_rate !=
                        atomic_load_explicit(&ls_sampling.rate, memory_order_relaxed) ||
                    !atomic_load_explicit(ls_site_of(frame_record), memory_order_relaxed)))
        return false;
    thread->until_sample -= size + 1;
    return true;
}

LS_INLINE bool ls_has_no_record(const struct ls_thread *thread, const void *block)
{
    return LS_LIKELY(ls_table_surely_lacks(&ls_runtime.table, (uintptr_t)block) &&
                     (uintptr_t)block != thread->argument && !ls_frees_are_watched());
}

/* The first lines of a hook that gets a block by evaluating `real_call`. `old` is the block that it
 * resizes, or NULL. Unless it `may_fail`, a failure is left to the rest of the hook. */
#define LS_RETURN_IF_UNSAMPLED(old, size, real_call, needs_clearing, may_fail)  \
    do {                                                                        \
        struct ls_thread *own = ls_sampling_thread(__builtin_frame_address(0)); \
        if (own && (!(old) || ls_has_no_record(own, old)) &&                    \
            ls_escapes_sample(own, __builtin_frame_address(0), size)) {         \
            ls_set_phase(own, LS_IN_ALLOCATOR);                                 \
            void *fresh = (real_call);                                          \
            if ((needs_clearing) && LS_LIKELY(fresh))                           \
                ls_clear_cheaply(fresh);                                        \
            ls_set_phase(own, LS_OUTSIDE);                                      \
            if (LS_LIKELY(fresh) || (may_fail))                                 \
                return fresh;                                                   \
        }                                                                       \
    } while (false)

/* Gives false, and does nothing, if the block may have a record. */
LS_INLINE bool ls_free_unsampled(const uintptr_t *frame_record, void *block)
{
    struct ls_thread *thread = ls_sampling_thread(frame_record);
    if (!thread || !ls_has_no_record(thread, block))
        return false;
    ls_set_phase(thread, LS_IN_ALLOCATOR);
    ls_real_free(block);
    ls_set_phase(thread, LS_OUTSIDE);
    return true;
}

#endif
