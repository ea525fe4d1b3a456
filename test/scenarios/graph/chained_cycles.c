// 2000 pairs of blocks that point to each other, each pair leading to the one made before it.
// Only the last pair has nothing leading into it.
// expect: direct=40/1 indirect=143960/3999
#include "scenario.h"

static NOINLINE void lose_chain(void)
{
    void *previous = NULL;
    for (int i = 0; i < 2000; i++) {
        void **small = block(32), **large = block(40);
        small[0] = large;
        large[0] = small;
        small[1] = previous;
        previous = small;
    }
    USE(previous);
}

int main(void)
{
    lose_chain();
    return finish();
}
