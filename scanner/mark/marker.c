/* Marking costs cache and TLB misses, so it goes in rounds: the words found in one round are filed
 * by region, and the next round takes the regions in address order. Each region belongs to one
 * thread for the round, so marks need no atomic instructions. While few words are pending, as along
 * a list, they go through a small ring instead.
 *
 * Each round over a large heap misses the TLB once a page, so rounds should be few. Unless paths
 * are wanted, which must be the shortest, a round also takes what it has itself filed so far. */
#include "scanner/mark/marker.h"

#include "scanner/base/assertion.h"
#include "scanner/mark/queue.h"

enum {
    RING_ITEMS = 1024,
    RING_ENTRY_LIMIT = RING_ITEMS / 8,
    WORTH_THREADS = 16384,
    GROUP = 16,
    RECENT_WORDS = 256,
    MAX_THREADS = 16,
    MOST_SMALL_WORDS = 2 * LS_CELL_SLOTS, /* A longer block is a large one. */
};

struct pending {
    uintptr_t word;
    uint32_t label;
};

struct worker {
    struct ls_marker *marker;
    const struct ls_heap *heap;
    struct ls_batches batches;
    struct ls_queue filling, draining;
    uint32_t label; /* Of the block being scanned. */
    bool use_ring;
    struct ls_queued *sorted;
    struct ls_link_cache *links;
    /* Popular blocks, such as an interpreter's type objects, would otherwise flood the queues. */
    struct pending recent[RECENT_WORDS];
    uintptr_t gathered[GROUP * MOST_SMALL_WORDS + LS_GATHER_SLACK];
};

struct ls_marker {
    struct ls_heap *heap;
    struct ls_marker_settings settings;
    struct worker *workers[MAX_THREADS];
    unsigned worker_count;
    ls_gather_fn *gather;
    struct ls_batch *_Atomic *full_batches;
    uint32_t *round_regions;
    size_t round_size;
    atomic_size_t round_next;
    size_t ring_head, ring_tail;
    struct pending ring[RING_ITEMS];
};

static void file_block(struct worker *worker, struct ls_place place, uint32_t label)
{
    ls_queue_file(&worker->filling, &worker->batches,
                  (uint32_t)(place.region - worker->heap->regions.items),
                  ls_heap_block(worker->heap, place).address, label);
}

/* For a word outside every region, which a block may still reach into. */
static LS_NOINLINE void file_stray(struct worker *worker, uintptr_t word, uint32_t label)
{
    struct ls_place place;
    if (ls_ranges_overlap(&worker->heap->beyond_own_region, (struct ls_range){word, word + 1}) &&
        ls_heap_find(worker->heap, word, &place))
        file_block(worker, place, label);
}

LS_INLINE void file(struct worker *worker, uintptr_t word, uint32_t label)
{
    uint32_t region = ls_heap_region_of(worker->heap, word);
    if (LS_LIKELY(region != LS_NONE))
        ls_queue_file(&worker->filling, &worker->batches, region, word, label);
    else
        file_stray(worker, word, label);
}

LS_INLINE void found_word(void *context, uintptr_t word, uintptr_t at)
{
    (void)at;
    struct worker *worker = context;
    struct pending *recent = &worker->recent[word / 16 % RECENT_WORDS];
    if (recent->word == word && recent->label == worker->label)
        return;
    *recent = (struct pending){word, worker->label};
    struct ls_marker *marker = worker->marker;
    if (worker->use_ring && marker->ring_tail - marker->ring_head < RING_ITEMS) {
        __builtin_prefetch((const void *)word);
        marker->ring[marker->ring_tail++ % RING_ITEMS] = *recent;
    } else {
        worker->use_ring = false;
        file(worker, word, worker->label);
    }
}

/* Marks a block. Returns whether to scan it, and sets the label to do that with. */
LS_INLINE bool claim(struct worker *worker, struct ls_place place, const struct ls_block *block,
                     uint32_t label)
{
    uint64_t *marks = &place.region->marks[place.cell];
    if (label)
        worker->label = ls_paths_reach(worker->marker->settings.paths, worker->links, place,
                                       block->stack, label);
    if (label ? !worker->label : *marks & place.bit)
        return false;
    *marks |= place.bit;
    return true;
}

