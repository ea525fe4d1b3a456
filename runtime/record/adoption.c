#include "runtime/record/adoption.h"

#include "runtime/profile/profile.h"
#include "runtime/record/clearing.h"
#include "scanner/table/update.h"

/* A signal handler that has interrupted the records cannot change them. */
static bool open_records(struct ls_call call)
{
    if (call.outer_phase == LS_IN_RECORDS) {
        ls_lose_record(LS_LOST_IN_HANDLER);
        return false;
    }
    ls_set_phase(call.thread, LS_IN_RECORDS);
    return true;
}

static void close_records(struct ls_call call)
{
    ls_set_phase(call.thread, LS_IN_ALLOCATOR);
    ls_catch_up(call.thread);
}

void ls_adopt_block(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size,
                    bool in_use)
{
    struct ls_thread *thread = call.thread;
    struct ls_block record = {.address = (uintptr_t)block,
                              .size = size,
                              .usable = in_use ? size : ls_usable_size(call.hook, block, size),
                              .flags = in_use ? LS_BLOCK_IGNORED : thread->block_flags,
                              .generation = ls_runtime.generation};
    if (!open_records(call))
        return;
    ls_clear_block(block, in_use ? record.usable : 0, record.usable, false);
    record.stack = ls_capture(thread, frame, call.hook);
    if (!ls_table_add(&ls_runtime.table, &thread->writer, record, false))
        ls_lose_record(LS_LOST_TO_MEMORY);
    if (ls_runtime.profile)
        ls_profile_allocated(thread, &record);
    close_records(call);
}

void ls_drop_block(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    struct ls_block record;
    if (!block || !open_records(call))
        return;
    if (ls_table_remove(&ls_runtime.table, &call.thread->writer, (uintptr_t)block, &record,
                        false) &&
        ls_runtime.profile)
        ls_profile_freed(call.thread, &record, ls_capture(call.thread, frame, call.hook));
    close_records(call);
}
