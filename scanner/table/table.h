/* The table of live blocks. docs/dev/internals.md draws it.
 *
 * A hash table maps each 2 MiB of addresses to a region. A region is an array of cells, one for
 * every 64 places where a block can start, and each cell is a shard with a lock of its own. A cell
 * keeps the entries of its blocks in a row, in address order, so memory follows the density.
 *
 * Every store leaves the table readable: a check or a fork may catch a writer anywhere. */
#ifndef LS_TABLE_TABLE_H
#define LS_TABLE_TABLE_H

#include "scanner/base/arena.h"
#include "scanner/os/lock.h"

enum {
    LS_REGION_SHIFT = 21,
    LS_REGION_SIZE = 1 << LS_REGION_SHIFT,
    LS_CELL_SLOTS_SHIFT = 6,
    LS_CELL_SLOTS = 1 << LS_CELL_SLOTS_SHIFT,
    /* The unit of `used_pages`, whatever the system's page size. */
    LS_TABLE_PAGE = 4096,
    LS_TABLE_BUCKETS = 2048,
    LS_WRITER_CACHE = 64,
    LS_ROW_CLASSES = 36,
    LS_TABLE_COUNTS = 1 << 17,
};

enum ls_block_flag {
    LS_BLOCK_IGNORED = 1,
    LS_BLOCK_REPORTED = 2,    /* An earlier check found it leaked. */
    LS_BLOCK_ARRAY = 4,       /* It may begin with the cookie of a new[]. */
    LS_BLOCK_WHOLE_PAGES = 8, /* From pvalloc. */
    LS_BLOCK_LARGE = 16,      /* The table's own: it is longer than a cell. */
    LS_BLOCK_CARVED = 32,     /* A pool has carved objects from it. */
};

struct ls_block {
    uintptr_t address;
    size_t size, usable;
    uint32_t stack;
    uint8_t flags;
    uint8_t generation; /* Tells a forked child which blocks it inherited. */
};

/* Bit positions in an entry. The stack fills the low half. */
enum { LS_ENTRY_SIZE = 32, LS_ENTRY_WORDS = 42, LS_ENTRY_FLAGS = 50, LS_ENTRY_GENERATION = 56 };

/* A row is the bitmap of the slots that have an entry, then `capacity` entries, then, in a cell
 * that has had a large block, that block's size and usable size. The entry of a freed block stays
 * until its room is needed, because allocators soon hand the same address out again. */
struct ls_cell {
    _Atomic uint64_t state; /* The lock, LS_CELL_HAS_LARGE, the row's address and its capacity. */
    uint64_t live;
};

enum { LS_CELL_HAS_LARGE = 2, LS_CELL_CAPACITY = 56 };

struct ls_region {
    uintptr_t number;
    struct ls_region *next_in_bucket;
    /* Pages that have ever been part of a block. */
    _Alignas(LS_CACHE_LINE) _Atomic uint64_t used_pages[LS_REGION_SIZE / LS_TABLE_PAGE / 64];
    struct ls_cell cells[];
};

/* Zero it and set `slot_shift`: blocks are aligned to 1 << slot_shift bytes, which is 8 or 16. */
struct ls_table {
    unsigned slot_shift;
    struct ls_arena *arena;   /* For a table that one thread builds and drops; or NULL. */
    _Atomic uint16_t *counts; /* See ls_table_count_blocks(). */
    _Alignas(LS_CACHE_LINE) struct ls_region *_Atomic buckets[LS_TABLE_BUCKETS];
};

/* What one thread needs to change one table. Zeroed, it is ready. */
struct ls_table_writer {
    struct ls_cell *volatile held; /* The cell that it has locked or is about to. */
    struct ls_region *recent[LS_WRITER_CACHE];
    uint64_t *spare_rows[LS_ROW_CLASSES];
    uint64_t *slab, *slab_end;
};

