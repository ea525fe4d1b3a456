// A ring's largest block is its culprit, though a tail that hangs off the ring is larger. A ring
// that a lost block leads into has no culprit of its own.
// expect: direct=112/2 indirect=1376/6
#include "scenario.h"

static NOINLINE void **ring(size_t largest)
{
    void **first = block(32), **second = block(largest), **third = block(48);
    first[0] = second;
    second[0] = third;
    third[0] = first;
    return first;
}

static NOINLINE void lose_rings(void)
{
    put(&ring(96)[1], 1000);
    void **entrance = block(16);
    entrance[0] = ring(216);
    USE(entrance);
}

int main(void)
{
    lose_rings();
    return finish();
}
