#include "scanner/mark/trail.h"

/* Stands in when memory runs out, so that marking can run to its end. */
enum { SPARE_LABEL = 1 };

/* Enough for a list's head, tail and cursors. Further words, as of an array, join the last part. */
enum { PARTS_PER_STACK = 8 };

/* A link without a parent is its own start. Gives LS_NONE when memory runs out. */
static uint32_t add_link(struct ls_trail *trail, struct ls_map *map, uint64_t key, uint32_t root,
                         uint32_t stack, uint32_t parent)
{
    uint32_t index = ls_pool_add(&trail->links, sizeof(struct ls_link), &trail->arena);
    if (index == LS_NONE)
        return LS_NONE;
    uint32_t start = parent == LS_NONE ? index : ls_trail_link(trail, parent + 1)->start;
    *ls_trail_link(trail, index + 1) =
        (struct ls_link){.root = root, .start = start, .stack = stack, .parent = parent};
    ls_map_put(map, &trail->arena, key, index);
    return index;
}

static uint32_t label_for(struct ls_trail *trail, uint32_t root, uint32_t stack, uint32_t parent)
{
    uint64_t owner = parent == LS_NONE ? root : ls_trail_link(trail, parent + 1)->start;
    uint64_t key = owner << 32 | stack;
    ls_lock(&trail->lock);
    uint32_t index = ls_map_get(&trail->link_by_key, key);
    if (index == LS_NONE)
        index = add_link(trail, &trail->link_by_key, key, root, stack, parent);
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

uint32_t ls_trail_start_part(struct ls_trail *trail, uint32_t root, uint32_t stack, uint64_t offset)
{
    uint64_t key = (uint64_t)root << 32 | stack;
    uint32_t index = ls_map_get(&trail->last_part_by_key, key);
    uint8_t parts = index == LS_NONE ? 0 : ls_trail_link(trail, index + 1)->part;
    if (parts < PARTS_PER_STACK)
        index = add_link(trail, &trail->last_part_by_key, key, root, LS_NONE, LS_NONE);
    if (index == LS_NONE)
        return SPARE_LABEL;
    struct ls_link *link = ls_trail_link(trail, index + 1);
    link->offset = link->part ? ls_min(link->offset, offset) : offset;
    link->end = ls_max(link->end, offset + sizeof(uintptr_t));
    link->part = parts + (parts < PARTS_PER_STACK);
    return index + 1;
}

static void raise_to(_Atomic uint64_t *value, uint64_t least)
{
    uint64_t seen = atomic_load_explicit(value, memory_order_relaxed);
    while (seen < least && !atomic_compare_exchange_weak(value, &seen, least))
        continue;
}

void ls_trail_contest(const struct ls_trail *trail, struct ls_link *link,
                      const struct ls_link *rival)
{
    const struct ls_link *part = ls_trail_link(trail, rival->start + 1);
    raise_to(&link->rivals_offset_inverted, ~part->offset);
    raise_to(&link->rivals_end, part->end);
}

uint32_t ls_trail_follow(struct ls_trail *trail, uint32_t from, uint32_t stack)
{
    return label_for(trail, ls_trail_link(trail, from)->root, stack, from - 1);
}
