// Mappings of each kind are made read-only after a block was stored in them.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static NOINLINE void keep_sealed(int flags, int fd)
{
    void **region = mmap(NULL, PAGES, PROT_READ | PROT_WRITE, flags, fd, 0);
    CHECK(region != MAP_FAILED);
    put(&region[9], 200);
    CHECK(mprotect(region, PAGES, PROT_READ) == 0);
}

int main(void)
{
    keep_sealed(MAP_PRIVATE | MAP_ANONYMOUS, -1);
    keep_sealed(MAP_SHARED | MAP_ANONYMOUS, -1);
    keep_sealed(MAP_PRIVATE, scratch_file(PAGES));
    lose_marker();
    return finish();
}
