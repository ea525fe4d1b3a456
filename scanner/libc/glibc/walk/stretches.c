/* Finds the memory that the allocator took from the system. Its own totals confirm the result. */
#include "scanner/base/sort.h"
#include "scanner/libc/glibc/walk/walker.h"

enum { LARGEST_HEAP_SHIFT = 36, IN_HUGE_PAGES = 1 };

static void add_stretch(struct ls_walker *walker, struct ls_stretch stretch)
{
    LS_PUSH(walker->arena, &walker->stretches, stretch);
}

static const struct ls_glibc_heap_header *heap_of(const struct ls_walker *walker, uintptr_t start,
                                                  const struct ls_glibc_arena *arena)
{
    const struct ls_glibc_heap_header *heap =
        start % LS_GLIBC_SMALLEST_HEAP_SIZE ? NULL
                                            : ls_space_at(walker->walk->space, start, sizeof *heap);
    return heap && heap->arena == arena->address && heap->size &&
                   heap->size % walker->walk->page_size == 0 &&
                   heap->size <= heap->protected_size && heap->size >> LARGEST_HEAP_SHIFT == 0
               ? heap
               : NULL;
}

static uintptr_t newest_heap(const struct ls_walker *walker, const struct ls_glibc_arena *arena)
{
    for (size_t size = LS_GLIBC_SMALLEST_HEAP_SIZE; !(size >> LARGEST_HEAP_SHIFT); size *= 2) {
        uintptr_t start = ls_align_down(arena->top, size);
        const struct ls_glibc_heap_header *heap = heap_of(walker, start, arena);
        if (heap && arena->top - start < heap->size)
            return start;
    }
    return 0;
}

static ls_error add_heaps(struct ls_walker *walker, uint32_t index)
{
    const struct ls_glibc_arena *arena = &walker->arenas.items[index];
    size_t header_size = arena->address % LS_GLIBC_SMALLEST_HEAP_SIZE, total = 0;
    size_t arena_size = walker->head_words * sizeof(uintptr_t) + sizeof(struct ls_glibc_arena_tail);
    uintptr_t start = newest_heap(walker, arena);
    for (size_t count = 0; count < LS_GLIBC_MOST_ARENAS; count++) {
        const struct ls_glibc_heap_header *heap = heap_of(walker, start, arena);
        if (!heap || (total += heap->size) > arena->size)
            break;
        bool is_first = start + header_size == arena->address;
        uintptr_t chunks = start + header_size + (is_first ? arena_size : 0);
        add_stretch(walker, (struct ls_stretch){{start, start + heap->size},
                                                ls_align_up(chunks, LS_CHUNK_ALIGNMENT),
                                                LS_STRETCH_FURTHER,
                                                index});
        if (is_first && total == arena->size)
            return NULL;
        start = heap->previous_heap;
    }
    return ls_walker_damage(walker, "the heaps do not add up for the arena", arena->address);
}

/* Looks at the start of each page that nothing else accounts for, until `missing` is 0. */
struct search {
    struct ls_walker *walker;
    /* Adds the stretch that begins at `start`, and gives its size; or else 0. */
    size_t (*try_page)(struct ls_walker *walker, uintptr_t start, uintptr_t limit);
    size_t missing;
    uintptr_t next, limit;
};

static void search_pages(void *context, struct ls_range range)
{
    struct search *search = context;
    size_t page_size = search->walker->walk->page_size;
    search->next = ls_max(search->next, ls_align_up(range.start, page_size));
    while (search->missing && search->next < range.end) {
        size_t size = search->try_page(search->walker, search->next, search->limit);
        search->missing -= ls_min(size, search->missing);
        search->next += size ? size : page_size;
    }
}

static void search_readable(void *context, struct ls_range range)
{
    struct search *search = context;
    const struct ls_heap_walk *walk = search->walker->walk;
    if (search->missing && walk->written)
        walk->written(walk->source, range, search_pages, search);
    else
        search_pages(search, range);
}

static void search_unknown(void *context, struct ls_range range)
{
    struct search *search = context;
    search->limit = range.end;
    ls_space_inside(search->walker->walk->space, range, search_readable, search);
}

/* Gives the bytes that are still missing. */
static size_t search_memory(struct search search)
{
    struct ls_walker *walker = search.walker;
    ls_ranges known = {0}, candidates = {0};
    LS_FOR_EACH (stretch, &walker->stretches)
        ls_ranges_add(&known, walker->arena, stretch->range);
    ls_ranges_sort(&known);
    /* Whatever their protection, for a block may have a guard page. Huge pages have a file. */
    LS_FOR_EACH (mapping, walker->walk->mappings)
        if (mapping->kind == LS_MAPPING_ANONYMOUS || mapping->kind == LS_MAPPING_BREAK ||
            (mapping->kind == LS_MAPPING_FILE && mapping->writable))
            ls_ranges_add(&candidates, walker->arena, mapping->range);
    LS_FOR_EACH (range, &candidates)
        ls_ranges_outside(&known, *range, search_unknown, &search);
    return search.missing;
}

static size_t try_main_stretch(struct ls_walker *walker, uintptr_t start, uintptr_t limit)
{
    uintptr_t end = ls_walker_try_run(walker, start, limit);
    if (end)
        add_stretch(walker, (struct ls_stretch){{start, end}, start, LS_STRETCH_MAIN, 0});
    return end ? end - start : 0;
}

