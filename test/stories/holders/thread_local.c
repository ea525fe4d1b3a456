// A thread that takes no signals replaces its thread-local buffer.
#include "scenario.h"

static __thread void *volatile buffer;

static NOINLINE void resize(size_t size)
{
    buffer = block(size); // <- overwritten
}

static void *work(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    resize(100), resize(200), free(buffer);
    return unused;
}

int main(void)
{
    run_thread(work, NULL);
    return finish();
}
