/* An array that only grows, whose items never move. It takes no lock. */
#ifndef LS_BASE_POOL_H
#define LS_BASE_POOL_H

#include <stdatomic.h>

#include "scanner/base/arena.h"

enum { LS_POOL_FIRST_SHIFT = 7, LS_POOL_CHUNKS = 32 - LS_POOL_FIRST_SHIFT };

/* Zeroed, it is empty. Chunk n is twice as long as chunk n - 1. */
struct ls_pool {
    char *_Atomic chunks[LS_POOL_CHUNKS];
    _Atomic uint32_t count;
};

LS_INLINE unsigned ls_pool_chunk_of(uint32_t index)
{
    return 31U - (unsigned)__builtin_clz((index >> LS_POOL_FIRST_SHIFT) + 1);
}

/* An item that has been added or reached. */
LS_INLINE void *ls_pool_at(const struct ls_pool *pool, uint32_t index, size_t size)
{
    unsigned chunk = ls_pool_chunk_of(index);
    size_t first = ((1UL << chunk) - 1) << LS_POOL_FIRST_SHIFT;
    return atomic_load_explicit(&pool->chunks[chunk], memory_order_relaxed) +
           (index - first) * size;
}

LS_INLINE bool ls_pool_has(const struct ls_pool *pool, uint32_t index)
{
    return atomic_load_explicit(&pool->chunks[ls_pool_chunk_of(index)], memory_order_acquire);
}

/* Makes item `index` exist, zeroed if it is new, without counting it. Its memory comes from
 * `arena`, or is permanent if that is NULL. Gives NULL when memory runs out. */
void *ls_pool_reach(struct ls_pool *pool, uint32_t index, size_t size, struct ls_arena *arena);

/* Appends a zeroed item and gives its index, or LS_NONE. */
uint32_t ls_pool_add(struct ls_pool *pool, size_t size, struct ls_arena *arena);

#endif
