// Two lost parents share one lost child, which counts once, and also point to a
// block that a global keeps alive, which does not count.
// expect: direct=64/2 indirect=109/1
#include "scenario.h"

static void *volatile kept;

static NOINLINE void lose_parents(void)
{
    void *child = block(109);
    for (int i = 0; i < 2; i++) {
        void **parent = block(32);
        parent[0] = child;
        parent[1] = kept;
        USE(parent);
    }
}

int main(void)
{
    put(&kept, 500);
    lose_parents();
    return finish();
}
