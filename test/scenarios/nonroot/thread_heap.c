// A second thread's heap is a mapping that the allocator made. Neither a freed block nor a lost
// one in it keeps a child alive.
// expect: direct=445/2 indirect=61/1
#include "scenario.h"

static NOINLINE void use_heap(void)
{
    void **freed = block(3000), **lost = block(400);
    put(&freed[200], 45);
    put(&lost[20], 61);
    free(freed);
}

static void *worker(void *arg)
{
    use_heap();
    park();
    return arg;
}

int main(void)
{
    start(worker, NULL);
    await_ready(1);
    return finish();
}
