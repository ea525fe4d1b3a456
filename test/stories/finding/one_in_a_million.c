// A million blocks come from one stack, and one is lost, late, on a rare path.
// event: overwritten in abandon_transfer
#include "scenario.h"

static void *volatile buffers[64];

static NOINLINE void begin_transfer(int slot)
{
    put(&buffers[slot], 48);
    NO_TAIL();
}
static NOINLINE void end_transfer(int slot)
{
    free(buffers[slot]), buffers[slot] = NULL;
}
static NOINLINE void abandon_transfer(int slot)
{
    buffers[slot] = NULL;
}

int main(void)
{
    for (int i = 0; i < 1000064; i++) {
        (i == 734211 ? abandon_transfer : end_transfer)(i % 64);
        if (i < 1000000)
            begin_transfer(i % 64);
    }
    return finish();
}
