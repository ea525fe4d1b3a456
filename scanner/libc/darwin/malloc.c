#include "scanner/libc/allocator.h"
#include "scanner/pages/darwin/regions.h"

/* libmalloc's variables are left out as those of any library that is only an allocator. */
bool ls_system_allocator_memory(const struct ls_table *table, struct ls_address_space space,
                                ls_ranges *state, ls_ranges *heaps, struct ls_arena *arena)
{
    (void)table;
    (void)state;
    LS_FOR_EACH (mapping, space.mappings)
        if (ls_is_malloc_mapping(mapping))
            ls_ranges_add(heaps, arena, mapping->range);
    return true;
}

struct ls_range ls_system_allocator_to_walk(const ls_ranges *state, struct ls_address_space space)
{
    (void)state;
    (void)space;
    return (struct ls_range){0};
}

struct ls_range ls_system_allocator_trims(struct ls_range rest, const struct ls_mapping *mapping,
                                          struct ls_address_space space)
{
    (void)mapping;
    (void)space;
    return (struct ls_range){rest.start, rest.start};
}
