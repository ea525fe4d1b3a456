// A joined thread leaves pointers on its stack, in its TLS and as a discarded result.
// The C library keeps that stack mapped for reuse, but it is no longer a root.
// expect: direct=199/3 indirect=0/0
#include "scenario.h"

static __thread void *volatile per_thread;

static void *worker(void *arg)
{
    void *volatile frame[512];
    (void)arg;
    put(&frame[0], 45);
    put(&per_thread, 61);
    return block(93);
}

int main(void)
{
    run_thread(worker, NULL);
    return finish();
}
