// Children of a threaded parent do not report what its other threads held, on their stacks or
// in their TLS. A child's own leak is reported, with its own status.
// expect: direct=122/2 indirect=0/0
// frames: leaky_child status_of_child main
// needs: hooks
#include "scenario.h"

static __thread void *volatile per_thread;

static void *worker(void *arg)
{
    put(&per_thread, 400);
    return hold_and_park(arg);
}

static void clean_child(void)
{
    free(block(100));
}

static void leaky_child(void)
{
    lose(45);
    NO_TAIL();
}

int main(void)
{
    start(worker, NULL);
    start(worker, NULL);
    await_ready(2);
    CHECK(status_of_child(clean_child) == 0);
    CHECK(status_of_child(leaky_child) == 23);
    lose_marker();
    return finish();
}
