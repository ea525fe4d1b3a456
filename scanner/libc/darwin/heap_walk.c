#include "scanner/libc/heap_walk.h"

ls_error ls_heap_walk(struct ls_heap_walk *walk, struct ls_arena *arena)
{
    (void)walk;
    (void)arena;
    return "walking the allocator's heap is not supported on macOS";
}
