// An exit handler fills the stack with a lost block's address, just where the frames of exit and
// of the checker come to lie, and does not scrub it.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

static void litter(void)
{
    void *volatile frame[4096];
    put(&frame[0], 45);
    for (int i = 1; i < 4096; i++)
        frame[i] = frame[0];
}

int main(void)
{
    CHECK(atexit(litter) == 0);
    return finish();
}
