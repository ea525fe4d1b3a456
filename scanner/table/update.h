/* Adding and removing blocks: the part of the table that is compiled into the hooks.
 * `alone` promises that no other thread exists, which saves the atomic instruction. */
#ifndef LS_TABLE_UPDATE_H
#define LS_TABLE_UPDATE_H

#include "cpu.h"
#include "scanner/table/table.h"

/* Folded, because glibc's arenas are 32 regions apart. */
LS_INLINE struct ls_region **ls_writer_recent(struct ls_table_writer *writer, uintptr_t address)
{
    uintptr_t number = address >> LS_REGION_SHIFT;
    return &writer->recent[(number ^ number >> 5) % LS_WRITER_CACHE];
}

/* NULL unless the writer has used it lately. */
LS_INLINE struct ls_region *ls_writer_recent_region(struct ls_table_writer *writer,
                                                    uintptr_t address)
{
    struct ls_region *region = *ls_writer_recent(writer, address);
    return LS_LIKELY(region && region->number == address >> LS_REGION_SHIFT) ? region : NULL;
}

LS_INLINE struct ls_region *ls_writer_region(struct ls_table *table, struct ls_table_writer *writer,
                                             uintptr_t address, bool create)
{
    struct ls_region *region = ls_writer_recent_region(writer, address);
    if (LS_UNLIKELY(!region) && (region = ls_table_region(table, address, create)))
        *ls_writer_recent(writer, address) = region;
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
    atomic_signal_fence(memory_order_seq_cst);
    writer->held = NULL;
}

/* Stores an entry that needs more than a free slot at hand. Returns the cell's new state, or 0. */
uint64_t ls_row_place(const struct ls_table *table, struct ls_table_writer *writer,
                      struct ls_region *region, uintptr_t address, uint64_t entry, size_t size,
                      size_t usable);

/* Where a new block's record goes. `region` is NULL when memory has run out. */
struct ls_spot {
    struct ls_region *region;
    struct ls_cell *cell;
    unsigned slot_shift; /* The table's, which a caller may know as a constant. */
};

/* It starts to fetch the block's row, which is seldom in the cache, so there should be other work
 * before the block is added. */
LS_INLINE struct ls_spot ls_table_approach(struct ls_table *table, struct ls_table_writer *writer,
                                           uintptr_t address, unsigned slot_shift)
{
    struct ls_region *region = ls_writer_region(table, writer, address, true);
    if (LS_UNLIKELY(!region))
        return (struct ls_spot){.slot_shift = slot_shift};
    size_t slot = address % LS_REGION_SIZE >> slot_shift;
    struct ls_cell *cell = &region->cells[slot / LS_CELL_SLOTS];
    uint64_t state = atomic_load_explicit(&cell->state, memory_order_relaxed);
    uintptr_t row = (uintptr_t)ls_cell_row(state); /* It may be 0. */
    size_t likely_rank = slot % LS_CELL_SLOTS * (state >> LS_CELL_CAPACITY) / LS_CELL_SLOTS;
    __builtin_prefetch((const void *)row, true);
    __builtin_prefetch((const void *)(row + (1 + likely_rank) * sizeof(uint64_t)), true);
    return (struct ls_spot){region, cell, slot_shift};
}

/* Replaces any block at the same address. Gives false when memory runs out. */
LS_INLINE bool ls_table_add_at(struct ls_table *table, struct ls_table_writer *writer,
                               struct ls_spot spot, struct ls_block block, bool alone)
{
    struct ls_region *region = spot.region;
    struct ls_cell *cell = spot.cell;
    if (LS_UNLIKELY(!region))
        return false;
    uint64_t bit = 1ULL << (block.address >> spot.slot_shift) % LS_CELL_SLOTS;
    bool large = block.usable >> spot.slot_shift >= LS_CELL_SLOTS;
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
    return ls_table_add_at(table, writer,
                           ls_table_approach(table, writer, block.address, table->slot_shift),
                           block, alone);
}

LS_INLINE bool ls_table_remove_in(struct ls_table *table, struct ls_table_writer *writer,
                                  struct ls_region *region, uintptr_t address,
                                  struct ls_block *removed, bool alone)
{
    size_t slot = address % LS_REGION_SIZE >> table->slot_shift;
    if (LS_UNLIKELY(slot << table->slot_shift != address % LS_REGION_SIZE))
        return false;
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

/* Returns whether a block started at `address`, and describes it unless `removed` is NULL. */
LS_INLINE bool ls_table_remove(struct ls_table *table, struct ls_table_writer *writer,
                               uintptr_t address, struct ls_block *removed, bool alone)
{
    struct ls_region *region = ls_writer_region(table, writer, address, false);
    return LS_LIKELY(region) && ls_table_remove_in(table, writer, region, address, removed, alone);
}

/* The word of `used_pages` that has the page around `address`. */
LS_INLINE uint64_t ls_region_used_pages(const struct ls_region *region, uintptr_t address)
{
    return atomic_load_explicit(&region->used_pages[address % LS_REGION_SIZE / LS_TABLE_PAGE / 64],
                                memory_order_relaxed);
}

/* Notes that the page around `address` is part of a block, and returns whether it ever was. */
LS_INLINE bool ls_region_use_page(struct ls_region *region, uintptr_t address)
{
    size_t page = address % LS_REGION_SIZE / LS_TABLE_PAGE;
    uint64_t bit = 1ULL << page % 64;
    if (ls_region_used_pages(region, address) & bit)
        return true;
    atomic_fetch_or_explicit(&region->used_pages[page / 64], bit, memory_order_relaxed);
    return false;
}

#endif
