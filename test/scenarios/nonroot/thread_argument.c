// Threads that never free their argument have ended and been joined.
// expect: direct=135/3 indirect=0/0
#include "scenario.h"

static void *worker(void *arg)
{
    CHECK(filled(arg, 0x11, 45));
    return NULL;
}

static NOINLINE void launch(void)
{
    for (int i = 0; i < 3; i++)
        run_thread(worker, block(45));
}

int main(void)
{
    launch();
    return finish();
}
