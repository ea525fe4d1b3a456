// posix_memalign, aligned_alloc, memalign and valloc each lose one block and free
// another; every result has the alignment asked for.
// expect: direct=1510/4 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

static NOINLINE void use(void *p, size_t alignment, size_t size, int release)
{
    CHECK(p != NULL && (uintptr_t)p % alignment == 0);
    memset(p, 0x22, size);
    if (release)
        free(p);
}

static NOINLINE void each(int release)
{
    void *p = NULL;
    CHECK(posix_memalign(&p, 64, 109) == 0);
    use(p, 64, 109, release);
    use(aligned_alloc(256, 512), 256, 512, release);
    use(memalign(65536, 205), 65536, 205, release);
    use(valloc(684), 4096, 684, release);
}

int main(void)
{
    each(1);
    each(0);
    return finish();
}
