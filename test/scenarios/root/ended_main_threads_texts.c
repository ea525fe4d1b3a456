// The main thread ends first. The C library never frees the error texts that it made for it.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static pthread_t main_thread;

static void *survivor(void *arg)
{
    CHECK(pthread_join(main_thread, NULL) == 0);
    (void)finish();
    return arg;
}

int main(void)
{
    // First, since dlerror() keeps a pointer into a text that it has freed.
    lose_marker();
    CHECK(strerror(12345) != NULL && strsignal(123) != NULL);
    CHECK(dlopen("./absent.so", RTLD_NOW) == NULL && dlerror() != NULL);
    main_thread = pthread_self();
    start(survivor, NULL);
    pthread_exit(NULL);
}
