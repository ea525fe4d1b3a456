// Blocks known only by their middle, their last byte or a low-bit tag, one of them
// large. A child hangs off the start of the large one.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static char *volatile inside[4];

static NOINLINE void keep(void)
{
    inside[0] = (char *)block(400) + 200;
    inside[1] = (char *)block(333) + 332;
    inside[2] = (char *)block(64) + 1;
    char *large = block(3 << 20);
    put((void **)large, 90);
    inside[3] = large + (3 << 20) - 4097;
}

int main(void)
{
    keep();
    lose_marker();
    return finish();
}
