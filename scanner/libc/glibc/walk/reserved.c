/* Finds the chunks that only a list shows to be free: those in fast bins and threads' caches. */
#include "scanner/base/sort.h"
#include "scanner/libc/glibc/walk/walker.h"

enum { FIRST_FAST_BIN = 2, FAST_BINS = 10, SMALL_BINS = 64, SCRAMBLE_SHIFT = 12 };

/* struct tcache_perthread_struct: a counter for each bin, then a list for each. */
static const struct cache_layout {
    size_t chunk_size, bins, counter_size;
    bool counts_room;
} cache_layouts[] = {
    {0x250, 64, 1, false}, /* To 2.29. */
    {0x290, 64, 2, false}, /* To 2.41. */
    {0x300, 76, 2, true},
};

struct cache {
    const struct cache_layout *layout;
    const uint8_t *counters;
    const uintptr_t *lists;
};

struct lists {
    struct ls_walker *walker;
    bool scrambled; /* Since 2.32, each link is mixed with its own address. */
    uintptr_t broken;
};

static bool fits_bin(const struct ls_walker *walker, uintptr_t chunk, size_t bin)
{
    const struct ls_chunk_header *header = ls_walker_header(walker, chunk);
    size_t size = header ? ls_chunk_size(header) : 0;
    size_t bin_size = LS_SMALLEST_CHUNK + ls_min(bin, SMALL_BINS) * LS_CHUNK_ALIGNMENT;
    return bin < SMALL_BINS ? size == bin_size : size >= bin_size;
}

/* Links lead `offset` bytes into a chunk. Gives the list's length. */
static size_t follow(struct lists *lists, uintptr_t link, size_t offset, size_t bin)
{
    struct ls_walker *walker = lists->walker;
    size_t length = 0;
    /* A block that was freed twice makes a ring, which comes back to a landmark. */
    for (uintptr_t landmark = 0; link && !lists->broken; length++) {
        uintptr_t chunk = link - offset, place = chunk + sizeof(struct ls_chunk_header);
        if (link == landmark || !fits_bin(walker, chunk, bin) ||
            !LS_PUSH(walker->arena, &walker->reserved,
                     (struct ls_reserved_chunk){chunk, LS_CHUNK_CACHED}))
            lists->broken =
                length ? walker->reserved.items[walker->reserved.count - 1].chunk : link;
        landmark = length & (length - 1) ? landmark : link;
        link = ls_space_word(walker->walk->space, place) ^
               (lists->scrambled ? place >> SCRAMBLE_SHIFT : 0);
    }
    return length;
}

static size_t count_in_bin(const struct ls_walker *walker, struct cache cache, size_t bin)
{
    size_t counter = cache.layout->counter_size == 1 ? cache.counters[bin]
                                                     : ((const uint16_t *)cache.counters)[bin];
    return cache.layout->counts_room ? walker->parameters.cache_depth - counter : counter;
}

/* One that is a little wrong still counts, so that the damage is reported. */
static bool looks_like_cache(const struct ls_walker *walker, struct cache cache)
{
    size_t right = 0, wrong = 0;
    for (size_t bin = 0; bin < cache.layout->bins; bin++) {
        size_t count = count_in_bin(walker, cache, bin);
        if (!count && !cache.lists[bin])
            continue;
        bool is_counted = count && count <= walker->parameters.cache_depth;
        if (is_counted && fits_bin(walker, cache.lists[bin] - sizeof(struct ls_chunk_header), bin))
            right++;
        else
            wrong++;
    }
    return wrong <= right;
}

/* A chunk may be a little larger than was asked for. */
static bool read_cache(const struct ls_walker *walker, uintptr_t address, struct cache *cache)
{
    const struct ls_chunk_header *header = ls_walker_header(walker, address - sizeof *header);
    for (size_t i = 0; header && i < LS_COUNT_OF(cache_layouts); i++) {
        const struct cache_layout *layout = &cache_layouts[i];
        size_t counters_size = layout->bins * layout->counter_size;
        const uint8_t *bytes = ls_chunk_size(header) - layout->chunk_size < LS_SMALLEST_CHUNK
                                   ? ls_space_at(walker->walk->space, address,
                                                 counters_size + layout->bins * sizeof(uintptr_t))
                                   : NULL;
        if (bytes) {
            *cache = (struct cache){layout, bytes, (const uintptr_t *)(bytes + counters_size)};
            return looks_like_cache(walker, *cache);
        }
    }
    return false;
}

