// A block holding the only pointer to a child is freed, and a new block of the same
// size is kept but never written. Its leftover bytes are not a reference.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

static void *volatile fresh;

static NOINLINE void recycle(void)
{
    void **owner = block(208);
    put(&owner[10], 45);
    free(owner);
    fresh = malloc(208);
    CHECK(fresh != NULL);
}

int main(void)
{
    recycle();
    return finish();
}
