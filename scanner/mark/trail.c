#include "scanner/mark/trail.h"

/* Stands in when memory runs out, so that marking can run to its end. */
enum { SPARE_LABEL = 1 };

static uint32_t label_for(struct ls_trail *trail, uint32_t root, uint32_t stack, uint32_t parent)
{
    uint64_t key = (uint64_t)root << 32 | stack;
    ls_lock(&trail->lock);
    uint32_t index = ls_map_get(&trail->link_by_key, key);
    if (index == LS_NONE) {
        index = ls_pool_add(&trail->links, sizeof(struct ls_link), &trail->arena);
        if (index != LS_NONE) {
            *ls_trail_link(trail, index + 1) = (struct ls_link){root, stack, parent, false};
            ls_map_put(&trail->link_by_key, &trail->arena, key, index);
        }
    }
    ls_unlock(&trail->lock);
    return index == LS_NONE ? SPARE_LABEL : index + 1;
}

bool ls_trail_open(struct ls_trail *trail, struct ls_heap *heap, struct ls_arena *arena)
{
    trail->labels = LS_NEW(&trail->arena, uint32_t, ls_heap_number_blocks(heap, false, arena));
    ls_trail_start(trail, LS_NONE);
    return !trail->arena.failed && !arena->failed;
}

uint32_t ls_trail_start(struct ls_trail *trail, uint32_t root)
{
    return label_for(trail, root, LS_NONE, LS_NONE);
}

uint32_t ls_trail_follow(struct ls_trail *trail, uint32_t from, uint32_t stack)
{
    return label_for(trail, ls_trail_link(trail, from)->root, stack, from - 1);
}
