// A ring of four blocks with no way in, and a block that points only to itself.
// expect: direct=96/2 indirect=144/3
#include "scenario.h"

static NOINLINE void lose_ring(int length)
{
    void **first = block(48), **last = first;
    while (--length) {
        *last = block(48);
        last = *last;
    }
    *last = first;
    USE(first);
}

int main(void)
{
    lose_ring(4);
    lose_ring(1);
    return finish();
}
