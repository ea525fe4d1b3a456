/* glibc exports none of its allocator's state, so it is recognised by its shape. */
#include "scanner/libc/glibc/malloc.h"

#include "scanner/base/system.h"
#include "scanner/libc/allocator.h"
#include "scanner/libc/glibc/symbols.h"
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

static bool is_in_ring(uintptr_t arena, size_t next_offset, const ls_ranges *readable)
{
    uintptr_t at = arena;
    for (size_t count = 0; count < MOST_ARENAS; count++) {
        struct ls_range next = {at + next_offset, at + next_offset + sizeof at};
        if (at % sizeof at || next.end < at || !ls_ranges_cover(readable, next))
            return false;
        at = *(const uintptr_t *)next.start;
        if (at == arena)
            return true;
        if (!follows_header(at, SMALLEST_HEAP_SIZE))
            return false;
    }
    return false;
}

/* An empty bin holds its own address, less a chunk header, twice. The last is always empty. */
struct ls_range ls_glibc_main_arena(struct ls_range data, const ls_ranges *readable)
{
    const uintptr_t *first = (const uintptr_t *)data.start;
    for (const uintptr_t *bins = (const uintptr_t *)data.end - ARENA_END; bins > first; bins--) {
        const uintptr_t *last = bins + ARENA_LAST_BIN;
        if (last[0] != (uintptr_t)(last - 2) || last[1] != last[0])
            continue;
        for (size_t head = 1; head <= LONGEST_ARENA_HEAD && bins - head >= first; head++)
            if (is_in_ring((uintptr_t)(bins - head), (head + ARENA_NEXT) * sizeof *bins, readable))
                return (struct ls_range){(uintptr_t)(bins - head), (uintptr_t)(bins + ARENA_END)};
    }
    return (struct ls_range){0};
}

static bool is_heap(uintptr_t start, const ls_ranges *readable)
{
    const struct heap_header *header = (const struct heap_header *)start;
    if (start % HEAP_SIZE ||
        !ls_ranges_cover(readable, (struct ls_range){start, (uintptr_t)(header + 1)}))
        return false;
    return follows_header(header->arena, HEAP_SIZE) && header->previous_heap % HEAP_SIZE == 0 &&
           header->size && header->size % ls_page_size() == 0 &&
           header->size <= header->protected_size && header->protected_size <= HEAP_SIZE;
}

bool ls_system_allocator_memory(const struct ls_table *table, struct ls_address_space space,
                                ls_ranges *state, ls_ranges *heaps, struct ls_arena *arena)
{
    struct ls_loaded_module libc = {0};
    if (ls_libc_link_map())
        ls_module_at((uintptr_t)ls_libc_link_map()->l_ld, &libc);
    /* The data may have been copied to anonymous memory, as qemu does for large pages. */
    struct ls_range found = {0};
    LS_FOR_EACH (mapping, space.mappings) {
        struct ls_range data = {
            mapping->range.start,
            ls_min(mapping->range.end, mapping->range.start + LIBC_DATA_AT_MOST)};
        if (!found.end && mapping->writable && ls_range_has(libc.span, data.start))
            found = ls_glibc_main_arena(data, space.readable);
    }
    ls_ranges_add(state, arena, found);
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));) {
        uintptr_t start = region->number << LS_REGION_SHIFT;
        if (is_heap(start, space.readable))
            ls_ranges_add(heaps, arena, (struct ls_range){start, start + HEAP_SIZE});
    }
    return found.end;
}
