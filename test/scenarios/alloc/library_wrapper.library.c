// Counts calls of malloc, and passes each one on.
#include "scenario.h"

static long calls;

NOINLINE void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        next = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    calls++;
    return next(size);
}

long wrapped_calls(void)
{
    return calls;
}
