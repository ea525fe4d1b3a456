// A cancelled thread's clean-up handler frees one block; the one on its stack is lost. Another
// thread leaves through pthread_exit with a result that is not collected yet.
// expect: direct=200/1 indirect=0/0
#include "scenario.h"

static volatile long tid;
static volatile pthread_t unjoined;

static void *cancelled(void *arg)
{
    pthread_cleanup_push(free, block(400));
    hold_and_park(arg);
    pthread_cleanup_pop(0);
    return arg;
}

static void *leaves(void *arg)
{
    (void)arg;
    tid = syscall(SYS_gettid);
    pthread_exit(block(800));
}

int main(void)
{
    void *result;
    unjoined = start(leaves, NULL);
    await_gone(&tid);
    pthread_t thread = start(cancelled, NULL);
    await_ready(1);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED);
    return finish();
}
