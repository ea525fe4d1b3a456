// A fiber's stack comes from the heap, and its lowest page is made a guard with
// MADV_GUARD_INSTALL (Linux 6.13), which /proc/self/maps does not show.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *volatile stack;

int main(void)
{
    stack = aligned_alloc(4096, 32768);
    CHECK(madvise(stack, 4096, 102 /* MADV_GUARD_INSTALL */) == 0 || errno == EINVAL);
    put((void **)((char *)stack + 20000), 300);
    lose_marker();
    return finish();
}
