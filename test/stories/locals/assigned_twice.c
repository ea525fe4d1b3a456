// A local is given a second block.
#include "scenario.h"

static NOINLINE void describe(void)
{
    void *volatile text = block(80);
    text = block(20); // <- overwritten
    free(text);
}

int main(void)
{
    describe();
    return finish();
}
