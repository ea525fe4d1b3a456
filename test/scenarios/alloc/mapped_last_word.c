// The last word that a block with its own mapping can hold keeps its child.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

enum { LARGE = 40 << 20, SIZES = 6 };

static void *volatile *volatile kept[SIZES];

static NOINLINE void fill_to_the_end(int which)
{
    size_t size = LARGE - which * sizeof(void *);
    size_t last = size / sizeof(void *) - 1;
    kept[which] = malloc(size);
    CHECK(kept[which]);
    put(&kept[which][last], 30);
}

int main(void)
{
    for (int which = 0; which < SIZES; which++)
        fill_to_the_end(which);
    lose_marker();
    return finish();
}
