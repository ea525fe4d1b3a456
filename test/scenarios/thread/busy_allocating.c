// Two threads allocate, resize and free without pause during exit. A block that is
// halfway through the allocator is not a leak, and its child is not either.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *churn(void *arg)
{
    void **volatile table = block(64);
    put(&table[0], 200);
    for (unsigned turn = 0; opaque(1); turn++) {
        table = realloc(table, 64 + turn % 7 * 3000);
        CHECK(table != NULL);
        free(block(300 + turn % 5 * 100));
        if (turn == 500)
            announce();
        if (turn % 256 == 255)
            usleep(1);
    }
    return arg;
}

int main(void)
{
    lose_marker();
    scrub();
    start(churn, NULL);
    start(churn, NULL);
    await_ready(2);
    return finish();
}
