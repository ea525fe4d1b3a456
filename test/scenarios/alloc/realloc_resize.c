// A block that grows through many sizes is lost once, with its last size and caller.
// A kept block is shrunk, which cuts off the only pointer to a child.
// expect: direct=300054/2 indirect=0/0
// frames: grow_last lose_grown main
#include "scenario.h"

static void **volatile kept;

static NOINLINE void *grow_last(void *p)
{
    p = realloc(p, 300009);
    CHECK(p != NULL);
    return p;
}

static NOINLINE void lose_grown(void)
{
    void *p = block(10);
    for (size_t size = 20; size < 200000; size *= 3) {
        p = realloc(p, size);
        CHECK(p != NULL);
    }
    p = grow_last(p);
    CHECK(filled(p, 0x11, 10));
    memset(p, 0x22, 300009);
    USE(p);
}

static NOINLINE void shrink(void)
{
    kept = block(800);
    put(&kept[1], 200);
    put(&kept[90], 45);
    kept = realloc(kept, 160);
    CHECK(kept != NULL);
}

int main(void)
{
    lose_grown();
    shrink();
    return finish();
}
