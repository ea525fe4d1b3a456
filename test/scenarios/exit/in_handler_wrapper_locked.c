// The program wraps malloc under a lock, to keep statistics. A signal handler calls _exit, which is
// async-signal-safe, while its thread holds that lock.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc shared-runtime
#include "scenario.h"

void *__libc_malloc(size_t);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile size_t total, signal_now;

void *malloc(size_t size)
{
    pthread_mutex_lock(&lock);
    total += size;
    if (signal_now)
        raise(SIGTERM); /* Stands for a signal that arrives here. */
    pthread_mutex_unlock(&lock);
    return __libc_malloc(size);
}

static void handler(int signal)
{
    (void)signal;
    say_ok();
    _exit(0);
}

int main(void)
{
    signal(SIGTERM, handler);
    lose_marker();
    scrub();
    signal_now = 1;
    lose(1);
    return 1;
}
