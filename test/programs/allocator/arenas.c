/* Empties jemalloc's arenas in every way, and fails to. */
#include "scenario.h"

#include <jemalloc/jemalloc.h>

static void *volatile kept;

static unsigned new_arena(void)
{
    unsigned arena;
    size_t size = sizeof arena;
    CHECK(!mallctl("arenas.create", &arena, &size, NULL, 0));
    return arena;
}

static NOINLINE void *take(unsigned arena, size_t size)
{
    return mallocx(size, MALLOCX_ARENA(arena) | MALLOCX_TCACHE_NONE);
}

static NOINLINE unsigned filled_arena(void)
{
    unsigned arena = new_arena();
    for (size_t size = 8; size < 4 << 20; size *= 2)
        USE(take(arena, size));
    return arena;
}

static int tell(unsigned arena, const char *order)
{
    char name[64];
    snprintf(name, sizeof name, "arena.%u.%s", arena, order);
    return mallctl(name, NULL, NULL, NULL, 0);
}

static NOINLINE void lose_in_other_arena(void)
{
    unsigned arena = new_arena();
    /* Not the first of its slab, to which jemalloc's own records point. */
    static void *volatile first;
    first = take(arena, 100);
    USE(take(arena, 100));
    USE(first);
}

static NOINLINE void lose_with_its_holder(void)
{
    unsigned arena = new_arena();
    put(take(arena, 16), 200);
    CHECK(!tell(arena, "reset"));
}

int main(void)
{
    size_t parts[3], count = 3;
    put(&kept, 16);
    put(kept, 50);
    CHECK(tell(0, "reset") == EFAULT);
    lose_in_other_arena();
    lose_with_its_holder();
    CHECK(!tell(filled_arena(), "reset") && !tell(filled_arena(), "destroy"));
    CHECK(!mallctlnametomib("arena.0.reset", parts, &count));
    parts[1] = filled_arena();
    CHECK(!mallctlbymib(parts, count, NULL, NULL, NULL, 0));
    return finish();
}
