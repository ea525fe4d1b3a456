// A running thread frees its argument and loses the next block at that address.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

static void *worker(void *arg)
{
    free(arg);
    arg = NULL;
    lose(45);
    park();
    return arg;
}

static NOINLINE void launch(void)
{
    start(worker, block(45));
    NO_TAIL();
}

int main(void)
{
    launch();
    await_ready(1);
    return finish();
}
