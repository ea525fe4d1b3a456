/* A table that has stopped changing, indexed to say which block a word points into. */
#ifndef LS_MARK_HEAP_H
#define LS_MARK_HEAP_H

#include "scanner/base/space.h"
#include "scanner/mark/filter.h"
#include "scanner/table/table.h"

/* Where memory is slow to reach in no order: of each block, the words that may be pointers. */
struct ls_digest {
    const uintptr_t *words;
    const uint32_t
        *first;     /* Where each block's begin, in address order, and where the last's end. */
    size_t largest; /* Blocks with more usable bytes have none, and are read. */
};

/* The memory that blocks and roots lie in. */
struct ls_memory_view {
    /* What may be read without a fault and is not dead stack. */
    struct ls_space readable;
    /* Visits the parts of a long range that were ever written. May be NULL. */
    void (*written)(void *source, struct ls_range range, ls_range_fn *visit, void *context);
    void *source;
    const struct ls_digest *digest; /* May be NULL. */
};

struct ls_heap_region {
    uintptr_t base;
    const struct ls_region *region;
    uint64_t *marks;    /* A bitmap for each cell, laid out like its `live`. */
    uint32_t *first;    /* For each cell, how many of the region's counted blocks precede it. */
    size_t first_block; /* How many counted blocks precede the region. */
    size_t first_large;
    uintptr_t shift; /* That of the piece of memory with its small blocks, unless it has holes. */
    uint32_t cell_begin, cell_end; /* No live block starts outside these cells. */
    bool has_holes;                /* Some of its small blocks may not be readable. */
};

struct ls_heap {
    const struct ls_memory_view *memory;
    unsigned slot_shift, cell_shift;
    size_t block_count;
    const struct ls_digest *digest; /* The memory's, for as long as all blocks have numbers. */
    struct ls_range bounds;         /* Holds every word that can keep a block. */
    ls_filter_fn *filter;
    uintptr_t address_bits; /* Of a word. The rest may be a tag, a count or a signature. */
    bool unaligned;         /* Pointers are looked for at every byte. */
    /* An empty array's pointer may equal the address of the next block. */
    bool tight_arrays;
    LS_VECTOR(struct ls_heap_region) regions; /* In address order. */
    LS_VECTOR(struct ls_block) large;         /* Likewise. */
    struct ls_heap_slot {
        uint32_t number, region_plus_one;
    } * directory;
    size_t directory_mask;
    ls_ranges beyond_own_region; /* Where blocks reach out of the region that they start in. */
};

/* The bytes of a small block, in a region without holes. */
LS_INLINE const void *ls_region_at(const struct ls_heap_region *region, uintptr_t address)
{
    return (const void *)(address + region->shift);
}

/* Where a block's record is. */
struct ls_place {
    struct ls_heap_region *region;
    size_t cell;
    uint64_t bit;
};

/* Gives false when memory runs out. */
bool ls_heap_open(struct ls_heap *heap, const struct ls_table *table,
                  const struct ls_memory_view *memory, struct ls_arena *arena);

/* Lets a word keep a block whatever its top bits are, unless the heap's addresses need them. */
LS_INLINE void ls_heap_allow_tags(struct ls_heap *heap, unsigned tag_bits)
{
    if (heap->bounds.end <= UINTPTR_MAX >> tag_bits)
        heap->address_bits = UINTPTR_MAX >> tag_bits;
}

/* Numbers the live blocks, or only the unmarked ones, in address order. Returns how many there
 * are; the arena remembers a failure. */
size_t ls_heap_number_blocks(struct ls_heap *heap, bool only_unmarked, struct ls_arena *arena);

LS_INLINE size_t ls_heap_number(struct ls_place place, bool only_unmarked)
{
    uint64_t counted = place.region->region->cells[place.cell].live;
    if (only_unmarked)
        counted &= ~place.region->marks[place.cell];
    return place.region->first_block + place.region->first[place.cell] +
           ls_rank(counted, place.bit);
}

LS_INLINE size_t ls_heap_hash(uintptr_t number)
{
    return number * 0x9e3779b97f4a7c15U >> 40;
}

/* The index of the region around `address`, which is within the bounds, or LS_NONE. */
LS_INLINE uint32_t ls_heap_region_of(const struct ls_heap *heap, uintptr_t address)
{
    uintptr_t number = address >> LS_REGION_SHIFT;
    for (size_t at = ls_heap_hash(number);; at++) {
        struct ls_heap_slot slot = heap->directory[at & heap->directory_mask];
        if (LS_LIKELY(slot.number == (uint32_t)number) || !slot.region_plus_one)
            return slot.region_plus_one - 1;
    }
}

