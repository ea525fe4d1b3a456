// calloc clears recycled memory, and a lost block counts as count times size.
// expect: direct=333/1 indirect=0/0
// frames: lose_cleared main
#include "scenario.h"

static NOINLINE void lose_cleared(void)
{
    for (int i = 0; i < 10; i++)
        free(block(333));
    void *p = calloc(9, 37);
    CHECK(p != NULL && filled(p, 0, 333));
}

int main(void)
{
    lose_cleared();
    return finish();
}
