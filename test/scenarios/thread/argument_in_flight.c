// Threads are created with a heap argument and the program exits at once, when some
// of them may not have begun to run.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *worker(void *arg)
{
    void *volatile held = arg;
    park();
    return held;
}

static NOINLINE void launch(void)
{
    for (int i = 0; i < 24; i++)
        start(worker, block(200));
}

int main(void)
{
    lose_marker();
    (void)finish();
    launch();
    scrub();
    return 0;
}
