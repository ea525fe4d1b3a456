/* Makes room in a cell's row. A change that takes several stores is made in a new row. */
#include "scanner/table/update.h"

enum { SLAB_BYTES = 4096, FIRST_CAPACITY = 7, EXTENT_WORDS = 2 };

static size_t words_besides_entries(uint64_t state)
{
    return 1 + (state & LS_CELL_HAS_LARGE ? EXTENT_WORDS : 0);
}

/* `words` is even. */
static void give_row(struct ls_table_writer *writer, uint64_t *row, size_t words)
{
    row[0] = (uintptr_t)writer->spare_rows[words / 2];
    writer->spare_rows[words / 2] = row;
}

static uint64_t *take_row(const struct ls_table *table, struct ls_table_writer *writer,
                          size_t words)
{
    uint64_t *row = writer->spare_rows[words / 2];
    if (row) {
        writer->spare_rows[words / 2] = (uint64_t *)row[0];
        return row;
    }
    size_t left = (size_t)(writer->slab_end - writer->slab);
    if (left < words) {
        uint64_t *slab = ls_table_memory(table, SLAB_BYTES);
        if (!slab)
            return NULL;
        if (left)
            give_row(writer, writer->slab, left);
        writer->slab = slab;
        writer->slab_end = slab + SLAB_BYTES / sizeof *slab;
    }
    writer->slab += words;
    return writer->slab - words;
}

/* Guesses how many blocks the cell will hold from how dense it is so far. */
static size_t wanted_capacity(uint64_t slots, size_t count, size_t slots_of_new_block)
{
    size_t first = (size_t)__builtin_ctzll(slots);
    size_t end = LS_CELL_SLOTS - (size_t)__builtin_clzll(slots) + slots_of_new_block;
    size_t to_come = end < LS_CELL_SLOTS ? (LS_CELL_SLOTS - end) * count / (end - first) + 1 : 0;
    return ls_min(count + to_come, ls_min(LS_CELL_SLOTS, ls_max(FIRST_CAPACITY, 4 * count)));
}

/* Copies the live entries to a row that also has a slot for `bit`. */
static uint64_t rebuild(const struct ls_table *table, struct ls_table_writer *writer,
                        struct ls_cell *cell, uint64_t state, uint64_t bit,
                        size_t slots_of_new_block, bool large)
{
    uint64_t *old = ls_cell_row(state);
    size_t old_capacity = state >> LS_CELL_CAPACITY;
    uint64_t slots = cell->live | bit;
    size_t count = (size_t)__builtin_popcountll(slots);
    size_t capacity =
        count <= old_capacity ? old_capacity : wanted_capacity(slots, count, slots_of_new_block);
    uint64_t fresh = (state & LS_CELL_HAS_LARGE) | (large ? LS_CELL_HAS_LARGE : 0) | LS_LOCKED;
    size_t words = ls_align_up(capacity + words_besides_entries(fresh), 2);
    capacity = words - words_besides_entries(fresh);
    uint64_t *row = take_row(table, writer, words);
    if (!row)
        return 0;

    row[0] = slots;
    for (uint64_t rest = old ? cell->live : 0; rest; rest &= rest - 1)
        row[1 + ls_rank(slots, rest & -rest)] = old[1 + ls_rank(old[0], rest & -rest)];
    for (size_t i = 0; old && (state & LS_CELL_HAS_LARGE) && i < EXTENT_WORDS; i++)
        row[1 + capacity + i] = old[1 + old_capacity + i];
    fresh |= (uintptr_t)row | (uint64_t)capacity << LS_CELL_CAPACITY;
    atomic_store_explicit(&cell->state, fresh, memory_order_release);
    atomic_thread_fence(memory_order_release);
    if (old)
        give_row(writer, old, old_capacity + words_besides_entries(state));
    return fresh;
}

/* The row's bitmap with `bit` added such that no live entry moves, or 0 if there is none. */
static uint64_t slots_without_moving(uint64_t slots, uint64_t live, uint64_t bit, size_t capacity)
{
    if (slots & bit)
        return slots;
    uint64_t below = slots & (bit - 1);
    uint64_t above = slots ^ below;
    uint64_t next = above & -above;
    if (next & ~live)
        return slots ^ next ^ bit;
    uint64_t previous = below ? 1ULL << (63 - __builtin_clzll(below)) : 0;
    if (previous & ~live)
        return slots ^ previous ^ bit;
    return !above && (size_t)__builtin_popcountll(slots) < capacity ? slots | bit : 0;
}

uint64_t ls_row_place(const struct ls_table *table, struct ls_table_writer *writer,
                      struct ls_region *region, uintptr_t address, uint64_t entry, size_t size,
                      size_t usable)
{
    size_t slot = address % LS_REGION_SIZE >> table->slot_shift;
    struct ls_cell *cell = &region->cells[slot / LS_CELL_SLOTS];
    uint64_t bit = 1ULL << slot % LS_CELL_SLOTS;
    uint64_t state = atomic_load_explicit(&cell->state, memory_order_relaxed);
    bool large = entry >> LS_ENTRY_FLAGS & LS_BLOCK_LARGE;
    uint64_t *row = ls_cell_row(state);

    /* A record under the new block is of one that was freed behind our back. */
    cell->live &= large ? bit - 1 : ~bit;
    if (!row) {
        ls_region_use_page(region, address);
        ls_region_use_page(region, address + (1UL << ls_cell_shift(table)));
    }
    uint64_t slots = 0;
    if (row && (!large || (state & LS_CELL_HAS_LARGE)))
        slots = slots_without_moving(row[0], cell->live, bit, state >> LS_CELL_CAPACITY);
    if (slots)
        row[0] = slots;
    else
        state = rebuild(table, writer, cell, state, bit, usable >> table->slot_shift, large);
    if (!state)
        return 0;

    *ls_cell_entry(state, bit) = entry;
    if (large) {
        uint64_t *extent = ls_cell_row(state) + 1 + (state >> LS_CELL_CAPACITY);
        extent[0] = size;
        extent[1] = usable;
    }
    return state;
}
