/* Remembers, while marking, which root reaches each block and through what. */
#ifndef LS_MARK_TRAIL_H
#define LS_MARK_TRAIL_H

#include "scanner/base/map.h"
#include "scanner/base/pool.h"
#include "scanner/mark/heap.h"

/* The blocks of one stack under one root. A root itself is a link without a stack. */
struct ls_link {
    uint32_t root, stack;
    uint32_t parent; /* The link from which this one was first reached. */
    atomic_bool linked;
};

/* A label is a link's index plus one, with this bit if a second root reaches the block. */
#define LS_LABEL_SHARED 0x80000000U

struct ls_trail {
    struct ls_arena arena;
    _Atomic uint64_t lock; /* Guards the arena and the map. */
    struct ls_map link_by_key;
    struct ls_pool links;
    uint32_t *labels; /* By block number; 0 for a block that has not been reached. */
};

/* One thread's memory of recent links. Zeroed, it is ready. */
struct ls_link_cache {
    struct ls_cached_link {
        uint32_t root, stack, label;
    } entries[4096];
};

/* `trail` is zeroed. Gives false when memory runs out; later, its arena remembers that. */
bool ls_trail_open(struct ls_trail *trail, struct ls_heap *heap, struct ls_arena *arena);

LS_INLINE struct ls_link *ls_trail_link(const struct ls_trail *trail, uint32_t label)
{
    return ls_pool_at(&trail->links, (label & ~LS_LABEL_SHARED) - 1, sizeof(struct ls_link));
}

/* The label with which to scan root number `root`. */
uint32_t ls_trail_start(struct ls_trail *trail, uint32_t root);

/* The label of a block of `stack` that is reached from `from`, neither with the shared bit. */
uint32_t ls_trail_follow(struct ls_trail *trail, uint32_t from, uint32_t stack);

/* Notes that a block was reached from label `from`. Returns the label with which its contents are
 * now to be scanned, or 0 if that would teach nothing new. A block is scanned at most twice. */
LS_INLINE uint32_t ls_trail_reach(struct ls_trail *trail, struct ls_link_cache *cache,
                                  struct ls_place place, uint32_t stack, uint32_t from)
{
    uint32_t *label = &trail->labels[ls_heap_number(place, false)];
    uint32_t shared = from & LS_LABEL_SHARED;
    if (LS_LIKELY(!*label)) {
        from ^= shared;
        struct ls_link *parent = ls_trail_link(trail, from);
        struct ls_cached_link *entry =
            &cache->entries[(parent->root * 0x9e3779b1U + stack) % LS_COUNT_OF(cache->entries)];
        if (LS_UNLIKELY(!entry->label || entry->root != parent->root || entry->stack != stack))
            *entry =
                (struct ls_cached_link){parent->root, stack, ls_trail_follow(trail, from, stack)};
        if (entry->label == from && !atomic_load_explicit(&parent->linked, memory_order_relaxed))
            parent->linked = true;
        return *label = entry->label | shared;
    }
    if ((*label & LS_LABEL_SHARED) ||
        (!shared && ls_trail_link(trail, *label)->root == ls_trail_link(trail, from)->root))
        return 0;
    return *label |= LS_LABEL_SHARED;
}

#endif