LS_INLINE struct ls_block ls_heap_block(const struct ls_heap *heap, struct ls_place place)
{
    size_t slot = place.cell * LS_CELL_SLOTS + (size_t)__builtin_ctzll(place.bit);
    uint64_t state =
        atomic_load_explicit(&place.region->region->cells[place.cell].state, memory_order_relaxed);
    return ls_cell_block(state, place.bit, place.region->base + (slot << heap->slot_shift));
}

/* Finds the block that `word` keeps alive, by every rule but `tight_arrays`. */
bool ls_heap_find(const struct ls_heap *heap, uintptr_t word, struct ls_place *place);

/* Finds the empty array that `word` points just past. */
bool ls_heap_find_empty_array(const struct ls_heap *heap, uintptr_t word, struct ls_place *place);

/* The common case of ls_heap_find(): a block that starts in the word's own cell. */
LS_INLINE bool ls_heap_find_nearby(const struct ls_heap *heap, struct ls_heap_region *region,
                                   uintptr_t word, struct ls_place *place, struct ls_block *block)
{
    size_t slot = word % LS_REGION_SIZE >> heap->slot_shift;
    size_t cell = slot / LS_CELL_SLOTS;
    uint64_t before = region->region->cells[cell].live & ~0ULL >> (63 - slot % LS_CELL_SLOTS);
    if (!before)
        return false;
    *place = (struct ls_place){region, cell, 1ULL << (63 - __builtin_clzll(before))};
    *block = ls_heap_block(heap, *place);
    return word - block->address < block->size;
}

typedef void ls_block_fn(void *context, struct ls_place place, const struct ls_block *block);

/* Visits the live blocks, or only the unmarked ones, in address order. */
void ls_heap_each_block(const struct ls_heap *heap, bool only_unmarked, ls_block_fn *visit,
                        void *context);

/* Adds the pages of `range` that live blocks lie in to `pages`, unsorted. */
void ls_heap_add_pages(const struct ls_heap *heap, struct ls_range range, ls_ranges *pages,
                       struct ls_arena *arena);

/* `at` is where the word was found. */
typedef void ls_word_fn(void *context, uintptr_t word, uintptr_t at);

/* Visits the words within the heap's bounds, in the parts of `range` that can be read. */
void ls_heap_scan(const struct ls_heap *heap, struct ls_range range, ls_word_fn *visit,
                  void *context);

/* The same for words at any alignment. */
void ls_heap_scan_bytes(const struct ls_heap *heap, struct ls_range range, ls_word_fn *visit,
                        void *context);

/* The same for aligned words at hand, the first of which has the address `first`. */
LS_INLINE void ls_heap_scan_words(const struct ls_heap *heap, const uintptr_t *words, size_t count,
                                  uintptr_t first, ls_word_fn *visit, void *context)
{
    for (size_t at = 0; at < count; at += LS_FILTER_WORDS) {
        uint64_t hits = heap->filter(words + at, ls_min(count - at, LS_FILTER_WORDS), heap->bounds,
                                     heap->address_bits);
        for (; hits; hits &= hits - 1) {
            size_t hit = at + (size_t)__builtin_ctzll(hits);
            visit(context, words[hit] & heap->address_bits, first + hit * sizeof *words);
        }
    }
}

/* A block's words in the digest. */
LS_INLINE const uintptr_t *ls_heap_digested(const struct ls_heap *heap, struct ls_place place,
                                            size_t *count)
{
    const uint32_t *first = &heap->digest->first[ls_heap_number(place, false)];
    *count = first[1] - first[0];
    return heap->digest->words + first[0];
}

/* Gives false if the digest lacks the block, or has words of it that are not to be read. */
bool ls_heap_scan_digest(const struct ls_heap *heap, struct ls_place place,
                         const struct ls_block *block, ls_word_fn *visit, void *context);

LS_INLINE void ls_heap_scan_block(const struct ls_heap *heap, struct ls_place place,
                                  const struct ls_block *block, ls_word_fn *visit, void *context)
{
    if (heap->digest && ls_heap_scan_digest(heap, place, block, visit, context))
        return;
    if (LS_LIKELY(!(block->flags & LS_BLOCK_LARGE) && !place.region->has_holes && !heap->unaligned))
        ls_heap_scan_words(heap, ls_region_at(place.region, block->address),
                           block->usable / sizeof(uintptr_t), block->address, visit, context);
    else
        ls_heap_scan(heap, (struct ls_range){block->address, block->address + block->usable}, visit,
                     context);
}

#endif