static bool is_in_an_arena(const struct ls_walker *walker, uintptr_t address)
{
    size_t before = LS_COUNT_UP_TO(&walker->stretches, address);
    const struct ls_stretch *stretch = before ? &walker->stretches.items[before - 1] : NULL;
    return stretch && stretch->kind != LS_STRETCH_MAPPED && address < stretch->range.end;
}

static void follow_cache(struct lists *lists, uintptr_t address, struct cache cache)
{
    struct ls_walker *walker = lists->walker;
    uintptr_t chunk = address - sizeof(struct ls_chunk_header);
    LS_PUSH(walker->arena, &walker->reserved, (struct ls_reserved_chunk){chunk, LS_CHUNK_OWN});
    for (size_t bin = 0; bin < cache.layout->bins && !lists->broken; bin++) {
        size_t length = follow(lists, cache.lists[bin], sizeof(struct ls_chunk_header), bin);
        if (!lists->broken && length != count_in_bin(walker, cache, bin))
            lists->broken = cache.lists[bin] ? cache.lists[bin] : address;
    }
}

/* After a fork from another thread, nothing may lead to the main thread's TLS. Its cache is the
 * first block that was ever allocated, unless the C library makes caches only when needed. */
static void follow_first_cache(struct lists *lists)
{
    uintptr_t address = ls_align_up(lists->walker->parameters.break_start, LS_CHUNK_ALIGNMENT) +
                        sizeof(struct ls_chunk_header);
    struct cache cache;
    if (read_cache(lists->walker, address, &cache) && !cache.layout->counts_room)
        follow_cache(lists, address, cache);
}

static void follow_caches(void *context, struct ls_range thread_locals)
{
    struct lists *lists = context;
    struct ls_walker *walker = lists->walker;
    const struct ls_piece *piece = ls_space_piece(walker->walk->space, thread_locals);
    for (uintptr_t at = ls_align_up(thread_locals.start, sizeof at);
         at + sizeof at <= thread_locals.end; at += sizeof at) {
        uintptr_t address = *(const uintptr_t *)ls_piece_at(piece, at);
        struct cache cache;
        if (is_in_an_arena(walker, address) && read_cache(walker, address, &cache))
            follow_cache(lists, address, cache);
    }
}

/* Gives where a list is broken, or 0. */
static uintptr_t follow_all(struct ls_walker *walker, bool scrambled)
{
    struct lists lists = {walker, scrambled, 0};
    const struct ls_space *space = walker->walk->space;
    size_t fast_bins = walker->head_words == LS_GLIBC_HEAD_WITH_FAST_BINS ? FAST_BINS : 0;
    walker->reserved.count = 0;
    LS_FOR_EACH (arena, &walker->arenas)
        for (size_t bin = 0; bin < fast_bins; bin++)
            follow(
                &lists,
                ls_space_word(space, arena->address + (FIRST_FAST_BIN + bin) * sizeof(uintptr_t)),
                0, bin);
    if (walker->parameters.cache_depth)
        follow_first_cache(&lists);
    LS_FOR_EACH (range, walker->walk->thread_locals)
        ls_space_inside(space, *range, follow_caches, &lists);
    return lists.broken;
}

/* No list reads well both with and without scrambling, so trying tells which is in use. */
ls_error ls_walker_find_reserved(struct ls_walker *walker)
{
    uintptr_t broken = follow_all(walker, true);
    if (broken && follow_all(walker, false))
        return ls_walker_damage(walker, "a list of freed blocks is broken", broken);
    LS_SORT(&walker->reserved, ls_compare_first_word, NULL);
    return NULL;
}
