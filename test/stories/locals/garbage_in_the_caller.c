// The caller's frame still has the address of an earlier block, which the lost one is given again.
#include "scenario.h"

static NOINLINE int scan(int fails)
{
    char *scratch = block(40);
    USE(scratch);
    if (opaque(fails))
        return -1; // <- out of scope
    free(scratch);
    return 0;
}

static NOINLINE void fetch(void)
{
    void *volatile earlier = block(40);
    free(earlier);
    scan(1);
    NO_TAIL();
}

int main(void)
{
    fetch();
    return finish();
}