LS_INLINE unsigned ls_cell_shift(const struct ls_table *table)
{
    return table->slot_shift + LS_CELL_SLOTS_SHIFT;
}

LS_INLINE uint64_t *ls_cell_row(uint64_t state)
{
    return (uint64_t *)(state & ((1ULL << LS_CELL_CAPACITY) - sizeof(uint64_t)));
}

LS_INLINE unsigned ls_rank(uint64_t bitmap, uint64_t bit)
{
    return (unsigned)__builtin_popcountll(bitmap & (bit - 1));
}

LS_INLINE uint64_t *ls_cell_entry(uint64_t state, uint64_t bit)
{
    uint64_t *row = ls_cell_row(state);
    return &row[1 + ls_rank(row[0], bit)];
}

/* The live block that starts at `address`, which is slot `bit` of the cell. */
LS_INLINE struct ls_block ls_cell_block(uint64_t state, uint64_t bit, uintptr_t address)
{
    uint64_t entry = *ls_cell_entry(state, bit);
    struct ls_block block = {.address = address,
                             .size = entry >> LS_ENTRY_SIZE & 0x3ff,
                             .usable = (entry >> LS_ENTRY_WORDS & 0xff) * sizeof(uint64_t),
                             .stack = (uint32_t)entry,
                             .flags = entry >> LS_ENTRY_FLAGS & 0x3f,
                             .generation = (uint8_t)(entry >> LS_ENTRY_GENERATION)};
    if (LS_UNLIKELY(block.flags & LS_BLOCK_LARGE)) {
        const uint64_t *extent = ls_cell_row(state) + 1 + (state >> LS_CELL_CAPACITY);
        block.size = extent[0];
        block.usable = extent[1];
    }
    return block;
}

/* The region around `address`, or NULL if there is none or, with `create`, no memory for one. */
struct ls_region *ls_table_region(struct ls_table *table, uintptr_t address, bool create);

/* Zeroed memory for the table's parts, aligned to a cache line, or NULL. */
void *ls_table_memory(const struct ls_table *table, size_t size);

/* Makes an empty table count its blocks by the low bits of their addresses. If it stays sparse, one
 * load then shows of most addresses that no block starts there. Gives false without memory. */
bool ls_table_count_blocks(struct ls_table *table);

/* Neighbours share a count, so that the counts of a busy heap stay in the nearest cache. */
LS_INLINE _Atomic uint16_t *ls_table_count_of(const struct ls_table *table, uintptr_t address)
{
    return &table->counts[address / 256 % LS_TABLE_COUNTS];
}

LS_INLINE bool ls_table_surely_lacks(const struct ls_table *table, uintptr_t address)
{
    return table->counts &&
           !atomic_load_explicit(ls_table_count_of(table, address), memory_order_relaxed);
}

/* These two are for a table that nobody is changing. The first finds the block at `address`. */
bool ls_table_look_up(struct ls_table *table, uintptr_t address, struct ls_block *block);
void ls_table_each_block(const struct ls_table *table,
                         void (*visit)(void *context, const struct ls_block *block), void *context);

/* Iterates over the regions in no order, starting from NULL. */
struct ls_region *ls_table_next_region(const struct ls_table *table, const struct ls_region *after);

/* Sets a flag on the block that `pointer` points into, if its stack is `stack` or that is LS_NONE.
 * Returns whether there was one. */
bool ls_table_flag(struct ls_table *table, struct ls_table_writer *writer, uintptr_t pointer,
                   uint32_t stack, enum ls_block_flag flag);

/* Describes that block instead. */
bool ls_table_find(struct ls_table *table, struct ls_table_writer *writer, uintptr_t pointer,
                   struct ls_block *block);

/* Names an invariant that is broken. A writer may be stopped anywhere, but must not be running. */
ls_error ls_table_verify(struct ls_table *table);

/* Takes over from a writer that will never go on, and releases its lock. */
void ls_table_writer_recover(struct ls_table_writer *writer);

#endif
