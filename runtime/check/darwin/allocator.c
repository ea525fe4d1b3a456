#include "runtime/check/walk.h"

/* libmalloc's heap is never walked. */
struct ls_range ls_allocator_code(void)
{
    return (struct ls_range){0};
}

ls_ranges ls_cache_owners(const struct ls_subject *subject, struct ls_arena *arena)
{
    (void)subject;
    (void)arena;
    return (ls_ranges){0};
}
