// The program defines malloc itself, to count calls, and passes each one on to the
// next definition in the search order.
// expect: direct=77/1 indirect=0/0
// needs: shared-runtime
#include "scenario.h"

static volatile long calls;

NOINLINE void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        next = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    calls++;
    return next(size);
}

static void *volatile kept;

int main(void)
{
    long before = calls;
    put(&kept, 200);
    free(block(300));
    CHECK(calls >= before + 2);
    lose_marker();
    return finish();
}
