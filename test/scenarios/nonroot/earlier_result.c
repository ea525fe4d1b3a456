// A thread's result is discarded, and a running thread inherits its stack and descriptor.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

static void *produce(void *arg)
{
    (void)arg;
    return block(45);
}

int main(void)
{
    CHECK(pthread_join(start(produce, NULL), NULL) == 0);
    start(hold_and_park, NULL);
    await_ready(1);
    return finish();
}
