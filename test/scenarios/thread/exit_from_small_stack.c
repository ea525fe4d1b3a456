// A thread with a 32 KiB stack leaks and calls exit, while the main thread waits
// with blocks on its stack and in its TLS.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <limits.h>

static __thread void *volatile per_thread;

static void *quitter(void *arg)
{
    (void)arg;
    await_ready(1);
    lose_marker();
    say_ok();
    scrub_depth(16384);
    exit(0);
}

int main(void)
{
    void *volatile held;
    pthread_attr_t attr;
    pthread_t thread;
    size_t least = PTHREAD_STACK_MIN; /* 128 KiB on AArch64. */
    CHECK(pthread_attr_init(&attr) == 0 &&
          pthread_attr_setstacksize(&attr, least > 32768 ? least : 32768) == 0);
    CHECK(pthread_create(&thread, &attr, quitter, NULL) == 0);
    put(&held, 200);
    put(&per_thread, 400);
    park();
    USE(held);
    return 1;
}
