// A failed realloc leaves the old block alive and tracked: a kept one still holds its
// child, and one whose only pointer is overwritten by the null result is lost.
// expect: direct=141/1 indirect=0/0
#include "scenario.h"

static void **volatile kept, *volatile careless, *volatile later;

static NOINLINE void fail_twice(void)
{
    size_t impossible = opaque((size_t)1 << 60);
    kept = block(400);
    put(&kept[0], 200);
    CHECK(realloc(kept, impossible) == NULL);
    put(&later, 400);
    CHECK(later != kept && filled(kept[0], 0x11, 200));
    careless = block(141);
    careless = realloc(careless, impossible);
    CHECK(careless == NULL);
}

int main(void)
{
    fail_twice();
    return finish();
}
