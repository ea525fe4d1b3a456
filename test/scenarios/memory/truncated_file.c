// Mapped files shrink, so reading most of either mapping would raise SIGBUS. The page that is
// left of the private one holds a block.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static NOINLINE void **map_then_truncate(int sharing)
{
    int fd = scratch_file(4 * PAGES);
    void **region = mmap(NULL, 4 * PAGES, PROT_READ | PROT_WRITE, sharing, fd, 0);
    CHECK(region != MAP_FAILED);
    memset(region, 0x22, 4 * PAGES);
    CHECK(ftruncate(fd, PAGES) == 0);
    return region;
}

int main(void)
{
    map_then_truncate(MAP_SHARED);
    put(map_then_truncate(MAP_PRIVATE), 200);
    lose_marker();
    return finish();
}