/* Where the last run of chunks in the break's memory ends. */
static uintptr_t end_in_break(struct ls_walker *walker, uintptr_t start)
{
    const ls_mappings *mappings = walker->walk->mappings;
    uintptr_t limit = 0, end = start;
    for (size_t at = LS_COUNT_UP_TO(mappings, start);
         at && at <= mappings->count && mappings->items[at - 1].kind == LS_MAPPING_BREAK; at++)
        limit = mappings->items[at - 1].range.end;
    for (uintptr_t at = start; at < limit && walker->steps_left;) {
        uintptr_t run_end = ls_walker_try_run(walker, at, limit);
        end = run_end ? run_end : end;
        at = run_end ? run_end : at + LS_CHUNK_ALIGNMENT;
    }
    return end;
}

/* The first arena grows by sbrk. Once that has failed, it maps memory anywhere and lists none. */
static ls_error add_main_stretches(struct ls_walker *walker)
{
    const struct ls_glibc_arena *arena = walker->arenas.items;
    uintptr_t base = walker->parameters.break_start, start = ls_align_up(base, LS_CHUNK_ALIGNMENT);
    if (!arena->size)
        return NULL;
    uintptr_t end = arena->is_contiguous ? base + arena->size : end_in_break(walker, start);
    if (end > start)
        add_stretch(walker, (struct ls_stretch){{start, end}, start, LS_STRETCH_MAIN, 0});
    size_t missing = arena->size - ls_min(end - base, arena->size);
    return end < start || search_memory((struct search){walker, try_main_stretch, missing, 0, 0})
               ? ls_walker_damage(walker, "the memory does not add up for the arena",
                                  arena->address)
               : NULL;
}

/* The size of the mapping, if a chunk that says that it begins at `start` lies at `chunk`. Since
 * 2.43 the chunk's size leaves out a header's worth at the end. */
static size_t mapping_size(const struct ls_walker *walker, uintptr_t start, uintptr_t chunk)
{
    const struct ls_chunk_header *header = ls_walker_header(walker, chunk);
    if (!header || (header->previous & ~(size_t)IN_HUGE_PAGES) != chunk - start ||
        (header->size & LS_CHUNK_FLAGS) != LS_CHUNK_IS_MAPPED ||
        ls_chunk_size(header) < LS_SMALLEST_CHUNK || ls_chunk_size(header) > SIZE_MAX / 2)
        return 0;
    size_t used = chunk - start + ls_chunk_size(header);
    size_t size = ls_align_up(used, walker->walk->page_size);
    return size == used || size == used + sizeof *header ? size : 0;
}

/* An aligned block has a header of its own, and leaves the first one as it was. Once realloc has
 * moved it, only its place within a page is as it was, and every page must be looked at. */
static size_t try_chunk(struct ls_walker *walker, uintptr_t start, uintptr_t limit, bool every_page)
{
    const size_t header_size = sizeof(struct ls_chunk_header), page_size = walker->walk->page_size;
    uintptr_t chunk = start;
    size_t size = mapping_size(walker, start, chunk), reach = ls_min(size, limit - start);
    for (size_t step = 4 * header_size; step <= reach;) {
        bool by_page = every_page && step >= page_size;
        uintptr_t aligned =
            (by_page ? start + step : ls_align_up(start + header_size, step)) - header_size;
        size_t aligned_size = mapping_size(walker, start, aligned);
        if (aligned_size) {
            chunk = aligned;
            size = aligned_size;
            break;
        }
        step += by_page ? page_size : step;
    }
    if (!size || size > limit - start || size > walker->parameters.mapped_bytes)
        return 0;
    add_stretch(walker, (struct ls_stretch){{start, start + size}, chunk, LS_STRETCH_MAPPED, 0});
    return size;
}

static size_t try_quickly(struct ls_walker *walker, uintptr_t start, uintptr_t limit)
{
    return try_chunk(walker, start, limit, false);
}

static size_t try_thoroughly(struct ls_walker *walker, uintptr_t start, uintptr_t limit)
{
    return try_chunk(walker, start, limit, true);
}

static ls_error add_mapped_chunks(struct ls_walker *walker)
{
    size_t expected = walker->parameters.mapped_bytes, found = 0, others = walker->stretches.count;
    for (int attempt = 0; attempt < 2 && found != expected; attempt++) {
        walker->stretches.count = others;
        search_memory(
            (struct search){walker, attempt ? try_thoroughly : try_quickly, expected, 0, 0});
        found = 0;
        for (size_t i = others; i < walker->stretches.count; i++)
            found += walker->stretches.items[i].range.end - walker->stretches.items[i].range.start;
    }
    return found == expected
               ? NULL
               : ls_arena_format(walker->arena,
                                 "the heap of glibc's malloc is damaged: it counts %zu bytes in "
                                 "blocks with mappings of their own, but %zu were found",
                                 expected, found);
}

ls_error ls_walker_find_stretches(struct ls_walker *walker)
{
    ls_error error = NULL;
    for (uint32_t index = 1; !error && index < walker->arenas.count; index++)
        error = add_heaps(walker, index);
    error = error ? error : add_main_stretches(walker);
    error = error ? error : add_mapped_chunks(walker);
    LS_SORT(&walker->stretches, ls_compare_first_word, NULL);
    uintptr_t end = 0;
    LS_FOR_EACH (stretch, &walker->stretches) {
        if (!error && stretch->range.start < end)
            error = ls_walker_damage(walker, "two heaps overlap", stretch->range.start);
        end = stretch->range.end;
    }
    return error;
}
