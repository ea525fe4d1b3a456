/* glibc exports none of its allocator's state, so it is recognised by its shape. */
#include "scanner/base/system.h"
#include "scanner/os/allocator.h"
#include "scanner/os/linux/symbols.h"

enum {
    /* struct malloc_state, in words. */
    ARENA_LAST_BIN = 14 + 252,
    ARENA_NEXT = 270,
    ARENA_WORDS = 275,
    /* A further arena lies in a heap of this size and alignment, just after its header. */
    HEAP_SIZE = 64 << 20,
    LONGEST_HEAP_HEADER = 64,
    LIBC_DATA_AT_MOST = 1 << 20,
};

struct heap_header {
    uintptr_t arena, previous_heap;
    size_t size, protected_size;
};

static bool is_further_arena(uintptr_t address)
{
    return address > HEAP_SIZE && address % HEAP_SIZE && address % HEAP_SIZE <= LONGEST_HEAP_HEADER;
}

/* An empty bin holds its own address, less a chunk header, twice. The last is always empty. */
static struct ls_range main_arena_in(struct ls_range data)
{
    const uintptr_t *first = (const uintptr_t *)data.start;
    for (const uintptr_t *arena = (const uintptr_t *)data.end - ARENA_WORDS; arena >= first;
         arena--) {
        const uintptr_t *bin = arena + ARENA_LAST_BIN;
        if (bin[0] == (uintptr_t)(bin - 2) && bin[1] == bin[0] &&
            (arena[ARENA_NEXT] == (uintptr_t)arena || is_further_arena(arena[ARENA_NEXT])))
            return (struct ls_range){(uintptr_t)arena, (uintptr_t)(arena + ARENA_WORDS)};
    }
    return (struct ls_range){0};
}

static bool is_heap(uintptr_t start, const ls_ranges *readable)
{
    const struct heap_header *header = (const struct heap_header *)start;
    if (start % HEAP_SIZE ||
        !ls_ranges_cover(readable, (struct ls_range){start, (uintptr_t)(header + 1)}))
        return false;
    return is_further_arena(header->arena) && header->previous_heap % HEAP_SIZE == 0 &&
           header->size && header->size % ls_page_size() == 0 &&
           header->size <= header->protected_size && header->protected_size <= HEAP_SIZE;
}

void ls_system_allocator_memory(const struct ls_table *table, struct ls_address_space space,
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
            found = main_arena_in(data);
    }
    ls_ranges_add(state, arena, found);
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));) {
        uintptr_t start = region->number << LS_REGION_SHIFT;
        if (is_heap(start, space.readable))
            ls_ranges_add(heaps, arena, (struct ls_range){start, start + HEAP_SIZE});
    }
}
