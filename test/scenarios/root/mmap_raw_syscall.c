// The program maps memory without the C library's mmap, between two large lost blocks, so that
// the kernel may merge it with the allocator's mappings.
// expect: direct=2097152/2 indirect=90/2
#include "scenario.h"

static NOINLINE void lose_large(void)
{
    put(block(1 << 20), 45);
    NO_TAIL();
}

int main(void)
{
    lose_large();
    void **region = (void **)syscall(SYS_mmap, NULL, 1L << 20, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    CHECK(region != MAP_FAILED);
    put(&region[0], 200);
    put(&region[(1 << 20) / sizeof *region - 1], 400);
    lose_large();
    return finish();
}
