// thrd_create does not go through pthread_create. A running thread keeps blocks on its stack and
// under a key; what a joined one left on its stack and in its TLS is lost.
// expect: direct=106/2 indirect=0/0
#include "scenario.h"
#include <threads.h>

static tss_t key;
static thread_local void *volatile per_thread;

static int stays(void *arg)
{
    CHECK(tss_set(key, block(400)) == thrd_success);
    hold_and_park(arg);
    return 0;
}

static int ends(void *arg)
{
    void *volatile frame[512];
    (void)arg;
    put(&frame[0], 45);
    put(&per_thread, 61);
    return 7;
}

int main(void)
{
    thrd_t thread;
    int result;
    CHECK(tss_create(&key, NULL) == thrd_success);
    CHECK(thrd_create(&thread, stays, NULL) == thrd_success);
    await_ready(1);
    CHECK(thrd_create(&thread, ends, NULL) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == 7);
    return finish();
}
