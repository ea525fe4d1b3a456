/* Adding and removing blocks: the part of the table that is compiled into the hooks.
 * `alone` promises that no other thread exists, which saves the atomic instruction. */
#ifndef LS_TABLE_UPDATE_H
#define LS_TABLE_UPDATE_H

#include "scanner/table/table.h"

LS_INLINE struct ls_region *ls_writer_region(struct ls_table *table, struct ls_table_writer *writer,
                                             uintptr_t address, bool create)
{
    uintptr_t number = address >> LS_REGION_SHIFT;
    /* Folded, because glibc's arenas are 32 regions apart. */
    size_t at = (number ^ number >> 5) % LS_WRITER_CACHE;
    if (LS_LIKELY(writer->recent[at].number_plus_one == number + 1))
        return writer->recent[at].region;
    struct ls_region *region = ls_table_region(table, address, create);
    if (region) {
        writer->recent[at].region = region;
        writer->recent[at].number_plus_one = number + 1;
    }
    return region;
}

LS_INLINE uint64_t ls_cell_lock(struct ls_table_writer *writer, struct ls_cell *cell, bool alone)
{
    if (!alone) {
        writer->held = cell;
        ls_lock(&cell->state);
    }
    return atomic_load_explicit(&cell->state, memory_order_relaxed);
}

LS_INLINE void ls_cell_unlock(struct ls_table_writer *writer, struct ls_cell *cell, uint64_t state)
{
    ls_unlock_with(&cell->state, state);
    writer->held = NULL;
}

/* Stores an entry that needs more than a free slot at hand. Returns the cell's new state, or 0. */
uint64_t ls_row_place(const struct ls_table *table, struct ls_table_writer *writer,
                      struct ls_region *region, uintptr_t address, uint64_t entry, size_t size,
                      size_t usable);

/* The region for a new block, or NULL when memory runs out. It starts to fetch the block's row,
 * which is seldom in the cache, so there should be other work before the block is added. */
LS_INLINE struct ls_region *ls_table_approach(struct ls_table *table,
                                              struct ls_table_writer *writer, uintptr_t address)
{
    struct ls_region *region = ls_writer_region(table, writer, address, true);
    if (LS_UNLIKELY(!region))
        return NULL;
    const struct ls_cell *cell = &region->cells[address % LS_REGION_SIZE >> ls_cell_shift(table)];
    uint64_t state = atomic_load_explicit(&cell->state, memory_order_relaxed);
    const uint64_t *row = ls_cell_row(state);
    size_t slot = (address >> table->slot_shift) % LS_CELL_SLOTS;
    __builtin_prefetch(row, true);
    __builtin_prefetch(row + 1 + slot * (state >> LS_CELL_CAPACITY) / LS_CELL_SLOTS, true);
    return region;
}

/* Replaces any block at the same address. Gives false when memory runs out. */
LS_INLINE bool ls_table_add_in(struct ls_table *table, struct ls_table_writer *writer,
                               struct ls_region *region, struct ls_block block, bool alone)
{
    if (LS_UNLIKELY(!region))
        return false;
    size_t slot = block.address % LS_REGION_SIZE >> table->slot_shift;
    struct ls_cell *cell = &region->cells[slot / LS_CELL_SLOTS];
    uint64_t bit = 1ULL << slot % LS_CELL_SLOTS;
    bool large = block.usable >> table->slot_shift >= LS_CELL_SLOTS;
    uint64_t entry = block.stack | (uint64_t)block.flags << LS_ENTRY_FLAGS |
                     (uint64_t)block.generation << LS_ENTRY_GENERATION;
    entry |= large ? (uint64_t)LS_BLOCK_LARGE << LS_ENTRY_FLAGS
                   : block.size << LS_ENTRY_SIZE | block.usable / sizeof entry << LS_ENTRY_WORDS;

    uint64_t state = ls_cell_lock(writer, cell, alone);
    if (LS_UNLIKELY(table->counts) && !(cell->live & bit))
        ++*ls_table_count_of(table, block.address);
    uint64_t *row = ls_cell_row(state);
    uint64_t slots = row ? row[0] : 0;
    unsigned rank = ls_rank(slots, bit);
    if (LS_LIKELY(row && !large &&
                  ((slots & bit) || (slots < bit && rank < state >> LS_CELL_CAPACITY)))) {
        row[1 + rank] = entry;
        row[0] = slots | bit;
    } else {
        uint64_t placed =
            ls_row_place(table, writer, region, block.address, entry, block.size, block.usable);
        state = placed ? placed : state;
        bit = placed ? bit : 0;
    }
    atomic_thread_fence(memory_order_release);
    cell->live |= bit;
    ls_cell_unlock(writer, cell, state);
    return bit;
}

LS_INLINE bool ls_table_add(struct ls_table *table, struct ls_table_writer *writer,
                            struct ls_block block, bool alone)
{
    return ls_table_add_in(table, writer, ls_writer_region(table, writer, block.address, true),
                           block, alone);
}

/* Returns whether a block started at `address`, and describes it unless `removed` is NULL. */
LS_INLINE bool ls_table_remove(struct ls_table *table, struct ls_table_writer *writer,
                               uintptr_t address, struct ls_block *removed, bool alone)
{
    struct ls_region *region = ls_writer_region(table, writer, address, false);
    if (LS_UNLIKELY(!region || address & ((1U << table->slot_shift) - 1)))
        return false;
    size_t slot = address % LS_REGION_SIZE >> table->slot_shift;
    struct ls_cell *cell = &region->cells[slot / LS_CELL_SLOTS];
    uint64_t bit = 1ULL << slot % LS_CELL_SLOTS;

    uint64_t state = ls_cell_lock(writer, cell, alone);
    bool found = cell->live & bit;
    if (removed && found)
        *removed = ls_cell_block(state, bit, address);
    cell->live &= ~bit;
    if (LS_UNLIKELY(table->counts) && found)
        --*ls_table_count_of(table, address);
    if (!alone)
        ls_cell_unlock(writer, cell, state);
    return found;
}

/* Notes that the page around `address` is part of a block, and returns whether it ever was. */
LS_INLINE bool ls_region_use_page(struct ls_region *region, uintptr_t address)
{
    size_t page = address % LS_REGION_SIZE / LS_TABLE_PAGE;
    uint64_t bit = 1ULL << page % 64;
    if (atomic_load_explicit(&region->used_pages[page / 64], memory_order_relaxed) & bit)
        return true;
    atomic_fetch_or_explicit(&region->used_pages[page / 64], bit, memory_order_relaxed);
    return false;
}

#endif
