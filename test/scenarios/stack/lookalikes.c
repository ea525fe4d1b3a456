// Stacks that agree in depth, frame sizes and their 20 innermost frames, and are each seen many
// times, still belong to their own callers.
// expect: direct=4500/100 indirect=0/0
// frames: descend descend from_left main
// frames: descend descend from_right main
#include "scenario.h"

static NOINLINE void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        lose(45);
    NO_TAIL();
}

static NOINLINE void from_left(void)
{
    descend(20);
    NO_TAIL();
}

static NOINLINE void from_right(void)
{
    descend(20);
    NO_TAIL();
}

int main(void)
{
    for (int i = 0; i < 50; i++) {
        from_left();
        from_right();
    }
    return finish();
}
