// Lost blocks whose last word overlaps the header of a free neighbour or of the heap
// top. The allocator's own links to those headers are not references.
// expect: direct=5120/4 indirect=0/0
#include "scenario.h"

static void *volatile gaps[3], *volatile fences[3];

static NOINLINE void arrange(void)
{
    for (int i = 0; i < 3; i++) {
        lose(24 + 16 * i);
        put(&gaps[i], 1500 + 700 * i);
        put(&fences[i], 1200);
    }
    lose(5000);
    for (int i = 0; i < 3; i++) {
        free(gaps[i]);
        gaps[i] = NULL;
    }
}

int main(void)
{
    arrange();
    return finish();
}
