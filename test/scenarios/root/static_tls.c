// Blocks kept only in thread-local variables of the main thread and a running one.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static __thread void *volatile preset = (void *)1;
static __thread void *volatile zeroed[300];

static void fill(void)
{
    put(&preset, 100);
    put(&zeroed[299], 200);
}

static void *worker(void *arg)
{
    fill();
    park();
    return arg;
}

int main(void)
{
    fill();
    start(worker, NULL);
    await_ready(1);
    lose_marker();
    return finish();
}
