#include "scanner/table/listing.h"

static void list_region(const struct ls_table *table, const struct ls_region *region,
                        struct ls_range range, ls_address_fn *visit, void *context)
{
    uintptr_t base = region->number << LS_REGION_SHIFT;
    uintptr_t end = ls_min(range.end, base + LS_REGION_SIZE),
              cell_size = 1UL << ls_cell_shift(table);
    for (uintptr_t at = ls_align_down(ls_max(range.start, base), cell_size); at < end;
         at += cell_size) {
        const struct ls_cell *cell = &region->cells[(at - base) / cell_size];
        for (uint64_t live = __atomic_load_n(&cell->live, __ATOMIC_RELAXED); live;
             live &= live - 1) {
            uintptr_t address = at + ((uintptr_t)__builtin_ctzll(live) << table->slot_shift);
            if (ls_range_has(range, address))
                visit(context, address);
        }
    }
}

void ls_table_each_start(struct ls_table *table, struct ls_range range, ls_address_fn *visit,
                         void *context)
{
    if (range.end - range.start > (uintptr_t)LS_TABLE_BUCKETS * LS_REGION_SIZE) {
        for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));)
            list_region(table, region, range, visit, context);
        return;
    }
    for (uintptr_t at = ls_align_down(range.start, LS_REGION_SIZE); at < range.end;
         at += LS_REGION_SIZE) {
        const struct ls_region *region = ls_table_region(table, at, false);
        if (region)
            list_region(table, region, range, visit, context);
    }
}
