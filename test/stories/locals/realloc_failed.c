// The null that realloc gives replaces the only pointer. A second arena has been made meanwhile.
#include "scenario.h"

static void *allocate(void *unused)
{
    free(block(10));
    return unused;
}

static NOINLINE int grow(void)
{
    char *volatile buffer = block(20);
    buffer = realloc(buffer, opaque(SIZE_MAX / 2)); // <- overwritten
    if (!buffer)
        return -1;
    free(buffer);
    return 0;
}

int main(void)
{
    run_thread(allocate, NULL);
    grow();
    return finish();
}
