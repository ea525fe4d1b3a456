/* One thread's part in marking: from a word to its block, and from a block to its words. */
#ifndef LS_MARK_WORKER_H
#define LS_MARK_WORKER_H

#include "scanner/mark/heap.h"
#include "scanner/mark/paths.h"
#include "scanner/mark/queue.h"

enum {
    LS_RING_ITEMS = 1024,
    LS_GROUP_BLOCKS = 16,
    LS_RECENT_WORDS = 256,
    LS_MOST_SMALL_WORDS = 2 * LS_CELL_SLOTS, /* A longer block is a large one. */
};

struct ls_pending_word {
    uintptr_t word;
    uint32_t label;
};

struct ls_worker {
    const struct ls_heap *heap;
    struct ls_paths *paths; /* May be NULL. */
    ls_gather_fn *gather;
    struct ls_batches batches;
    struct ls_queue filling, draining;
    uint32_t label; /* Of the block being scanned. */
    bool use_ring;  /* Only while no other worker runs. */
    size_t ring_head, ring_tail;
    struct ls_queued *sorted;
    struct ls_link_cache *links;
    /* Popular blocks, such as an interpreter's type objects, would otherwise flood the queues. */
    struct ls_pending_word recent[LS_RECENT_WORDS];
    uintptr_t gathered[LS_GROUP_BLOCKS * LS_MOST_SMALL_WORDS + LS_GATHER_SLACK];
    struct ls_pending_word ring[LS_RING_ITEMS];
};

/* Files a word that lies within the heap's bounds. */
void ls_worker_add(struct ls_worker *worker, uintptr_t word, uint32_t label);

/* Marks and scans the blocks of these words, which are sorted and all in `region`. */
void ls_worker_visit(struct ls_worker *worker, struct ls_heap_region *region,
                     const struct ls_queued *items, size_t count);

/* Goes on until the ring is empty, which an overflow brings about by turning it off. */
void ls_worker_drain_ring(struct ls_worker *worker);

#endif
