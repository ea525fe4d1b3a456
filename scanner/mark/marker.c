/* Marking costs cache and TLB misses, so it goes in rounds: the words found in one round are filed
 * by region, and the next round takes the regions in address order. Each region belongs to one
 * thread for the round, so marks need no atomic instructions. While few words are pending, as along
 * a list, they go through a small ring instead.
 *
 * Each round over a large heap misses the TLB once a page, so rounds should be few. Unless paths
 * are wanted, which must be the shortest, a round also takes what it has itself filed so far. */
#include "scanner/mark/marker.h"

#include "scanner/base/assertion.h"
#include "scanner/mark/worker.h"

enum { RING_ENTRY_LIMIT = LS_RING_ITEMS / 8, WORTH_THREADS = 16384, MAX_THREADS = 16 };

struct ls_marker {
    struct ls_heap *heap;
    struct ls_marker_settings settings;
    struct ls_worker *workers[MAX_THREADS];
    unsigned worker_count;
    struct ls_batch *_Atomic *full_batches;
    uint32_t *round_regions;
    size_t round_size;
    atomic_size_t round_next;
};

static void work_on_round(void *context, unsigned number)
{
    struct ls_marker *marker = context;
    struct ls_worker *worker = marker->workers[number];
    for (size_t at; (at = marker->round_next++) < marker->round_size;) {
        uint32_t region = marker->round_regions[at];
        struct ls_batch *list =
            marker->full_batches ? atomic_exchange(&marker->full_batches[region], NULL) : NULL;
        for (unsigned i = 0; i < marker->worker_count; i++)
            ls_queue_take(&marker->workers[i]->draining, region, &list);
        while (list) {
            size_t count = ls_batches_sort(&worker->batches, &list, worker->sorted);
            ls_worker_visit(worker, &marker->heap->regions.items[region], worker->sorted, count);
        }
    }
}

/* Turns what was filed into the next round, and returns its number of words. */
static size_t begin_round(struct ls_marker *marker)
{
    size_t total = 0;
    for (unsigned i = 0; i < marker->worker_count; i++) {
        struct ls_worker *worker = marker->workers[i];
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

static bool add_worker(struct ls_marker *marker)
{
    struct ls_arena arena = {0};
    struct ls_worker *worker = LS_NEW(&arena, struct ls_worker, 1);
    if (!worker)
        return false;
    worker->heap = marker->heap;
    worker->paths = marker->settings.paths;
    worker->gather = ls_best_gather();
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
    if (marker->workers[0]->ring_head != marker->workers[0]->ring_tail)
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
            ls_worker_drain_ring(marker->workers[0]);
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
    if (!settings.paths &&
        !(marker->full_batches = ls_arena_alloc(arena, heap->regions.count, sizeof(void *))))
        return NULL;
    return add_worker(marker) ? marker : NULL;
}

void ls_marker_add(struct ls_marker *marker, uintptr_t word, uint32_t label)
{
    if (ls_range_has(marker->heap->bounds, word))
        ls_worker_add(marker->workers[0], word, label);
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
