/* A hash map from 64-bit keys to 32-bit indexes, in an arena. A zeroed map is empty. */
#ifndef LS_BASE_MAP_H
#define LS_BASE_MAP_H

#include "scanner/base/arena.h"

struct ls_map {
    struct ls_map_slot *slots;
    size_t count, capacity;
};

/* The key's value, or LS_NONE. */
uint32_t ls_map_get(const struct ls_map *map, uint64_t key);

/* Sets the key's value, which must not be LS_NONE. Gives false when memory runs out. */
bool ls_map_put(struct ls_map *map, struct ls_arena *arena, uint64_t key, uint32_t value);

#endif