LS_INLINE void reach(struct worker *worker, struct ls_place place, const struct ls_block *block,
                     uint32_t label)
{
    if (claim(worker, place, block, label))
        ls_heap_scan_block(worker->heap, place, block, found_word, worker);
}

/* A block in another region may be another thread's just now, so it waits for the next round. */
static void reach_or_file(struct worker *worker, const struct ls_heap_region *own,
                          struct ls_place place, uint32_t label)
{
    struct ls_block block = ls_heap_block(worker->heap, place);
    if (place.region == own || worker->use_ring)
        reach(worker, place, &block, label);
    else
        file_block(worker, place, label);
}

static LS_NOINLINE void visit_unusual(struct worker *worker, const struct ls_heap_region *own,
                                      uintptr_t word, uint32_t label)
{
    struct ls_place place;
    if (ls_heap_find(worker->heap, word, &place))
        reach_or_file(worker, own, place, label);
    if (worker->heap->tight_arrays && ls_heap_find_empty_array(worker->heap, word, &place))
        reach_or_file(worker, own, place, label);
}

LS_INLINE void visit(struct worker *worker, struct ls_heap_region *region, uintptr_t word,
                     uint32_t label)
{
    struct ls_place place;
    struct ls_block block;
    if (LS_LIKELY(!worker->heap->tight_arrays &&
                  ls_heap_find_nearby(worker->heap, region, word, &place, &block)))
        reach(worker, place, &block, label);
    else
        visit_unusual(worker, region, word, label);
}

static void fetch_cells(const struct ls_heap *heap, const struct ls_heap_region *region,
                        const struct ls_queued *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t cell = items[i].offset >> heap->cell_shift;
        __builtin_prefetch(&region->region->cells[cell]);
        __builtin_prefetch((const void *)((uintptr_t)region->marks + cell * sizeof(uint64_t)), 1);
    }
}

static void fetch_records(const struct ls_heap *heap, const struct ls_heap_region *region,
                          const struct ls_queued *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t slot = items[i].offset >> heap->slot_shift;
        const struct ls_cell *cell = &region->region->cells[slot / LS_CELL_SLOTS];
        uintptr_t row =
            (uintptr_t)ls_cell_row(atomic_load_explicit(&cell->state, memory_order_relaxed));
        size_t likely_rank = ls_rank(cell->live, 1ULL << slot % LS_CELL_SLOTS);
        __builtin_prefetch(ls_region_at(region, region->base + items[i].offset));
        __builtin_prefetch((const void *)row);
        __builtin_prefetch((const void *)(row + (1 + likely_rank) * sizeof(uint64_t)));
    }
}

/* Blocks that have been claimed, and whose contents are on their way into the cache. */
struct group {
    size_t count;
    struct ls_word_run blocks[GROUP];
    uint32_t labels[GROUP];
};

LS_INLINE void add_to_group(struct group *group, struct ls_word_run words, uint32_t label)
{
    group->labels[group->count] = label;
    group->blocks[group->count++] = words;
}

static void claim_group(struct worker *worker, struct ls_heap_region *region,
                        const struct ls_queued *items, size_t count, struct group *group)
{
    const struct ls_heap *heap = worker->heap;
    bool is_plain = !heap->tight_arrays && !heap->unaligned && !region->has_holes;
    group->count = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t word = region->base + items[i].offset;
        struct ls_place place;
        struct ls_block block;
        if (LS_UNLIKELY(!is_plain || !ls_heap_find_nearby(heap, region, word, &place, &block) ||
                        (block.flags & LS_BLOCK_LARGE))) {
            visit_unusual(worker, region, word, items[i].label);
        } else if (!claim(worker, place, &block, items[i].label)) {
            continue;
        } else if (heap->digest) {
            size_t word_count;
            const uintptr_t *words = ls_heap_digested(heap, place, &word_count);
            __builtin_prefetch(words);
            add_to_group(group, (struct ls_word_run){words, word_count}, worker->label);
        } else {
            __builtin_prefetch(ls_region_at(region, block.address + block.usable / 2));
            __builtin_prefetch(ls_region_at(region, block.address + block.usable - 1));
            add_to_group(group,
                         (struct ls_word_run){ls_region_at(region, block.address),
                                              (block.usable / sizeof word)},
                         worker->label);
        }
    }
}

