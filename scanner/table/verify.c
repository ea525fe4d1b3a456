/* The table's invariants. */
#include "scanner/table/table.h"

static bool uses_page(const struct ls_region *region, uintptr_t address)
{
    size_t page = address % LS_REGION_SIZE / LS_TABLE_PAGE;
    return region->used_pages[page / 64] >> page % 64 & 1;
}

static ls_error verify_block(const struct ls_table *table, const struct ls_cell *cell, uint64_t bit)
{
    bool is_large = *ls_cell_entry(cell->state, bit) >> LS_ENTRY_FLAGS & LS_BLOCK_LARGE;
    if (is_large && !(cell->state & LS_CELL_HAS_LARGE))
        return "a large block's row has no room for its size";
    if (is_large && cell->live >> 1 >= bit)
        return "a large block is not the last of its cell";
    struct ls_block block = ls_cell_block(cell->state, bit, 0);
    if (is_large != (block.usable >> ls_cell_shift(table) > 0))
        return "a block is large and not flagged so, or the reverse";
    return block.size >= block.usable + sizeof(uint64_t) ? "a block is larger than its room" : NULL;
}

static ls_error verify_cell(const struct ls_table *table, const struct ls_region *region, size_t at)
{
    const struct ls_cell *cell = &region->cells[at];
    const uint64_t *row = ls_cell_row(cell->state);
    if (!row)
        return cell->live ? "a cell has blocks but no row" : NULL;
    if (cell->live & ~row[0])
        return "a live block has no entry";
    if ((size_t)__builtin_popcountll(row[0]) > cell->state >> LS_CELL_CAPACITY)
        return "a row has more entries than room";
    if (cell->live && !uses_page(region, at << ls_cell_shift(table)))
        return "a block's page is not noted as used";
    ls_error broken = NULL;
    for (uint64_t rest = cell->live; !broken && rest; rest &= rest - 1)
        broken = verify_block(table, cell, rest & -rest);
    return broken;
}

ls_error ls_table_verify(struct ls_table *table)
{
    ls_error broken = NULL;
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));) {
        if (ls_table_region(table, region->number << LS_REGION_SHIFT, false) != region)
            return "a region cannot be found by its address";
        for (size_t at = 0; !broken && at < (size_t)LS_REGION_SIZE >> ls_cell_shift(table); at++)
            broken = verify_cell(table, region, at);
    }
    return broken;
}
