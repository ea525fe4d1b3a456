// The program moves the break itself and keeps a block there, with the allocator's heap on both
// sides. That heap is still no root.
// expect: direct=1000000/10 indirect=450/10
#include "scenario.h"

static NOINLINE void grow_heap(void)
{
    for (int i = 0; i < 5; i++)
        put(block(100000), 45);
}

int main(void)
{
    grow_heap();
    void **own = sbrk(PAGES);
    CHECK((intptr_t)own != -1);
    put(&own[10], 200);
    grow_heap();
    return finish();
}
