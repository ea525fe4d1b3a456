/* Remembers, while marking, which root reaches each block and through what.
 *
 * A path for each block would take as much memory as the heap, so blocks share one: all those of
 * one stack that one root reaches first. Such a step is a link, and a block's label names its link.
 * For a global `cache` that holds a table, whose list of nodes holds texts:
 *
 *     start `cache` <- link "table" <- link "nodes" (linked) <- link "texts"
 *
 * The marker scans a block under that block's label, and asks ls_paths_reach() for the label of
 * each block that it finds there. A block that a second root reaches gains a flag and is scanned
 * again, so that all below it gains the flag too. */
#ifndef LS_MARK_PATHS_H
#define LS_MARK_PATHS_H

#include "scanner/base/map.h"
#include "scanner/base/pool.h"
#include "scanner/mark/heap.h"

/* The blocks of one stack under one start, which is a link without a stack: a root, or a part of
 * one. A root whose variables have no names is scanned in parts, so that they can be named later.
 */
struct ls_link {
    uint32_t root, start, stack;
    uint32_t parent;         /* The link from which this one was first reached. */
    _Atomic uint32_t sharer; /* The label of a start of another root that leads here, or 0. */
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

struct ls_paths {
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

/* `paths` is zeroed. Gives false when memory runs out; later, its arena remembers that. */
bool ls_paths_open(struct ls_paths *paths, struct ls_heap *heap, struct ls_arena *arena);

LS_INLINE struct ls_link *ls_paths_link(const struct ls_paths *paths, uint32_t label)
{
    return ls_pool_at(&paths->links, (label & ~LS_LABEL_FLAGS) - 1, sizeof(struct ls_link));
}

/* The label with which to scan root number `root`. */
uint32_t ls_paths_start(struct ls_paths *paths, uint32_t root);

/* The label for the word at `offset` in a root without names, which points to a block of `stack`.
 * Not to be called while marking. */
uint32_t ls_paths_start_part(struct ls_paths *paths, uint32_t root, uint32_t stack,
                             uint64_t offset);

/* The label of a block of `stack` that is reached from `from`, neither with flags. */
uint32_t ls_paths_follow(struct ls_paths *paths, uint32_t from, uint32_t stack);

/* Notes that another part of the same root, that of `rival`, leads to the blocks of `link`. */
void ls_paths_contest(const struct ls_paths *paths, struct ls_link *link,
                      const struct ls_link *rival);

/* Names an invariant that does not hold while no thread marks. */
ls_error ls_paths_verify(const struct ls_paths *paths, const struct ls_heap *heap);

/* The label of a block of `stack` that nothing had reached before. It inherits the flags. */
LS_INLINE uint32_t ls_paths_first_label(struct ls_paths *paths, struct ls_link_cache *cache,
                                        uint32_t stack, uint32_t from)
{
    uint32_t plain = from & ~LS_LABEL_FLAGS;
    struct ls_link *parent = ls_paths_link(paths, plain);
    struct ls_cached_link *entry =
        &cache->entries[(parent->start * 0x9e3779b1U + stack) % LS_COUNT_OF(cache->entries)];
    if (LS_UNLIKELY(!entry->label || entry->start != parent->start || entry->stack != stack))
        *entry =
            (struct ls_cached_link){parent->start, stack, ls_paths_follow(paths, plain, stack)};
    if (entry->label == plain && !atomic_load_explicit(&parent->linked, memory_order_relaxed))
        parent->linked = true;
    return entry->label | (from & LS_LABEL_FLAGS);
}

/* The flags that a block earns when it has `label` and is reached again. */
LS_INLINE uint32_t ls_paths_further_flags(const struct ls_paths *paths, uint32_t label,
                                          uint32_t from)
{
    struct ls_link *own = ls_paths_link(paths, label);
    const struct ls_link *other = ls_paths_link(paths, from);
    uint32_t flags = from & LS_LABEL_FLAGS;
    if (own->root != other->root) {
        if (!atomic_load_explicit(&own->sharer, memory_order_relaxed))
            own->sharer = other->start + 1;
        return flags | LS_LABEL_SHARED;
    }
    if (own->start == other->start)
        return flags;
    ls_paths_contest(paths, own, other);
    return flags | LS_LABEL_CONTESTED;
}

/* Notes that a block was reached from label `from`. Returns the label with which its contents are
 * now to be scanned, or 0 if that would teach nothing new. */
LS_INLINE uint32_t ls_paths_reach(struct ls_paths *paths, struct ls_link_cache *cache,
                                  struct ls_place place, uint32_t stack, uint32_t from)
{
    uint32_t *label = &paths->labels[ls_heap_number(place, false)];
    if (LS_LIKELY(!*label))
        return *label = ls_paths_first_label(paths, cache, stack, from);
    if (*label & LS_LABEL_SHARED)
        return 0;
    uint32_t gained = ls_paths_further_flags(paths, *label, from) & ~*label;
    return gained ? *label |= gained : 0;
}

#endif