/* Blocks with one label are gathered together, so that no branch depends on what each one holds. */
static void scan_group(struct worker *worker, const struct group *group)
{
    const struct ls_heap *heap = worker->heap;
    for (size_t first = 0, end = 0; first < group->count; first = end) {
        worker->label = group->labels[first];
        while (end < group->count && group->labels[end] == worker->label)
            end++;
        size_t count = worker->marker->gather(group->blocks + first, end - first, heap->bounds,
                                              heap->address_bits, worker->gathered);
        for (size_t i = 0; i < count; i++)
            found_word(worker, worker->gathered[i], 0);
    }
}

/* Four groups are under way at once, each one step further from memory. */
static void visit_items(struct worker *worker, struct ls_heap_region *region,
                        const struct ls_queued *items, size_t count)
{
    struct group groups[2];
    groups[1].count = 0;
    size_t turn = 0;
    fetch_cells(worker->heap, region, items, ls_min(count, 2UL * GROUP));
    fetch_records(worker->heap, region, items, ls_min(count, GROUP));
    for (size_t at = 0; at < count; at += GROUP, turn ^= 1) {
        if (at + 2UL * GROUP < count)
            fetch_cells(worker->heap, region, items + at + 2UL * GROUP,
                        ls_min(count - at - 2UL * GROUP, GROUP));
        if (at + GROUP < count)
            fetch_records(worker->heap, region, items + at + GROUP,
                          ls_min(count - at - GROUP, GROUP));
        claim_group(worker, region, items + at, ls_min(count - at, GROUP), &groups[turn]);
        scan_group(worker, &groups[turn ^ 1]);
    }
    scan_group(worker, &groups[turn ^ 1]);
}

static void work_on_round(void *context, unsigned number)
{
    struct ls_marker *marker = context;
    struct worker *worker = marker->workers[number];
    for (size_t at; (at = marker->round_next++) < marker->round_size;) {
        uint32_t region = marker->round_regions[at];
        struct ls_batch *list =
            marker->full_batches ? atomic_exchange(&marker->full_batches[region], NULL) : NULL;
        for (unsigned i = 0; i < marker->worker_count; i++)
            ls_queue_take(&marker->workers[i]->draining, region, &list);
        while (list) {
            size_t count = ls_batches_sort(&worker->batches, &list, worker->sorted);
            visit_items(worker, &marker->heap->regions.items[region], worker->sorted, count);
        }
    }
}

/* Turns what was filed into the next round, and returns its number of words. */
static size_t begin_round(struct ls_marker *marker)
{
    size_t total = 0;
    for (unsigned i = 0; i < marker->worker_count; i++) {
        struct worker *worker = marker->workers[i];
        struct ls_queue filled = worker->filling;
        worker->filling = worker->draining;
        worker->filling.count = 0;
        worker->draining = filled;
        total += filled.count;
    }
    marker->round_size = 0;
    marker->round_next = 0;
    for (size_t word = 0; total && word <= marker->heap->regions.count / 64; word++) {
        uint64_t busy = 0;
        for (unsigned i = 0; i < marker->worker_count; i++) {
            busy |= marker->workers[i]->draining.busy_regions[word];
            marker->workers[i]->draining.busy_regions[word] = 0;
        }
        for (; busy; busy &= busy - 1)
            marker->round_regions[marker->round_size++] =
                (uint32_t)(word * 64) + (uint32_t)__builtin_ctzll(busy);
    }
    return total;
}

/* Goes on until the ring is empty, which an overflow brings about by turning it off. */
static void drain_ring(struct ls_marker *marker)
{
    struct worker *worker = marker->workers[0];
    while (marker->ring_head != marker->ring_tail) {
        struct pending next = marker->ring[marker->ring_head++ % RING_ITEMS];
        uint32_t region = ls_heap_region_of(marker->heap, next.word);
        if (region != LS_NONE)
            visit(worker, &marker->heap->regions.items[region], next.word, next.label);
        else if (ls_ranges_overlap(&marker->heap->beyond_own_region,
                                   (struct ls_range){next.word, next.word + 1}))
            visit_unusual(worker, NULL, next.word, next.label);
    }
    worker->use_ring = false;
}

