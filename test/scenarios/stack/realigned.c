// A frame that is both over-aligned and of varying size, which gcc describes with a DWARF
// expression, and an inlined function, in a second thread.
// expect: direct=360/8 indirect=0/0
// frames: lose inlined realigned worker
#include "scenario.h"

static inline __attribute__((always_inline)) void inlined(void)
{
    lose(45);
    NO_TAIL();
}

static NOINLINE void realigned(size_t size)
{
    _Alignas(128) char fixed[128];
    char *varying = __builtin_alloca(size);
    inlined();
    USE(fixed);
    USE(varying);
}

static void *worker(void *arg)
{
    for (size_t size = 16; size <= 2048; size *= 2)
        realigned(size);
    return arg;
}

int main(void)
{
    run_thread(worker, NULL);
    return finish();
}
