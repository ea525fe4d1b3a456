/* The memory of the C library's own allocator, which is no root. */
#ifndef LS_LIBC_ALLOCATOR_H
#define LS_LIBC_ALLOCATOR_H

#include "scanner/libc/threads.h"
#include "scanner/table/table.h"

/* Adds its variables to `state` and the mappings that it carves blocks from to `heaps`. Gives
 * false if it has never been used, or is of an unknown kind. */
bool ls_system_allocator_memory(const struct ls_table *table, struct ls_address_space space,
                                ls_ranges *state, ls_ranges *heaps, struct ls_arena *arena);

/* The span of its module if it has further mappings that only a walk can find, as when it could not
 * move the program break; otherwise empty. `state` holds only what the function above has added. */
struct ls_range ls_system_allocator_to_walk(const ls_ranges *state, struct ls_address_space space);

/* Of the free memory that ends a heap, the part that it gives back when asked to. */
struct ls_range ls_system_allocator_trims(struct ls_range rest, const struct ls_mapping *mapping,
                                          struct ls_address_space space);

#endif
