/* A radix tree of two levels leads from each extent's first page to its record. The rest of
 * jemalloc's memory stays a root, so a cache or list that is not understood can only hide leaks. */
#include "command/outside/linux/subject/jemalloc.h"

#include "command/base/must.h"
#include "scanner/base/sort.h"

enum {
    PAGE_SHIFT = 12,
    PAGE = 1 << PAGE_SHIFT,
    LEVEL_BITS = 18,
    LEVEL_ENTRIES = 1 << LEVEL_BITS,
    LEVEL_SIZE = LEVEL_ENTRIES * 8,
    CLASS_SHIFT = 48, /* In an entry of a leaf. */
    CLASS_COUNT = 232,
    MOST_REGIONS = 512,
    MOST_CANDIDATES = 4096,
};

/* edata_t. */
struct extent {
    uint64_t bits;
    uintptr_t address; /* A large block begins at a random place in the first page. */
    size_t size;       /* With a serial number in the bits below a page. */
    uintptr_t others[5];
    uint64_t free_regions[MOST_REGIONS / 64];
};

enum { IS_SLAB = 1 << 12, STATE_SHIFT = 17, EXTENT_CLASS_SHIFT = 20, FREE_SHIFT = 28 };

/* cache_bin_t. Its stack grows down, and its ends are known by their low bits. */
struct cache_bin {
    uintptr_t head;
    uint64_t requests;
    uint16_t low_water, full, empty;
};

struct reserved {
    uintptr_t address;
    enum ls_chunk_state state;
};

struct walker {
    struct ls_heap_walk *walk;
    struct ls_arena *arena;
    ls_ranges *records;
    uintptr_t root, leaf;
    size_t candidates;
    LS_VECTOR(struct extent) extents; /* Those in use, in address order. */
    LS_VECTOR(struct reserved) reserved;
    size_t reserved_met;
    ls_error error;
};

static const char unknown[] = "the heap of its jemalloc is damaged, or is not that of version 5.3 "
                              "with the usual pages and size classes";

/* 8, then steps of 16 up to 128, then four steps to each doubling. */
static size_t class_size(unsigned number)
{
    if (number <= 8)
        return number ? 16UL * number : 8;
    return (5UL + (number - 9) % 4) << (5 + (number - 9) / 4);
}

static struct ls_range pages_of(const struct extent *extent)
{
    uintptr_t start = ls_align_down(extent->address, PAGE);
    return (struct ls_range){start, start + ls_align_down(extent->size, PAGE)};
}

static void each_written(const struct walker *walker, struct ls_range range, ls_range_fn *visit)
{
    const struct ls_heap_walk *walk = walker->walk;
    if (walk->written)
        walk->written(walk->source, range, visit, (void *)walker);
    else
        visit((void *)walker, range);
}

static uintptr_t record_in(uintptr_t entry)
{
    return ls_align_down(entry & ((1UL << CLASS_SHIFT) - 1), sizeof(struct extent));
}

/* The extent that begins with the page of the leaf's entry at `at`, or NULL. */
static const struct extent *extent_at(const struct walker *walker, uintptr_t at)
{
    uintptr_t entry = ls_space_word(walker->walk->space, at);
    const struct extent *extent =
        entry ? ls_space_at(walker->walk->space, record_in(entry), sizeof *extent) : NULL;
    return extent && extent->size >= PAGE && !((extent->size | extent->address) >> CLASS_SHIFT) &&
                   (extent->address >> PAGE_SHIFT) % LEVEL_ENTRIES ==
                       (at - walker->leaf) / sizeof at
               ? extent
               : NULL;
}

/* A slab's record and its entry say the same, and its address tells where in the root we are. */
static void try_leaf(void *context, struct ls_range range)
{
    struct walker *walker = context;
    for (uintptr_t at = range.start; !walker->root && at < range.end; at += sizeof at) {
        uintptr_t entry = ls_space_word(walker->walk->space, at);
        const struct extent *extent = entry & 1 ? extent_at(walker, at) : NULL;
        if (extent && (extent->bits & IS_SLAB) &&
            (uint8_t)(extent->bits >> EXTENT_CLASS_SHIFT) == entry >> CLASS_SHIFT)
            walker->root = extent->address;
    }
}

static void search_variables(void *context, struct ls_range range)
{
    struct walker *walker = context;
    const struct ls_space *space = walker->walk->space;
    for (uintptr_t at = ls_align_up(range.start, sizeof at); !walker->root && at < range.end;
         at += sizeof at) {
        uintptr_t leaf = walker->leaf = ls_space_word(space, at);
        if (!leaf || leaf % LS_CACHE_LINE || ls_range_has(walker->walk->libc, leaf) ||
            !ls_space_at(space, leaf, LEVEL_SIZE) || walker->candidates++ > MOST_CANDIDATES)
            continue;
        each_written(walker, (struct ls_range){leaf, leaf + LEVEL_SIZE}, try_leaf);
        if (walker->root)
            walker->root = at - (walker->root >> (PAGE_SHIFT + LEVEL_BITS)) * sizeof at;
        /* A thread's cache of leaves, or the like, is not the root. */
        if (!ls_range_has(walker->walk->libc, walker->root) ||
            !ls_range_has(walker->walk->libc, walker->root + LEVEL_SIZE - 1))
            walker->root = 0;
    }
}

