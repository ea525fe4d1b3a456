// At exit frees one block known by a disguised address and forgets another.
#include "scenario.h"

static uintptr_t masked;
static void *volatile cache;

__attribute__((constructor)) static void set_up(void)
{
    masked = disguised(400);
    put(&cache, 45);
}

__attribute__((destructor)) static void tear_down(void)
{
    free((void *)~masked);
    cache = NULL;
    scrub();
}
