// The main thread ends and is joined. Neither its stack nor its TLS is a root any more.
// expect: direct=106/2 indirect=0/0
#include "scenario.h"

static __thread void *volatile per_thread;
static pthread_t main_thread;

static void *survivor(void *arg)
{
    CHECK(pthread_join(main_thread, NULL) == 0);
    usleep(20000);
    (void)finish();
    return arg;
}

int main(void)
{
    void *volatile held;
    main_thread = pthread_self();
    start(survivor, NULL);
    put(&held, 45);
    put(&per_thread, 61);
    pthread_exit(NULL);
}
