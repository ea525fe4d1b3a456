// realloc of null allocates; realloc to size zero releases the block, so the child
// that it held becomes a direct leak.
// expect: direct=106/2 indirect=0/0
#include "scenario.h"

static NOINLINE void edges(void)
{
    void *fresh = realloc((void *)opaque(0), 61);
    CHECK(fresh != NULL);
    memset(fresh, 0x22, 61);
    USE(fresh);
    void **owner = block(400);
    put(&owner[20], 45);
    free(realloc(owner, opaque(0)));
}

int main(void)
{
    edges();
    return finish();
}
