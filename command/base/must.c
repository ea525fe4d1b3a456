#include "command/base/must.h"

#include <stdlib.h>

#include "command/base/console.h"

void ls_out_of_memory(void)
{
    exit(ls_fail("out of memory"));
}

uint32_t ls_must_intern(struct ls_map *map, struct ls_arena *arena, uint64_t key, size_t next)
{
    uint32_t index = ls_map_get(map, key);
    if (index != LS_NONE)
        return index;
    if (!ls_map_put(map, arena, key, (uint32_t)next))
        ls_out_of_memory();
    return (uint32_t)next;
}
