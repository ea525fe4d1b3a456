#include "scanner/table/table.h"

#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/base/memory.h"
#include "scanner/table/update.h"

static size_t bucket_of(uintptr_t number)
{
    return ls_hash_word(number) % LS_TABLE_BUCKETS;
}

void *ls_table_memory(const struct ls_table *table, size_t size)
{
    if (!table->arena)
        return ls_memory_permanent(size);
    void *room = ls_arena_alloc(table->arena, 1, size + LS_CACHE_LINE);
    return (void *)ls_align_up((uintptr_t)room, LS_CACHE_LINE);
}

bool ls_table_count_blocks(struct ls_table *table)
{
    table->counts = ls_table_memory(table, LS_TABLE_COUNTS * sizeof *table->counts);
    return table->counts;
}

struct ls_region *ls_table_region(struct ls_table *table, uintptr_t address, bool create)
{
    uintptr_t number = address >> LS_REGION_SHIFT;
    struct ls_region *_Atomic *bucket = &table->buckets[bucket_of(number)];
    struct ls_region *first = *bucket;
    struct ls_region *fresh = NULL;
    do {
        for (struct ls_region *region = first; region; region = region->next_in_bucket)
            if (region->number == number)
                return region;
        size_t cells = LS_REGION_SIZE >> ls_cell_shift(table);
        if (create && !fresh)
            fresh = ls_table_memory(table, sizeof *fresh + cells * sizeof(struct ls_cell));
        if (!fresh)
            return NULL;
        fresh->number = number;
        fresh->next_in_bucket = first;
    } while (!atomic_compare_exchange_strong(bucket, &first, fresh));
    return fresh;
}

struct ls_region *ls_table_next_region(const struct ls_table *table, const struct ls_region *after)
{
    if (after && after->next_in_bucket)
        return after->next_in_bucket;
    for (size_t at = after ? bucket_of(after->number) + 1 : 0; at < LS_TABLE_BUCKETS; at++)
        if (table->buckets[at])
            return table->buckets[at];
    return NULL;
}

bool ls_table_look_up(struct ls_table *table, uintptr_t address, struct ls_block *block)
{
    const struct ls_region *region =
        ls_table_surely_lacks(table, address) ? NULL : ls_table_region(table, address, false);
    size_t slot = address % LS_REGION_SIZE >> table->slot_shift;
    uint64_t bit = 1ULL << slot % LS_CELL_SLOTS;
    if (!region || !(region->cells[slot / LS_CELL_SLOTS].live & bit))
        return false;
    *block = ls_cell_block(region->cells[slot / LS_CELL_SLOTS].state, bit, address);
    return true;
}

void ls_table_each_block(const struct ls_table *table,
                         void (*visit)(void *context, const struct ls_block *block), void *context)
{
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));) {
        for (size_t at = 0; at < (size_t)LS_REGION_SIZE >> ls_cell_shift(table); at++) {
            const struct ls_cell *cell = &region->cells[at];
            for (uint64_t rest = cell->live; rest; rest &= rest - 1) {
                size_t slot = at * LS_CELL_SLOTS + (size_t)__builtin_ctzll(rest);
                struct ls_block block = ls_cell_block(cell->state, rest & -rest,
                                                      (region->number << LS_REGION_SHIFT) +
                                                          (slot << table->slot_shift));
                visit(context, &block);
            }
        }
    }
}

static struct ls_region *region_before(const struct ls_table *table, uintptr_t number)
{
    struct ls_region *best = NULL;
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));)
        if (region->number < number && (!best || region->number > best->number))
            best = region;
    return best;
}

enum search { NOT_HERE, NO_SUCH_BLOCK, FLAGGED };

struct query {
    uint32_t stack;
    unsigned flags; /* To set. */
    struct ls_block found;
};

/* Looks at the cell's last block that starts at or before `pointer`. */
static enum search flag_in_cell(const struct ls_table *table, struct ls_table_writer *writer,
                                struct ls_region *region, size_t at, uintptr_t pointer,
                                struct query *query)
{
    struct ls_cell *cell = &region->cells[at];
    uintptr_t start = (region->number << LS_REGION_SHIFT) + (at << ls_cell_shift(table));
    uint64_t state = ls_cell_lock(writer, cell, false);
    uint64_t last = ls_min((pointer - start) >> table->slot_shift, LS_CELL_SLOTS - 1);
    uint64_t candidates = cell->live & ~0ULL >> (LS_CELL_SLOTS - 1 - last);
    enum search result = NOT_HERE;
    if (candidates) {
        unsigned slot = 63U - (unsigned)__builtin_clzll(candidates);
        uint64_t bit = 1ULL << slot;
        struct ls_block block = ls_cell_block(state, bit, start + (slot << table->slot_shift));
        size_t reach = ls_max(block.size, 1) + (block.flags & LS_BLOCK_ARRAY ? 1 : 0);
        bool wanted = pointer - block.address < reach &&
                      (query->stack == LS_NONE || query->stack == block.stack);
        if (wanted)
            *ls_cell_entry(state, bit) |= (uint64_t)query->flags << LS_ENTRY_FLAGS;
        query->found = block;
        result = wanted ? FLAGGED : NO_SUCH_BLOCK;
    }
    ls_cell_unlock(writer, cell, state);
    return result;
}

static bool search(struct ls_table *table, struct ls_table_writer *writer, uintptr_t pointer,
                   struct query *query)
{
    unsigned shift = ls_cell_shift(table);
    struct ls_region *region = ls_table_region(table, pointer, false);
    if (!region)
        region = region_before(table, pointer >> LS_REGION_SHIFT);
    for (; region; region = region_before(table, region->number)) {
        uintptr_t base = region->number << LS_REGION_SHIFT;
        for (size_t at = (ls_min(pointer - base, LS_REGION_SIZE - 1) >> shift) + 1; at-- > 0;) {
            if (!atomic_load_explicit(&region->cells[at].state, memory_order_relaxed))
                continue;
            enum search result = flag_in_cell(table, writer, region, at, pointer, query);
            if (result != NOT_HERE)
                return result == FLAGGED;
        }
    }
    return false;
}

bool ls_table_flag(struct ls_table *table, struct ls_table_writer *writer, uintptr_t pointer,
                   uint32_t stack, enum ls_block_flag flag)
{
    return search(table, writer, pointer, &(struct query){.stack = stack, .flags = flag});
}

bool ls_table_find(struct ls_table *table, struct ls_table_writer *writer, uintptr_t pointer,
                   struct ls_block *block)
{
    struct query query = {.stack = LS_NONE};
    bool found = search(table, writer, pointer, &query);
    *block = query.found;
    return found;
}

void ls_table_writer_recover(struct ls_table_writer *writer)
{
    if (writer->held)
        ls_unlock(&writer->held->state);
    /* Its lists may be half updated. */
    writer->held = NULL;
    writer->slab = writer->slab_end = NULL;
    memset(writer->spare_rows, 0, sizeof writer->spare_rows);
}
