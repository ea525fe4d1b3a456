/* Remembers, while marking, which root reaches each block and through what. */
#ifndef LS_MARK_TRAIL_H
#define LS_MARK_TRAIL_H

#include "scanner/base/map.h"
#include "scanner/base/pool.h"
#include "scanner/mark/heap.h"

/* The blocks of one stack under one start, which is a link without a stack: a root, or a part of
 * one. A root whose variables have no names is scanned in parts, so that they can be named later.
 */
struct ls_link {
    uint32_t root, start, stack;
    uint32_t parent; /* The link from which this one was first reached. */
    atomic_bool linked;
    /* In a start: which of the parts that point to one stack it is, from 1, and its offsets. */
    uint8_t part;
    uint64_t offset, end;
    /* The offsets that cover the other parts that lead here. The first is kept inverted, so that
     * both begin at 0 and only rise. */
    _Atomic uint64_t rivals_offset_inverted, rivals_end;
};

/* A label is a link's index plus one, with these bits if the block is reached by a second root, or
 * by a second part of its own. */
#define LS_LABEL_SHARED 0x80000000U
#define LS_LABEL_CONTESTED 0x40000000U
#define LS_LABEL_FLAGS (LS_LABEL_SHARED | LS_LABEL_CONTESTED)

struct ls_trail {
    struct ls_arena arena;
    _Atomic uint64_t lock; /* Guards the arena and the maps. */
    struct ls_map link_by_key, last_part_by_key;
    struct ls_pool links;
    uint32_t *labels; /* By block number; 0 for a block that has not been reached. */
};

/* One thread's memory of recent links. Zeroed, it is ready. */
struct ls_link_cache {
    struct ls_cached_link {
        uint32_t start, stack, label;
    } entries[4096];
};

/* `trail` is zeroed. Gives false when memory runs out; later, its arena remembers that. */
bool ls_trail_open(struct ls_trail *trail, struct ls_heap *heap, struct ls_arena *arena);

LS_INLINE struct ls_link *ls_trail_link(const struct ls_trail *trail, uint32_t label)
{
    return ls_pool_at(&trail->links, (label & ~LS_LABEL_FLAGS) - 1, sizeof(struct ls_link));
}

/* The label with which to scan root number `root`. */
uint32_t ls_trail_start(struct ls_trail *trail, uint32_t root);

/* The label for the word at `offset` in a root without names, which points to a block of `stack`.
 * Not to be called while marking. */
uint32_t ls_trail_start_part(struct ls_trail *trail, uint32_t root, uint32_t stack,
                             uint64_t offset);

/* The label of a block of `stack` that is reached from `from`, neither with flags. */
uint32_t ls_trail_follow(struct ls_trail *trail, uint32_t from, uint32_t stack);

/* Notes that another part of the same root, that of `rival`, leads to the blocks of `link`. */
void ls_trail_contest(const struct ls_trail *trail, struct ls_link *link,
                      const struct ls_link *rival);

/* Notes that a block was reached from label `from`. Returns the label with which its contents are
 * now to be scanned, or 0 if that would teach nothing new. A block is scanned once, and again for
 * each flag that it gains. */
LS_INLINE uint32_t ls_trail_reach(struct ls_trail *trail, struct ls_link_cache *cache,
                                  struct ls_place place, uint32_t stack, uint32_t from)
{
    uint32_t *label = &trail->labels[ls_heap_number(place, false)];
    if (*label & LS_LABEL_SHARED)
        return 0;
    uint32_t flags = from & LS_LABEL_FLAGS;
    struct ls_link *parent = ls_trail_link(trail, from);
    if (LS_LIKELY(!*label)) {
        from ^= flags;
        struct ls_cached_link *entry =
            &cache->entries[(parent->start * 0x9e3779b1U + stack) % LS_COUNT_OF(cache->entries)];
        if (LS_UNLIKELY(!entry->label || entry->start != parent->start || entry->stack != stack))
            *entry =
                (struct ls_cached_link){parent->start, stack, ls_trail_follow(trail, from, stack)};
        if (entry->label == from && !atomic_load_explicit(&parent->linked, memory_order_relaxed))
            parent->linked = true;
        return *label = entry->label | flags;
    }
    struct ls_link *link = ls_trail_link(trail, *label);
    if (link->root != parent->root) {
        flags |= LS_LABEL_SHARED;
    } else if (link->start != parent->start) {
        ls_trail_contest(trail, link, parent);
        flags |= LS_LABEL_CONTESTED;
    }
    return flags & ~*label ? *label |= flags : 0;
}

#endif
