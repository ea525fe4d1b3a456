// Registers, before main, a handler that frees one block and forgets another.
#include "scenario.h"

static void *volatile cache;

static void release(int status, void *masked)
{
    (void)status;
    free((void *)~(uintptr_t)masked);
    cache = NULL;
}

__attribute__((constructor)) static void set_up(void)
{
    CHECK(on_exit(release, (void *)disguised(800)) == 0);
}

void library_touch(void)
{
    put(&cache, 45);
}
