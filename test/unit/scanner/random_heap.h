/* A heap of random blocks and pointers, and a plain statement of what each word points to. */
#ifndef LS_TEST_UNIT_SCANNER_RANDOM_HEAP_H
#define LS_TEST_UNIT_SCANNER_RANDOM_HEAP_H

#include <sys/mman.h>

#include "scanner/base/system.h"
#include "scanner/mark/marker.h"
#include "scanner/table/update.h"
#include "test/unit/unit.h"

enum { HEAP_STACKS = 5 };

#define HEAP_BYTES (1UL << 30)

struct random_heap {
    struct ls_table table;
    struct ls_arena arena;
    struct ls_table_writer writer;
    struct ls_memory_view memory;
    struct ls_heap heap;
    LS_VECTOR(struct ls_block) blocks; /* In address order. */
    void *mapping;
    uintptr_t next;
    bool tight; /* Blocks may touch. */
};

static inline void *map_zeroes(void *place, size_t size)
{
    void *start =
        mmap(place, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place ? MAP_FIXED : 0), -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

static inline struct random_heap *start_heap(unsigned slot_shift, bool tight)
{
    struct random_heap *made = aligned_alloc(LS_CACHE_LINE, sizeof *made);
    CHECK(made);
    *made = (struct random_heap){.table.slot_shift = slot_shift, .tight = tight};
    /* One serves every heap, since an emulator is slow to map so much. */
    static void *mapping;
    made->mapping = mapping = mapping ? mapping : map_zeroes(NULL, HEAP_BYTES);
    made->next = ls_align_up((uintptr_t)made->mapping + 1, LS_REGION_SIZE);
    return made;
}

static inline void end_heap(struct random_heap *made)
{
    CHECK(!made->arena.failed);
    ls_arena_release(&made->arena);
    map_zeroes(made->mapping, made->next - (uintptr_t)made->mapping);
    free(made);
}

static inline void append_block(struct random_heap *made, size_t size, size_t usable, uint8_t flags)
{
    struct ls_block block = {made->next, size, usable, (uint32_t)random_below(HEAP_STACKS),
                             flags,      0};
    CHECK(LS_PUSH(&made->arena, &made->blocks, block));
    CHECK(ls_table_add(&made->table, &made->writer, block, true));
    ls_region_use_page(ls_table_region(&made->table, block.address, false), block.address);
    made->next = ls_align_up(made->next + ls_max(usable, 1) + (made->tight ? 0 : 8),
                             1UL << made->table.slot_shift);
    CHECK(made->next < (uintptr_t)made->mapping + HEAP_BYTES);
}

/* About `rare` of them are huge, and as many begin just before the end of a region. */
static inline void append_random_blocks(struct random_heap *made, size_t count, size_t rare)
{
    for (size_t i = 0; i < count; i++) {
        if (random_below(count) < rare)
            made->next = ls_align_up(made->next + 64, LS_REGION_SIZE) - 16 * random_below(4);
        uint64_t kind = random_below(200);
        size_t size = random_below(kind < 10 ? 3000 : 70);
        if (random_below(4 * count) < rare)
            size = random_below(3UL * LS_REGION_SIZE);
        if (kind == 10)
            append_block(made, size, ls_align_up(size, ls_page_size()), LS_BLOCK_WHOLE_PAGES);
        else if (kind >= 160)
            append_block(made, 8UL << kind % 4, 8UL << kind % 4, LS_BLOCK_ARRAY);
        else
            append_block(made, size, ls_align_up(size, 8) + 8 * random_below(2), 0);
    }
}

/* Into a block, at one of its ends, or just outside. */
static inline uintptr_t random_pointer(const struct random_heap *made)
{
    const struct ls_block *block = &made->blocks.items[random_below(made->blocks.count)];
    const size_t offsets[] = {0,
                              0,
                              0,
                              random_below(block->size + 1),
                              block->size - 1,
                              block->size,
                              block->usable - 1,
                              SIZE_MAX};
    return block->address + offsets[random_below(LS_COUNT_OF(offsets))];
}

static inline void add_random_pointers(struct random_heap *made, size_t count)
{
    while (count--) {
        const struct ls_block *from = &made->blocks.items[random_below(made->blocks.count)];
        size_t words = from->usable / sizeof(uintptr_t);
        if (words)
            ((uintptr_t *)from->address)[random_below(4) ? random_below(words) : words - 1] =
                random_pointer(made);
    }
}

/* Nothing may be read in `hole`. */
static inline void open_heap(struct random_heap *made, struct ls_range hole)
{
    ls_space_add(&made->memory.readable, &made->arena, (struct ls_range){0, hole.start}, NULL);
    ls_space_add(&made->memory.readable, &made->arena, (struct ls_range){hole.end, UINTPTR_MAX},
                 (const void *)hole.end);
    CHECK(ls_heap_open(&made->heap, &made->table, &made->memory, &made->arena));
    made->heap.tight_arrays = made->tight;
    CHECK_EQUAL(made->heap.block_count, made->blocks.count);
}

static inline uintptr_t word_at(const struct random_heap *made, uintptr_t address)
{
    const uintptr_t *word = ls_space_at(&made->memory.readable, address, sizeof *word);
    return word ? *word : UINTPTR_MAX;
}

static inline bool keeps(const struct random_heap *made, uintptr_t word,
                         const struct ls_block *block)
{
    size_t offset = word - block->address;
    bool may_be_array = (block->flags & LS_BLOCK_ARRAY) || (block->size == 8 && block->usable > 8);
    if (may_be_array && offset == block->size)
        return word_at(made, word - 8) == 0;
    return !offset || offset < (block->flags & LS_BLOCK_WHOLE_PAGES ? block->usable : block->size);
}

typedef LS_VECTOR(size_t) block_list;

static inline void list_targets(struct random_heap *made, uintptr_t word, block_list *targets)
{
    size_t after = 0;
    for (size_t step = 1UL << 20; word && step; step /= 2)
        if (after + step <= made->blocks.count &&
            made->blocks.items[after + step - 1].address <= word)
            after += step;
    for (size_t i = after > 2 ? after - 2 : 0; i < after; i++)
        if (keeps(made, word, &made->blocks.items[i]))
            LS_PUSH(&made->arena, targets, i);
}

static inline void list_children(struct random_heap *made, size_t index, block_list *children)
{
    const struct ls_block *block = &made->blocks.items[index];
    for (uintptr_t at = block->address; at < block->address + block->usable; at += 8)
        if (*(const uintptr_t *)at)
            list_targets(made, word_at(made, at), children);
}

#endif
