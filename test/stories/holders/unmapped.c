// The holder is a mapping.
#include "scenario.h"

static NOINLINE void release(void *pages)
{
    munmap(pages, 8192); // <- holder freed
    NO_TAIL();
}

int main(void)
{
    void **pages = map_pages(8192);
    put(&pages[600], 70);
    release(pages);
    return finish();
}