static void read_leaf(void *context, struct ls_range range)
{
    struct walker *walker = context;
    ls_ranges *memory = &walker->walk->memory;
    for (uintptr_t at = range.start; at < range.end; at += sizeof at) {
        const struct extent *extent = extent_at(walker, at);
        uintptr_t entry = ls_space_word(walker->walk->space, at);
        if (!extent)
            continue;
        if (memory->count && pages_of(extent).start < memory->items[memory->count - 1].end) {
            walker->error = unknown;
            continue;
        }
        ls_ranges_add(memory, walker->arena, pages_of(extent));
        ls_ranges_add(walker->records, walker->arena,
                      (struct ls_range){record_in(entry), record_in(entry) + sizeof *extent});
        if (entry >> CLASS_SHIFT < CLASS_COUNT && !(extent->bits >> STATE_SHIFT & 7))
            LS_MUST_PUSH(walker->arena, &walker->extents, *extent);
    }
}

static void read_root(void *context, struct ls_range range)
{
    struct walker *walker = context;
    for (uintptr_t at = range.start; !walker->error && at < range.end; at += sizeof at) {
        uintptr_t leaf = walker->leaf = ls_space_word(walker->walk->space, at);
        if (leaf && !ls_space_at(walker->walk->space, leaf, LEVEL_SIZE))
            walker->error = unknown;
        else if (leaf)
            each_written(walker, (struct ls_range){leaf, leaf + LEVEL_SIZE}, read_leaf);
    }
}

/* The stacks of a thread's bins lie one after the other, in a block of jemalloc's own. */
static bool are_neighbours(const struct walker *walker, const struct cache_bin *bin)
{
    uint16_t count = (uint16_t)(bin->empty - bin->head),
             room = (uint16_t)(bin[1].head - bin[1].full);
    return bin->head && (bin->head | count | room) % sizeof bin->head == 0 &&
           bin->empty != bin->full && bin[1].head - room == bin->head + count &&
           ls_ranges_cover(&walker->walk->memory, (struct ls_range){bin->head, bin[1].head + 1});
}

static void find_caches(void *context, struct ls_range range)
{
    struct walker *walker = context;
    const struct ls_space *space = walker->walk->space;
    const struct cache_bin *bin;
    for (uintptr_t at = ls_align_up(range.start, sizeof at); at + 3 * sizeof *bin <= range.end;
         at += sizeof at) {
        bin = ls_space_at(space, at, 3 * sizeof *bin);
        if (!are_neighbours(walker, bin) || !are_neighbours(walker, bin + 1))
            continue;
        LS_MUST_PUSH(walker->arena, &walker->reserved, (struct reserved){bin->head, LS_CHUNK_OWN});
        for (bool goes_on = true; goes_on; bin++, at += sizeof *bin) {
            for (uintptr_t slot = bin->head; (uint16_t)slot != bin->empty; slot += sizeof slot)
                LS_MUST_PUSH(walker->arena, &walker->reserved,
                             (struct reserved){ls_space_word(space, slot), LS_CHUNK_CACHED});
            goes_on = at + 2 * sizeof *bin <= range.end && are_neighbours(walker, bin) &&
                      bin[1].empty % sizeof at == 0;
        }
    }
}

static void visit_block(struct walker *walker, uintptr_t address, size_t size)
{
    struct ls_chunk chunk = {
        .extent = {address, address + size}, .address = address, .usable = size};
    for (; walker->reserved_met < walker->reserved.count &&
           walker->reserved.items[walker->reserved_met].address < chunk.extent.end;
         walker->reserved_met++)
        if (walker->reserved.items[walker->reserved_met].address >= address)
            chunk.state = walker->reserved.items[walker->reserved_met].state;
    walker->walk->visit(walker->walk->context, &chunk);
}

static ls_error visit_extent(struct walker *walker, struct extent extent)
{
    struct ls_range pages = pages_of(&extent);
    uint8_t number = (uint8_t)(extent.bits >> EXTENT_CLASS_SHIFT);
    size_t room = pages.end - pages.start,
           size = number < CLASS_COUNT ? class_size(number) : SIZE_MAX;
    if (size > pages.end - extent.address || extent.address % sizeof size ||
        !ls_space_at(walker->walk->space, extent.address, 1))
        return unknown;
    if (!(extent.bits & IS_SLAB)) {
        visit_block(walker, extent.address, size);
        return NULL;
    }
    size_t free_count = 0;
    if (room % size || room / size > MOST_REGIONS)
        return unknown;
    for (size_t region = 0; region < room / size; region++) {
        if (extent.free_regions[region / 64] >> region % 64 & 1)
            free_count++;
        else
            visit_block(walker, pages.start + region * size, size);
    }
    return free_count == (extent.bits >> FREE_SHIFT) % (2UL * MOST_REGIONS) ? NULL : unknown;
}

ls_error ls_jemalloc_walk(struct ls_heap_walk *walk, ls_ranges *records, struct ls_arena *arena)
{
    struct walker walker = {.walk = walk, .arena = arena, .records = records};
    LS_FOR_EACH (mapping, walk->mappings)
        if (mapping->writable && mapping->range.start < walk->libc.end &&
            mapping->range.end > walk->libc.start)
            each_written(&walker,
                         (struct ls_range){ls_max(mapping->range.start, walk->libc.start),
                                           ls_min(mapping->range.end, walk->libc.end)},
                         search_variables);
    if (!walker.root)
        return unknown;
    each_written(&walker, (struct ls_range){walker.root, walker.root + LEVEL_SIZE}, read_root);
    ls_ranges_sort(records);
    LS_FOR_EACH (range, walk->thread_locals)
        ls_space_inside(walk->space, *range, find_caches, &walker);
    LS_SORT(&walker.reserved, ls_compare_first_word, NULL);
    LS_FOR_EACH (extent, &walker.extents)
        walker.error = walker.error ? walker.error : visit_extent(&walker, *extent);
    return walker.error;
}
