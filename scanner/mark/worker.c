#include "scanner/mark/worker.h"

enum { GROUP = LS_GROUP_BLOCKS };

static void file_block(struct ls_worker *worker, struct ls_place place, uint32_t label)
{
    ls_queue_file(&worker->filling, &worker->batches,
                  (uint32_t)(place.region - worker->heap->regions.items),
                  ls_heap_block(worker->heap, place).address, label);
}

/* For a word outside every region, which a block may still reach into. */
static LS_NOINLINE void file_stray(struct ls_worker *worker, uintptr_t word, uint32_t label)
{
    struct ls_place place;
    if (ls_ranges_overlap(&worker->heap->beyond_own_region, (struct ls_range){word, word + 1}) &&
        ls_heap_find(worker->heap, word, &place))
        file_block(worker, place, label);
}

LS_INLINE void file(struct ls_worker *worker, uintptr_t word, uint32_t label)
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
    struct ls_worker *worker = context;
    struct ls_pending_word *recent = &worker->recent[word / 16 % LS_RECENT_WORDS];
    if (recent->word == word && recent->label == worker->label)
        return;
    *recent = (struct ls_pending_word){word, worker->label};
    if (worker->use_ring && worker->ring_tail - worker->ring_head < LS_RING_ITEMS) {
        __builtin_prefetch((const void *)word);
        worker->ring[worker->ring_tail++ % LS_RING_ITEMS] = *recent;
    } else {
        worker->use_ring = false;
        file(worker, word, worker->label);
    }
}

/* Marks a block. Returns whether to scan it, and sets the label to do that with. */
LS_INLINE bool claim(struct ls_worker *worker, struct ls_place place, const struct ls_block *block,
                     uint32_t label)
{
    uint64_t *marks = &place.region->marks[place.cell];
    if (label)
        worker->label = ls_paths_reach(worker->paths, worker->links, place, block->stack, label);
    if (label ? !worker->label : *marks & place.bit)
        return false;
    *marks |= place.bit;
    return true;
}

LS_INLINE void reach(struct ls_worker *worker, struct ls_place place, const struct ls_block *block,
                     uint32_t label)
{
    if (claim(worker, place, block, label))
        ls_heap_scan_block(worker->heap, place, block, found_word, worker);
}

/* A block in another region may be another thread's just now, so it waits for the next round. */
static void reach_or_file(struct ls_worker *worker, const struct ls_heap_region *own,
                          struct ls_place place, uint32_t label)
{
    struct ls_block block = ls_heap_block(worker->heap, place);
    if (place.region == own || worker->use_ring)
        reach(worker, place, &block, label);
    else
        file_block(worker, place, label);
}

static LS_NOINLINE void visit_unusual(struct ls_worker *worker, const struct ls_heap_region *own,
                                      uintptr_t word, uint32_t label)
{
    struct ls_place place;
    if (ls_heap_find(worker->heap, word, &place))
        reach_or_file(worker, own, place, label);
    if (worker->heap->tight_arrays && ls_heap_find_empty_array(worker->heap, word, &place))
        reach_or_file(worker, own, place, label);
}

LS_INLINE void visit(struct ls_worker *worker, struct ls_heap_region *region, uintptr_t word,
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

static void claim_group(struct ls_worker *worker, struct ls_heap_region *region,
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
static void scan_group(struct ls_worker *worker, const struct group *group)
{
    const struct ls_heap *heap = worker->heap;
    for (size_t first = 0, end = 0; first < group->count; first = end) {
        worker->label = group->labels[first];
        while (end < group->count && group->labels[end] == worker->label)
            end++;
        size_t count = worker->gather(group->blocks + first, end - first, heap->bounds,
                                      heap->address_bits, worker->gathered);
        for (size_t i = 0; i < count; i++)
            found_word(worker, worker->gathered[i], 0);
    }
}

/* Four groups are under way at once, each one step further from memory. */
void ls_worker_visit(struct ls_worker *worker, struct ls_heap_region *region,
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

void ls_worker_drain_ring(struct ls_worker *worker)
{
    while (worker->ring_head != worker->ring_tail) {
        struct ls_pending_word next = worker->ring[worker->ring_head++ % LS_RING_ITEMS];
        uint32_t region = ls_heap_region_of(worker->heap, next.word);
        if (region != LS_NONE)
            visit(worker, &worker->heap->regions.items[region], next.word, next.label);
        else if (ls_ranges_overlap(&worker->heap->beyond_own_region,
                                   (struct ls_range){next.word, next.word + 1}))
            visit_unusual(worker, NULL, next.word, next.label);
    }
    worker->use_ring = false;
}

void ls_worker_add(struct ls_worker *worker, uintptr_t word, uint32_t label)
{
    worker->label = label;
    found_word(worker, word, 0);
}
