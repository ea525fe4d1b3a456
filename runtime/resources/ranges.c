#include "runtime/resources/ranges.h"

struct ls_known_ranges ls_known_ranges;

bool ls_call_enters_records(struct ls_call call)
{
    if (!call.thread)
        return false;
    if (call.outer_phase == LS_IN_RECORDS) {
        ls_leave(call);
        return false;
    }
    ls_set_phase(call.thread, LS_IN_RECORDS);
    return true;
}

/* The lock is named first, so that a fork in between leaves none that its child cannot open. */
void ls_hold(struct ls_thread *thread, _Atomic uint64_t *lock)
{
    thread->held_lock = lock;
    ls_lock(lock);
}

void ls_let_go(struct ls_thread *thread)
{
    ls_unlock(thread->held_lock);
    thread->held_lock = NULL;
}

void ls_leave_with_range(struct ls_call call, struct ls_hook_frame frame, struct ls_range_map *map,
                         struct ls_range range)
{
    if (!ls_call_enters_records(call))
        return;
    struct ls_range_record record = {.range = range,
                                     .stack = ls_capture(call.thread, frame, call.hook),
                                     .flags = call.flags | call.thread->block_flags,
                                     .generation = ls_runtime.generation};
    ls_hold(call.thread, &ls_known_ranges.lock);
    if (map == &ls_known_ranges.mappings)
        ls_range_map_erase(&ls_known_ranges.carriers, range);
    ls_range_map_put(map, record);
    ls_let_go(call.thread);
    ls_leave(call);
}

void ls_leave_unmapping(struct ls_call call, struct ls_range range)
{
    if (!ls_call_enters_records(call))
        return;
    ls_hold(call.thread, &ls_known_ranges.lock);
    ls_range_map_erase(&ls_known_ranges.mappings, range);
    ls_range_map_erase(&ls_known_ranges.threads, range);
    ls_range_map_erase(&ls_known_ranges.carriers, range);
    ls_let_go(call.thread);
    ls_leave(call);
}

static void list(const struct ls_range_map *map, ls_causes *causes, struct ls_arena *arena)
{
    LS_FOR_EACH_NODE (node, map)
        LS_PUSH(arena, causes, (struct ls_cause){node->record.range, node->record.stack});
}

void ls_list_causes(struct ls_subject *subject, struct ls_arena *arena)
{
    list(&ls_known_ranges.mappings, &subject->mappers, arena);
    list(&ls_known_ranges.threads, &subject->thread_starts, arena);
}
