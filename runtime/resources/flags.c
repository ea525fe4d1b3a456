#include "runtime/resources/flags.h"

#include "runtime/record/sampling.h"
#include "runtime/resources/objects.h"
#include "runtime/resources/ranges.h"
#include "scanner/table/update.h"

/* Returns whether a pool has carved objects from the memory there. */
static bool flag_resource(struct ls_thread *thread, uintptr_t pointer, enum ls_block_flag flag)
{
    ls_hold(thread, &ls_known_ranges.lock);
    struct ls_range_record *record = ls_range_map_find(&ls_known_ranges.threads, pointer);
    if (!record)
        record = ls_range_map_find(&ls_known_ranges.mappings, pointer);
    if (record)
        record->flags |= flag;
    bool is_carved = ls_range_map_find(&ls_known_ranges.carriers, pointer);
    ls_let_go(thread);
    return is_carved;
}

void ls_flag_block(struct ls_thread *thread, uintptr_t pointer, uint32_t stack,
                   enum ls_block_flag flag)
{
    struct ls_table *table = &ls_runtime.table;
    /* The block around a pool's object is left alone. A check gives the starts of its leaks. */
    if (flag_resource(thread, pointer, flag) &&
        ls_objects_flag(thread, pointer, flag == LS_BLOCK_IGNORED, (uint8_t)flag))
        return;
    /* A walk numbers the stacks in its own way. */
    bool walks = ls_sampling.walks_heap;
    if (ls_table_flag(table, &thread->writer, pointer, walks ? LS_NONE : stack, flag) || !walks)
        return;
    size_t slot_size = 1UL << table->slot_shift;
    struct ls_block note = {.address = ls_align_down(pointer, slot_size),
                            .size = slot_size,
                            .usable = slot_size,
                            .flags = (uint8_t)flag};
    if (!ls_table_flag(table, &thread->writer, note.address, LS_NONE, flag) &&
        !ls_table_add(table, &thread->writer, note, false))
        ls_lose_record(LS_LOST_TO_MEMORY);
}
