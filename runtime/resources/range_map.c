#include "runtime/resources/range_map.h"

#include <stdatomic.h>

#include "scanner/base/hash.h"
#include "scanner/base/memory.h"

typedef struct ls_range_node *path[LS_RANGE_MAP_LEVELS];

/* At each level, the last node that ends at or before `address`. Returns the one that follows. */
static struct ls_range_node *search(struct ls_range_map *map, uintptr_t address, path before)
{
    struct ls_range_node *node = &map->head;
    for (size_t level = LS_RANGE_MAP_LEVELS; level-- > 0;) {
        while (node->next[level] && node->next[level]->record.range.end <= address)
            node = node->next[level];
        before[level] = node;
    }
    return node->next[0];
}

static struct ls_range_record *insert(struct ls_range_map *map, struct ls_range_record record)
{
    struct ls_range_node *node = map->vacant;
    if (node)
        map->vacant = node->next[0];
    else if (!(node = ls_memory_permanent(sizeof *node)))
        return NULL;
    *node = (struct ls_range_node){.record = record};
    path before;
    search(map, record.range.start, before);
    /* One node in four reaches the next level. */
    uint64_t coins = ls_hash_word((uintptr_t)node);
    for (size_t level = 0; level < LS_RANGE_MAP_LEVELS; level++, coins /= 4) {
        node->next[level] = before[level]->next[level];
        atomic_thread_fence(memory_order_release);
        before[level]->next[level] = node;
        if (coins % 4)
            break;
    }
    return &node->record;
}

static void remove_node(struct ls_range_map *map, struct ls_range_node *node, path before)
{
    for (size_t level = LS_RANGE_MAP_LEVELS; level-- > 0;) {
        if (before[level]->next[level] == node)
            before[level]->next[level] = node->next[level];
        atomic_thread_fence(memory_order_release);
    }
    node->record = (struct ls_range_record){0};
    node->next[0] = map->vacant;
    atomic_thread_fence(memory_order_release);
    map->vacant = node;
}

static void erase(struct ls_range_map *map, struct ls_range range, bool for_another)
{
    path before;
    for (struct ls_range_node *node; range.start < range.end &&
                                     (node = search(map, range.start, before)) &&
                                     node->record.range.start < range.end;) {
        struct ls_range_record *record = &node->record;
        record->is_split |= for_another;
        if (record->range.start < range.start) {
            record->is_split |= record->range.end > range.end;
            struct ls_range_record upper = *record;
            upper.range.start = range.end;
            record->range.end = range.start;
            if (upper.range.start < upper.range.end)
                insert(map, upper);
        } else if (record->range.end > range.end) {
            record->range.start = range.end;
        } else {
            remove_node(map, node, before);
        }
    }
}

void ls_range_map_erase(struct ls_range_map *map, struct ls_range range)
{
    erase(map, range, false);
}

struct ls_range_record *ls_range_map_put(struct ls_range_map *map, struct ls_range_record record)
{
    erase(map, record.range, true);
    return record.range.start < record.range.end ? insert(map, record) : NULL;
}

struct ls_range_record *ls_range_map_find(struct ls_range_map *map, uintptr_t address)
{
    path before;
    struct ls_range_node *node = search(map, address, before);
    return node && node->record.range.start <= address ? &node->record : NULL;
}

uintptr_t ls_range_map_next_start(struct ls_range_map *map, uintptr_t address)
{
    path before;
    const struct ls_range_node *node = search(map, address, before);
    if (node && node->record.range.start <= address)
        node = node->next[0];
    return node ? node->record.range.start : UINTPTR_MAX;
}
