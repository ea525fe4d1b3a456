#include "scanner/mark/paths.h"

/* Stands in when memory runs out, so that marking can run to its end. */
enum { SPARE_LABEL = 1 };

/* Enough for a list's head, tail and cursors. Further words, as of an array, join the last part. */
enum { PARTS_PER_STACK = 8 };

/* A link without a parent is its own start. Gives LS_NONE when memory runs out. */
static uint32_t add_link(struct ls_paths *paths, struct ls_map *map, uint64_t key, uint32_t root,
                         uint32_t stack, uint32_t parent)
{
    uint32_t index = ls_pool_add(&paths->links, sizeof(struct ls_link), &paths->arena);
    if (index == LS_NONE)
        return LS_NONE;
    uint32_t start = parent == LS_NONE ? index : ls_paths_link(paths, parent + 1)->start;
    *ls_paths_link(paths, index + 1) =
        (struct ls_link){.root = root, .start = start, .stack = stack, .parent = parent};
    ls_map_put(map, &paths->arena, key, index);
    return index;
}

static uint32_t label_for(struct ls_paths *paths, uint32_t root, uint32_t stack, uint32_t parent)
{
    uint64_t owner = parent == LS_NONE ? root : ls_paths_link(paths, parent + 1)->start;
    uint64_t key = owner << 32 | stack;
    ls_lock_in_check(&paths->lock);
    uint32_t index = ls_map_get(&paths->link_by_key, key);
    if (index == LS_NONE)
        index = add_link(paths, &paths->link_by_key, key, root, stack, parent);
    ls_unlock(&paths->lock);
    return index == LS_NONE ? SPARE_LABEL : index + 1;
}

bool ls_paths_open(struct ls_paths *paths, struct ls_heap *heap, struct ls_arena *arena)
{
    paths->labels = LS_NEW(&paths->arena, uint32_t, ls_heap_number_blocks(heap, false, arena));
    ls_paths_start(paths, LS_NONE);
    return !paths->arena.failed && !arena->failed;
}

uint32_t ls_paths_start(struct ls_paths *paths, uint32_t root)
{
    return label_for(paths, root, LS_NONE, LS_NONE);
}

uint32_t ls_paths_start_part(struct ls_paths *paths, uint32_t root, uint32_t stack, uint64_t offset)
{
    uint64_t key = (uint64_t)root << 32 | stack;
    uint32_t index = ls_map_get(&paths->last_part_by_key, key);
    uint8_t parts = index == LS_NONE ? 0 : ls_paths_link(paths, index + 1)->part;
    if (parts < PARTS_PER_STACK)
        index = add_link(paths, &paths->last_part_by_key, key, root, LS_NONE, LS_NONE);
    if (index == LS_NONE)
        return SPARE_LABEL;
    struct ls_link *link = ls_paths_link(paths, index + 1);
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

void ls_paths_contest(const struct ls_paths *paths, struct ls_link *link,
                      const struct ls_link *rival)
{
    const struct ls_link *part = ls_paths_link(paths, rival->start + 1);
    raise_to(&link->rivals_offset_inverted, ~part->offset);
    raise_to(&link->rivals_end, part->end);
}

uint32_t ls_paths_follow(struct ls_paths *paths, uint32_t from, uint32_t stack)
{
    return label_for(paths, ls_paths_link(paths, from)->root, stack, from - 1);
}

struct audit {
    const struct ls_paths *paths;
    ls_error broken;
};

static void audit_block(void *context, struct ls_place place, const struct ls_block *block)
{
    struct audit *audit = context;
    uint32_t label = audit->paths->labels[ls_heap_number(place, false)];
    if (!label != !(place.region->marks[place.cell] & place.bit))
        audit->broken = "a block has a label without a mark, or a mark without a label";
    else if ((label & ~LS_LABEL_FLAGS) && ls_paths_link(audit->paths, label)->stack != block->stack)
        audit->broken = "a block has the link of another stack";
}

ls_error ls_paths_verify(const struct ls_paths *paths, const struct ls_heap *heap)
{
    if (paths->arena.failed)
        return NULL;
    for (uint32_t i = 0; i < paths->links.count; i++) {
        const struct ls_link *link = ls_paths_link(paths, i + 1);
        if (link->parent != LS_NONE &&
            (link->parent >= i || ls_paths_link(paths, link->parent + 1)->root != link->root))
            return "a link does not follow an earlier one of its root";
    }
    struct audit audit = {paths, NULL};
    ls_heap_each_block(heap, false, audit_block, &audit);
    return audit.broken;
}
