// Only the line of the return tells which error path forgot to free.
#include "scenario.h"

static NOINLINE int step(int number)
{
    return number != 2;
}

static NOINLINE int convert(void)
{
    char *buffer = block(64);
    if (!step(1)) {
        free(buffer);
        return -1;
    }
    if (!step(2))
        return -2; // <- out of scope
    free(buffer);
    return 0;
}

int main(void)
{
    convert();
    return finish();
}
