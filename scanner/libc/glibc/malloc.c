/* glibc exports none of its allocator's state, so it is recognised by its shape. */
#include "scanner/libc/glibc/malloc.h"

#include "scanner/libc/allocator.h"
#include "scanner/libc/glibc/chunk.h"
#include "scanner/libc/glibc/layout.h"
#include "scanner/libc/threads.h"

enum { LONGEST_ARENA_HEAD = 16, LONGEST_HEAP_HEADER = 64, LIBC_DATA_AT_MOST = 1 << 20 };

#define LARGEST_HEAP_SIZE (4ULL << 30) /* Four pages of 1 GiB. */

/* A further arena lies just after the header of its first heap. */
static bool follows_header(uintptr_t address, size_t heap_size)
{
    return address > heap_size && address % heap_size && address % heap_size <= LONGEST_HEAP_HEADER;
}

static bool is_in_ring(uintptr_t arena, size_t next_offset, const struct ls_space *space)
{
    uintptr_t at = arena;
    for (size_t count = 0; count < LS_GLIBC_MOST_ARENAS; count++) {
        at = ls_space_word(space, at + next_offset);
        if (at == arena)
            return true;
        if (!follows_header(at, LS_GLIBC_SMALLEST_HEAP_SIZE))
            return false;
    }
    return false;
}

/* The data may have been copied to anonymous memory, as qemu does for large pages. */
struct ls_range ls_glibc_variables(const struct ls_mapping *mapping, struct ls_range libc)
{
    struct ls_range range = mapping->range;
    if (!mapping->writable || !ls_range_has(libc, range.start))
        return (struct ls_range){0};
    return (struct ls_range){range.start, ls_min(range.end, range.start + LIBC_DATA_AT_MOST)};
}

/* An empty bin holds its own address, less a chunk header, twice. The last is always empty. */
static struct ls_range main_arena_in(const struct ls_piece *piece, struct ls_range data,
                                     const struct ls_space *space)
{
    const size_t word = sizeof(uintptr_t), tail_size = sizeof(struct ls_glibc_arena_tail);
    for (uintptr_t end = data.end; end > data.start + tail_size; end -= word) {
        uintptr_t bins = end - tail_size;
        const struct ls_glibc_arena_tail *tail = ls_piece_at(piece, bins);
        const uintptr_t *last = tail->bins[LS_COUNT_OF(tail->bins) - 1];
        if (last[0] != bins + sizeof tail->bins - 4 * word || last[1] != last[0])
            continue;
        for (size_t head = word; head <= ls_min(LONGEST_ARENA_HEAD * word, bins - data.start);
             head += word)
            if (is_in_ring(bins - head, head + offsetof(struct ls_glibc_arena_tail, next), space))
                return (struct ls_range){bins - head, end};
    }
    return (struct ls_range){0};
}

/* Not all of the mapping need be readable. */
struct ls_range ls_glibc_main_arena(struct ls_range data, const struct ls_space *space)
{
    struct ls_range found = {0};
    for (size_t i = 0; data.end && !found.end && i < space->pieces.count; i++) {
        const struct ls_piece *piece = &space->pieces.items[i];
        struct ls_range part = {ls_max(data.start, piece->range.start),
                                ls_min(data.end, piece->range.end)};
        found = main_arena_in(piece, part, space);
    }
    return found;
}

/* The part of a further arena's heap that has been in use, if one begins at `start`. */
static struct ls_range heap_at(uintptr_t start, struct ls_address_space space)
{
    const struct ls_glibc_heap_header *header =
        start % LS_GLIBC_SMALLEST_HEAP_SIZE ? NULL
                                            : ls_space_at(space.memory, start, sizeof *header);
    bool is_heap = header && follows_header(header->arena, LS_GLIBC_SMALLEST_HEAP_SIZE) &&
                   header->previous_heap % LS_GLIBC_SMALLEST_HEAP_SIZE == 0 && header->size &&
                   header->size % space.page_size == 0 && header->size <= header->protected_size &&
                   header->protected_size <= ls_min(start & -start, LARGEST_HEAP_SIZE);
    return (struct ls_range){start, start + (is_heap ? header->protected_size : 0)};
}

/* malloc_trim() empties free chunks in all arenas, but lowers only the first one's top. An arena
 * keeps its top two words before its bins. */
struct ls_range ls_system_allocator_trims(struct ls_range rest, const struct ls_mapping *mapping,
                                          struct ls_address_space space)
{
    static const size_t heads[] = {LS_GLIBC_HEAD_WITH_FAST_BINS, LS_GLIBC_HEAD_WITHOUT_FAST_BINS};
    if (mapping->kind == LS_MAPPING_BREAK)
        return rest;
    struct ls_range heap = heap_at(ls_align_down(rest.start, LS_GLIBC_HEAP_SIZE), space);
    if (!ls_range_has(heap, rest.start))
        return (struct ls_range){rest.start, rest.start};
    uintptr_t arena = ls_space_word(space.memory, heap.start);
    uintptr_t end =
        heap.start +
        ls_space_word(space.memory, heap.start + offsetof(struct ls_glibc_heap_header, size));
    for (size_t i = 0; i < LS_COUNT_OF(heads); i++) {
        uintptr_t top = ls_space_word(space.memory, arena + (heads[i] - 2) * sizeof top);
        const struct ls_chunk_header *chunk = ls_space_at(space.memory, top, sizeof *chunk);
        if (chunk && ls_range_has(heap, top) && top + ls_chunk_size(chunk) == end)
            return (struct ls_range){rest.start, ls_min(ls_max(top, rest.start), rest.end)};
    }
    return rest;
}

struct ls_range ls_system_allocator_to_walk(const ls_ranges *state, struct ls_address_space space)
{
    uintptr_t flags = state->count ? ls_space_word(space.memory, state->items->start) >> 32 : 0;
    return flags & LS_GLIBC_IS_NOT_CONTIGUOUS ? space.libc->module.span : (struct ls_range){0};
}

bool ls_system_allocator_memory(const struct ls_table *table, struct ls_address_space space,
                                ls_ranges *state, ls_ranges *heaps, struct ls_arena *arena)
{
    struct ls_range found = {0};
    LS_FOR_EACH (mapping, space.mappings)
        if (!found.end)
            found = ls_glibc_main_arena(ls_glibc_variables(mapping, space.libc->module.span),
                                        space.memory);
    ls_ranges_add(state, arena, found);
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));)
        ls_ranges_add(heaps, arena, heap_at(region->number << LS_REGION_SHIFT, space));
    return found.end;
}
