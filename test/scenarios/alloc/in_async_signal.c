// A timer's handler allocates while the interrupted thread is itself in malloc or free. The two
// use different sizes, all ready in glibc's per-thread cache, so glibc itself takes no lock.
// expect: direct=600/3 indirect=0/0
// frames: on_timer
// needs: glibc-malloc
#include "scenario.h"
#include <sys/time.h>

enum { TICKS = 300 };
static volatile sig_atomic_t ticks;

static void on_timer(int sig)
{
    (void)sig;
    free(block(400));
    if (++ticks <= TICKS && ticks % 100 == 0)
        lose(200);
    NO_TAIL();
}

static NOINLINE void fill_cache(size_t size)
{
    void *volatile blocks[5];
    for (int i = 0; i < 5; i++)
        put(&blocks[i], size);
    for (int i = 0; i < 5; i++)
        free(blocks[i]);
}

int main(void)
{
    struct itimerval often = {{0, 300}, {0, 300}}, never = {{0, 0}, {0, 0}};
    fill_cache(24);
    fill_cache(200);
    fill_cache(400);
    CHECK(signal(SIGALRM, on_timer) != SIG_ERR && setitimer(ITIMER_REAL, &often, NULL) == 0);
    while (ticks < TICKS)
        free(block(24));
    CHECK(setitimer(ITIMER_REAL, &never, NULL) == 0);
    return finish();
}
