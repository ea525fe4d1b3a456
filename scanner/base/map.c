#include "scanner/base/map.h"

#include "scanner/base/hash.h"

enum { FIRST_CAPACITY = 32 };

struct ls_map_slot {
    uint64_t key;
    uint32_t value_plus_one; /* 0 in a vacant slot. */
};

static struct ls_map_slot *slot_for(const struct ls_map *map, uint64_t key)
{
    for (size_t at = ls_hash_word(key);; at++) {
        struct ls_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->value_plus_one || slot->key == key)
            return slot;
    }
}

uint32_t ls_map_get(const struct ls_map *map, uint64_t key)
{
    return map->capacity ? slot_for(map, key)->value_plus_one - 1 : LS_NONE;
}

static bool grow(struct ls_map *map, struct ls_arena *arena)
{
    struct ls_map larger = {.count = map->count,
                            .capacity = ls_max(map->capacity * 2, FIRST_CAPACITY)};
    larger.slots = LS_NEW(arena, struct ls_map_slot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t at = 0; at < map->capacity; at++)
        if (map->slots[at].value_plus_one)
            *slot_for(&larger, map->slots[at].key) = map->slots[at];
    *map = larger;
    return true;
}

bool ls_map_put(struct ls_map *map, struct ls_arena *arena, uint64_t key, uint32_t value)
{
    if (map->count * 4 >= map->capacity * 3 && !grow(map, arena))
        return false;
    struct ls_map_slot *slot = slot_for(map, key);
    map->count += !slot->value_plus_one;
    *slot = (struct ls_map_slot){key, value + 1};
    return true;
}
