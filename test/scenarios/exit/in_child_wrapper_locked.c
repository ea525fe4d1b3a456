// The program wraps malloc under a lock, which another thread holds when it forks. The child exits
// without allocating, so it never waits for that lock.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc shared-runtime own-unwinder
#include "scenario.h"

void *__libc_malloc(size_t);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int forked;

void *malloc(size_t size)
{
    pthread_mutex_lock(&lock);
    void *result = __libc_malloc(size);
    pthread_mutex_unlock(&lock);
    return result;
}

static void *hold_lock(void *unused)
{
    pthread_mutex_lock(&lock);
    announce();
    while (!forked)
        usleep(1000);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void do_nothing(void)
{
}

int main(void)
{
    free(block(10));
    pthread_t thread = start(hold_lock, NULL);
    await_ready(1);
    CHECK(status_of_child(do_nothing) == 0);
    forked = 1;
    CHECK(pthread_join(thread, NULL) == 0);
    lose_marker();
    return finish();
}
