// Blocks are kept in a shared anonymous mapping. One page of it has left the page tables, though
// its contents are still there.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

int main(void)
{
    void **region =
        mmap(NULL, 2 * PAGES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(region != MAP_FAILED);
    put(&region[0], 200);
    put(&region[PAGES / sizeof *region], 400);
    CHECK(madvise(region, PAGES, MADV_DONTNEED) == 0);
    lose_marker();
    return finish();
}
