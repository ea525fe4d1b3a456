// Blocks kept only as values of 80 thread-specific keys, in two threads. Keys past
// the first 32 live in tables that the C library allocates.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

enum { KEYS = 80 };
static pthread_key_t keys[KEYS];

static NOINLINE void fill(void)
{
    for (int i = 0; i < KEYS; i++)
        CHECK(pthread_setspecific(keys[i], block(100)) == 0);
}

static void *worker(void *arg)
{
    fill();
    park();
    return arg;
}

int main(void)
{
    for (int i = 0; i < KEYS; i++)
        CHECK(pthread_key_create(&keys[i], NULL) == 0);
    fill();
    start(worker, NULL);
    await_ready(1);
    lose_marker();
    return finish();
}
