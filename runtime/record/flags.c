#include "runtime/record/flags.h"

#include "runtime/record/sampling.h"
#include "scanner/table/update.h"

void ls_flag_block(struct ls_thread *thread, uintptr_t pointer, uint32_t stack,
                   enum ls_block_flag flag)
{
    struct ls_table *table = &ls_runtime.table;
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
