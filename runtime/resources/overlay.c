#include "runtime/resources/overlay.h"

#include "scanner/base/map.h"
#include "scanner/base/sort.h"
#include "scanner/table/update.h"

enum { WORD_SHIFT = 3 };

struct copy {
    struct ls_table table;
    struct ls_table_writer writer;
    struct ls_overlay *overlay;
};

void ls_overlay_add(struct ls_overlay *overlay, struct ls_block block, struct ls_range real)
{
    LS_PUSH(overlay->arena, &overlay->added, block);
    if (block.address != real.start || block.size != real.end - real.start)
        LS_PUSH(overlay->arena, &overlay->stand_ins, (struct ls_stand_in){block, real});
}

static void add(struct copy *copy, struct ls_block block)
{
    block.flags &= ~LS_BLOCK_LARGE;
    block.usable = ls_max(block.usable, block.size);
    copy->overlay->arena->failed |= !ls_table_add(&copy->table, &copy->writer, block, true);
}

static void copy_block(void *context, const struct ls_block *block)
{
    struct copy *copy = context;
    if (!ls_ranges_overlap(&copy->overlay->taken_out,
                           (struct ls_range){block->address, block->address + 1}))
        add(copy, *block);
}

static void replace_table(struct ls_overlay *overlay)
{
    const struct ls_table *old = overlay->subject->blocks.table;
    char *room = ls_arena_alloc(overlay->arena, 1, sizeof(struct copy) + LS_CACHE_LINE);
    if (!room)
        return;
    struct copy *copy = (struct copy *)ls_align_up((uintptr_t)room, LS_CACHE_LINE);
    copy->overlay = overlay;
    copy->table.slot_shift = WORD_SHIFT;
    copy->table.arena = overlay->arena;
    /* Also those without blocks: the allocator's heaps are found by them. */
    for (const struct ls_region *region = NULL; (region = ls_table_next_region(old, region));)
        ls_table_region(&copy->table, region->number << LS_REGION_SHIFT, true);
    ls_table_each_block(old, copy_block, copy);
    LS_FOR_EACH (block, &overlay->added)
        add(copy, *block);
    overlay->subject->blocks.table = &copy->table;
}

ls_error ls_overlay_apply(struct ls_overlay *overlay, bool resources)
{
    ls_error error = ls_overlay_add_pools(overlay);
    ls_ranges_sort(&overlay->subject->carved);
    if (!error && resources)
        ls_overlay_add_resources(overlay);
    ls_ranges_sort(&overlay->subject->carved);
    LS_SORT(&overlay->stand_ins, ls_compare_first_word, NULL);
    if (overlay->added.count)
        replace_table(overlay);
    return error;
}

static struct ls_leak *leak_at(const struct ls_leaks *leaks, size_t *cursor, uintptr_t address)
{
    while (*cursor < leaks->count && leaks->items[*cursor].address < address)
        ++*cursor;
    return *cursor < leaks->count && leaks->items[*cursor].address == address
               ? &leaks->items[(*cursor)++]
               : NULL;
}

/* Returns the stack's index in the report. */
static uint32_t add_to_live(const struct ls_overlay *overlay, struct ls_report *report, uint32_t id,
                            struct ls_amount more)
{
    const struct ls_describer *describer = &overlay->subject->describer;
    uint32_t stack = describer->stack(describer->context, id);
    if (stack != LS_NONE)
        ls_amount_add(&report->stacks.items[stack].totals[LS_LIVE], more);
    return stack;
}

static void add_length(void *total, struct ls_range range)
{
    *(int64_t *)total += (int64_t)(range.end - range.start);
}

/* Which holder had a block is not kept, so the largest of its stack takes the difference. */
static struct ls_map largest_holders(const struct ls_report *report, struct ls_arena *arena)
{
    struct ls_map by_stack = {0};
    for (uint32_t i = 0; i < report->holders.count; i++) {
        const struct ls_holder *holder = &report->holders.items[i];
        uint32_t best = ls_map_get(&by_stack, holder->stack);
        if (best == LS_NONE || holder->alone.bytes > report->holders.items[best].alone.bytes)
            ls_map_put(&by_stack, arena, holder->stack, i);
    }
    return by_stack;
}

void ls_overlay_correct(const struct ls_overlay *overlay, const struct ls_leaks *leaks,
                        struct ls_report *report, bool has_inventory)
{
    struct ls_map holders = {0};
    if (overlay->stand_ins.count)
        holders = largest_holders(report, overlay->arena);
    size_t cursor = 0;
    LS_FOR_EACH (item, &overlay->stand_ins) {
        size_t size = item->real.end - item->real.start;
        struct ls_amount more = {(int64_t)size - (int64_t)item->in_table.size, 0};
        struct ls_leak *leak = leak_at(leaks, &cursor, item->in_table.address);
        if (leak) {
            leak->address = item->real.start;
            leak->size = size;
        }
        if (!has_inventory)
            continue;
        uint32_t holder =
            ls_map_get(&holders, add_to_live(overlay, report, item->in_table.stack, more));
        if (!leak && holder != LS_NONE &&
            report->holders.items[holder].alone.bytes + more.bytes >= 0)
            ls_amount_add(&report->holders.items[holder].alone, more);
    }
    for (size_t i = 0; has_inventory && i < overlay->subject->carriers.count; i++) {
        const struct ls_cause *carrier = &overlay->subject->carriers.items[i];
        struct ls_amount rest = {0, 1};
        ls_ranges_outside(&overlay->subject->pool_objects, carrier->range, add_length, &rest.bytes);
        add_to_live(overlay, report, carrier->stack, rest);
    }
}
