// Forty blocked threads each keep a block on their stack; the last one runs on a
// stack that the program took from malloc.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *volatile own_stack;

int main(void)
{
    pthread_attr_t attr;
    pthread_t thread;
    for (int i = 0; i < 39; i++)
        start(hold_and_park, NULL);
    put(&own_stack, 1 << 20);
    CHECK(pthread_attr_init(&attr) == 0);
    CHECK(pthread_attr_setstack(&attr, own_stack, 1 << 20) == 0);
    CHECK(pthread_create(&thread, &attr, hold_and_park, NULL) == 0);
    pthread_attr_destroy(&attr);
    await_ready(40);
    lose_marker();
    return finish();
}
