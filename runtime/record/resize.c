/* The body of realloc and its like. */
#include <string.h>

#include "runtime/profile/profile.h"
#include "runtime/record/clearing.h"
#include "runtime/record/steps.h"
#include "runtime/threads/collector.h"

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
    thread->last_frame = (uintptr_t)frame.record;
    ls_enter_records(thread);
    bool known = ls_take_record(thread, block, &old->block);
    ls_leave_records(thread);
    /* A pointer that we do not know may be bad, which is for the real call to find. If the
     * allocator does not tell sizes, the program may have written past the old one. */
    size_t kept = known ? ls_usable_size(call.hook, block, SIZE_MAX) : SIZE_MAX;
    void *moved = resizer ? resizer(block, size, context) : ls_real_realloc(block, size);

    ls_enter_records(thread);
    bool failed = !moved && size;
    uint32_t rate = moved ? ls_sample_call(call, frame, size) : LS_NOT_SAMPLED;
    bool records = rate != LS_NOT_SAMPLED;
    struct ls_spot spot = records ? ls_approach(thread, (uintptr_t)moved) : (struct ls_spot){0};
    uint32_t stack = records || failed || ls_runtime.profile
                         ? ls_capture_for_block(thread, frame, call.hook)
                         : 0;
    if (LS_UNLIKELY(known && failed))
        ls_undo_resize(thread, old, stack);
    else if (LS_UNLIKELY(known && ls_runtime.profile))
        ls_profile_freed(thread, &old->block, stack);
    old->block.address = 0;
    if (records) {
        struct ls_block record =
            ls_describe_block(call, moved, size, ls_usable_size(call.hook, moved, size));
        record.stack = rate ? ls_sampled_stack(thread, stack, rate) : stack;
        ls_clear_block(moved, ls_min(kept, record.usable), record.usable, false);
        ls_add_record(thread, spot, record);
        if (LS_UNLIKELY(ls_runtime.profile))
            ls_profile_allocated(thread, &record);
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
