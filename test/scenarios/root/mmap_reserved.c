// An inaccessible reservation is opened piece by piece, as a collector's heap is. One piece keeps
// a block; the piece that knew another is given back to the kernel.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

static NOINLINE void *commit(char *piece, size_t size)
{
    CHECK(mprotect(piece, PAGES, PROT_READ | PROT_WRITE) == 0);
    put((void **)piece, size);
    return piece;
}

int main(void)
{
    char *space = mmap(NULL, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(space != MAP_FAILED);
    commit(space + 100 * PAGES, 200);
    CHECK(madvise(commit(space + 200 * PAGES, 45), PAGES, MADV_DONTNEED) == 0);
    return finish();
}
