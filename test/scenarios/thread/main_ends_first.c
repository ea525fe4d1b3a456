// The main thread calls pthread_exit. The process ends when the other thread
// returns, while the first task is still listed but dead.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *volatile kept;
static pthread_t main_thread;

static void *survivor(void *arg)
{
    CHECK(pthread_join(main_thread, NULL) == 0);
    usleep(20000);
    put(&kept, 200);
    lose_marker();
    (void)finish();
    return arg;
}

int main(void)
{
    main_thread = pthread_self();
    start(survivor, NULL);
    pthread_exit(NULL);
}
