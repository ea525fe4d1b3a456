// pvalloc grants whole pages: a pointer beyond the size asked for keeps the block, and a child
// may be stored there.
// expect: direct=65536/1 indirect=0/0
#include "scenario.h"

static void **volatile kept;

static NOINLINE void use_pages(void)
{
    void **page = pvalloc(100);
    CHECK(page != NULL && (uintptr_t)page % getpagesize() == 0);
    kept = &page[getpagesize() / sizeof *page - 1];
    put(kept, 200);
    void *lost = pvalloc(PAGES);
    USE(lost);
}

int main(void)
{
    use_pages();
    return finish();
}
