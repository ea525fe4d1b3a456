// Threads start and end without pause during exit, each handing a block from its argument to
// its result.
// expect: direct=77/1 indirect=0/0
// needs: no-gdb
#include "scenario.h"

static void *relay(void *arg)
{
    return arg;
}

static void *spawner(void *arg)
{
    for (unsigned turn = 0; opaque(1); turn++) {
        void *result;
        CHECK(pthread_join(start(relay, block(200)), &result) == 0);
        free(result);
        if (turn == 20)
            announce();
    }
    return arg;
}

int main(void)
{
    lose_marker();
    scrub();
    start(spawner, NULL);
    start(spawner, NULL);
    await_ready(2);
    return finish();
}
