/* Words that wait to be marked, filed by the region that they point into. */
#ifndef LS_MARK_QUEUE_H
#define LS_MARK_QUEUE_H

#include "scanner/base/arena.h"
#include "scanner/table/table.h"

enum {
    /* Not a power of two, or the ends of all batches would compete for the same cache sets. */
    LS_BATCH_ITEMS = 246,
    LS_SORTED_ITEMS = 32768,
};

struct ls_queued {
    uint32_t offset, label;
};

struct ls_batch {
    struct ls_batch *next;
    size_t count;
    struct ls_queued items[LS_BATCH_ITEMS];
};

/* One thread's supply of batches. Zeroed, it is ready. */
struct ls_batches {
    struct ls_arena arena;
    struct ls_batch *spare;
};

struct ls_queue_end {
    struct ls_batch *batch; /* The newest, whose count does not yet allow for `room`. */
    size_t room;
};

/* What one thread has filed for one round. */
struct ls_queue {
    struct ls_queue_end *by_region;
    uint64_t *busy_regions; /* A bitmap. */
    size_t count;
    /* By region, and the same for all threads: where full batches go, so that the round under way
     * can still take them. NULL if they must wait for the next. */
    struct ls_batch *_Atomic *full;
};

/* The arena remembers a failure, here and when filing. */
void ls_queue_open(struct ls_queue *queue, size_t regions, struct ls_batch *_Atomic *full,
                   struct ls_arena *arena);

bool ls_queue_extend(struct ls_queue *queue, struct ls_batches *batches, uint32_t region);

LS_INLINE void ls_queue_file(struct ls_queue *queue, struct ls_batches *batches, uint32_t region,
                             uintptr_t word, uint32_t label)
{
    struct ls_queue_end *end = &queue->by_region[region];
    if (LS_UNLIKELY(!end->room) && !ls_queue_extend(queue, batches, region))
        return;
    struct ls_queued *item = &end->batch->items[LS_BATCH_ITEMS - end->room--];
    *item = (struct ls_queued){(uint32_t)(word % LS_REGION_SIZE), label};
    __builtin_prefetch((const void *)((uintptr_t)item + LS_CACHE_LINE), 1);
    queue->count++;
}

/* Moves a region's batches to the front of `*list`. */
void ls_queue_take(struct ls_queue *queue, uint32_t region, struct ls_batch **list);

/* Empties batches from the front of `*list` into `sorted`, which has room for LS_SORTED_ITEMS, in
 * the order of their pages if they are many. Returns how many items that gave. */
size_t ls_batches_sort(struct ls_batches *batches, struct ls_batch **list,
                       struct ls_queued *sorted);

#endif