static bool add_worker(struct ls_marker *marker)
{
    struct ls_arena arena = {0};
    struct worker *worker = LS_NEW(&arena, struct worker, 1);
    if (!worker)
        return false;
    worker->marker = marker;
    worker->heap = marker->heap;
    ls_queue_open(&worker->filling, marker->heap->regions.count, marker->full_batches, &arena);
    ls_queue_open(&worker->draining, marker->heap->regions.count, marker->full_batches, &arena);
    worker->links = LS_NEW(&arena, struct ls_link_cache, marker->settings.paths ? 1 : 0);
    worker->sorted = LS_NEW(&arena, struct ls_queued, LS_SORTED_ITEMS);
    if (arena.failed) {
        ls_arena_release(&arena);
        return false;
    }
    worker->batches.arena = arena;
    marker->workers[marker->worker_count++] = worker;
    return true;
}

ls_error ls_marker_verify(const struct ls_marker *marker)
{
    if (marker->ring_head != marker->ring_tail)
        return "words are left in the ring";
    for (unsigned i = 0; i < marker->worker_count; i++)
        if (marker->workers[i]->filling.count)
            return "words are left in a queue";
    LS_FOR_EACH (region, &marker->heap->regions)
        for (size_t cell = 0; cell < region->cell_end; cell++)
            if (region->marks[cell] && (region->marks[cell] & ~region->region->cells[cell].live))
                return "a place where no block starts is marked";
    return marker->settings.paths ? ls_paths_verify(marker->settings.paths, marker->heap) : NULL;
}

void ls_marker_run(struct ls_marker *marker)
{
    for (size_t words; (words = begin_round(marker));) {
        if (words >= WORTH_THREADS && marker->settings.parallel && marker->round_size > 1) {
            while (marker->worker_count < ls_min(marker->settings.threads, MAX_THREADS) &&
                   add_worker(marker))
                continue;
            marker->settings.parallel(marker->worker_count, work_on_round, marker);
        } else {
            marker->workers[0]->use_ring = words <= RING_ENTRY_LIMIT;
            work_on_round(marker, 0);
            drain_ring(marker);
        }
    }
    LS_VERIFY(ls_marker_verify(marker));
}

struct ls_marker *ls_marker_open(struct ls_heap *heap, struct ls_marker_settings settings,
                                 struct ls_arena *arena)
{
    struct ls_marker *marker = LS_NEW(arena, struct ls_marker, 1);
    uint32_t *regions = LS_NEW(arena, uint32_t, heap->regions.count);
    if (!marker || !regions)
        return NULL;
    marker->heap = heap;
    marker->settings = settings;
    marker->round_regions = regions;
    marker->gather = ls_best_gather();
    if (!settings.paths &&
        !(marker->full_batches = ls_arena_alloc(arena, heap->regions.count, sizeof(void *))))
        return NULL;
    return add_worker(marker) ? marker : NULL;
}

void ls_marker_add(struct ls_marker *marker, uintptr_t word, uint32_t label)
{
    marker->workers[0]->label = label;
    if (ls_range_has(marker->heap->bounds, word))
        found_word(marker->workers[0], word, 0);
}

void ls_marker_seal(struct ls_marker *marker, uintptr_t word)
{
    struct ls_place place;
    if (!ls_heap_find(marker->heap, word, &place))
        return;
    place.region->marks[place.cell] |= place.bit;
    if (marker->settings.paths)
        marker->settings.paths->labels[ls_heap_number(place, false)] = LS_LABEL_SHARED;
}

bool ls_marker_close(struct ls_marker *marker)
{
    bool complete = !marker->settings.paths || !marker->settings.paths->arena.failed;
    for (unsigned i = 0; i < marker->worker_count; i++) {
        struct ls_arena arena = marker->workers[i]->batches.arena;
        complete &= !arena.failed;
        ls_arena_release(&arena);
    }
    return complete;
}
