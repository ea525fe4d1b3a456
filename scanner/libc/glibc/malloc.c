/* glibc exports none of its allocator's state, so it is recognised by its shape. */
#include "scanner/libc/glibc/malloc.h"

#include "scanner/libc/allocator.h"
#include "scanner/libc/glibc/layout.h"
#include "scanner/libc/threads.h"

enum {
    /* struct malloc_state, in words from its first bin. */
    ARENA_LAST_BIN = 252,
    ARENA_NEXT = 256,
    ARENA_END = 261,
    /* Before that bin: 14 words with fast bins, and 3 since glibc 2.43 dropped those. */
    LONGEST_ARENA_HEAD = 16,
    MOST_ARENAS = 1 << 16,
    /* A further arena lies in a heap of this size and alignment, just after its header. */
    HEAP_SIZE = 64 << 20,
    SMALLEST_HEAP_SIZE = 8 << 20, /* With huge pages. */
    LONGEST_HEAP_HEADER = 64,
    LIBC_DATA_AT_MOST = 1 << 20,
};

struct heap_header {
    uintptr_t arena, previous_heap;
    size_t size, protected_size;
};

static bool follows_header(uintptr_t address, size_t heap_size)
{
    return address > heap_size && address % heap_size && address % heap_size <= LONGEST_HEAP_HEADER;
}

static bool is_in_ring(uintptr_t arena, size_t next_offset, const struct ls_space *memory)
{
    uintptr_t at = arena;
    for (size_t count = 0; count < MOST_ARENAS; count++) {
        at = ls_space_word(memory, at + next_offset);
        if (at == arena)
            return true;
        if (!follows_header(at, SMALLEST_HEAP_SIZE))
            return false;
    }
    return false;
}

/* An empty bin holds its own address, less a chunk header, twice. The last is always empty. */
struct ls_range ls_glibc_main_arena(struct ls_range data, const struct ls_space *memory)
{
    const size_t word = sizeof(uintptr_t);
    const struct ls_piece *piece = ls_space_piece(memory, data);
    for (uintptr_t bins = data.end - ARENA_END * word; piece && bins > data.start; bins -= word) {
        uintptr_t last = bins + ARENA_LAST_BIN * word;
        const uintptr_t *links = ls_piece_at(piece, last);
        if (links[0] != last - 2 * word || links[1] != links[0])
            continue;
        for (size_t head = 1; head <= LONGEST_ARENA_HEAD && bins - head * word >= data.start;
             head++)
            if (is_in_ring(bins - head * word, (head + ARENA_NEXT) * word, memory))
                return (struct ls_range){bins - head * word, bins + ARENA_END * word};
    }
    return (struct ls_range){0};
}

static bool is_heap(uintptr_t start, struct ls_address_space space)
{
    const struct heap_header *header =
        start % HEAP_SIZE ? NULL : ls_space_at(space.memory, start, sizeof *header);
    if (!header)
        return false;
    return follows_header(header->arena, HEAP_SIZE) && header->previous_heap % HEAP_SIZE == 0 &&
           header->size && header->size % space.page_size == 0 &&
           header->size <= header->protected_size && header->protected_size <= HEAP_SIZE;
}

bool ls_system_allocator_memory(const struct ls_table *table, struct ls_address_space space,
                                ls_ranges *state, ls_ranges *heaps, struct ls_arena *arena)
{

    /* The data may have been copied to anonymous memory, as qemu does for large pages. */
    struct ls_range found = {0};
    LS_FOR_EACH (mapping, space.mappings) {
        struct ls_range data = {
            mapping->range.start,
            ls_min(mapping->range.end, mapping->range.start + LIBC_DATA_AT_MOST)};
        if (!found.end && mapping->writable && ls_range_has(space.libc->module.span, data.start))
            found = ls_glibc_main_arena(data, space.memory);
    }
    ls_ranges_add(state, arena, found);
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));) {
        uintptr_t start = region->number << LS_REGION_SHIFT;
        if (is_heap(start, space))
            ls_ranges_add(heaps, arena, (struct ls_range){start, start + HEAP_SIZE});
    }
    return found.end;
}
