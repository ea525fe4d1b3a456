// The middle third of a kept block and of a lost one is made inaccessible. The pages
// on either side still hold children.
// expect: direct=196608/1 indirect=90/2
#include "scenario.h"

static void *volatile kept;

static NOINLINE void guarded(void *volatile *slot, size_t child)
{
    void **pages = aligned_alloc(PAGES, 3 * PAGES);
    CHECK(pages != NULL);
    memset(pages, 0, 3 * PAGES);
    put(&pages[0], child);
    put(&pages[2 * PAGES / 8], child);
    CHECK(mprotect(&pages[PAGES / 8], PAGES, PROT_NONE) == 0);
    *slot = pages;
}

int main(void)
{
    guarded(&kept, 45);
    guarded(&kept, 200);
    return finish();
}
