#include "scanner/base/pool.h"

#include "scanner/base/memory.h"

void *ls_pool_reach(struct ls_pool *pool, uint32_t index, size_t size, struct ls_arena *arena)
{
    if (index > INT32_MAX)
        return NULL;
    if (!ls_pool_has(pool, index)) {
        unsigned chunk = ls_pool_chunk_of(index);
        size_t items = 1UL << (chunk + LS_POOL_FIRST_SHIFT);
        char *fresh =
            arena ? ls_arena_alloc(arena, items, size) : ls_memory_permanent(items * size);
        if (!fresh)
            return NULL;
        /* The loser of a race wastes addresses, but no page that was ever touched. */
        char *none = NULL;
        atomic_compare_exchange_strong(&pool->chunks[chunk], &none, fresh);
    }
    return ls_pool_at(pool, index, size);
}

uint32_t ls_pool_add(struct ls_pool *pool, size_t size, struct ls_arena *arena)
{
    uint32_t index = pool->count;
    do {
        if (!ls_pool_reach(pool, index, size, arena))
            return LS_NONE;
    } while (!atomic_compare_exchange_weak(&pool->count, &index, index + 1));
    return index;
}
