// The program forks repeatedly while two threads use the allocator. Fork handlers and
// children allocate too, and none may find a lock left held.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static volatile int stop;

static void burst(void)
{
    void *volatile slots[200];
    for (int i = 0; i < 200; i++)
        put(&slots[i], 16 + i * 8);
    for (int i = 0; i < 200; i++) {
        free(slots[i]);
        slots[i] = NULL;
    }
}

static void *churn(void *arg)
{
    announce();
    for (unsigned turn = 0; !stop; turn++) {
        burst();
        if (turn % 8 == 7)
            usleep(1);
    }
    return arg;
}

int main(void)
{
    lose_marker();
    scrub();
    CHECK(pthread_atfork(burst, burst, burst) == 0);
    pthread_t a = start(churn, NULL), b = start(churn, NULL);
    await_ready(2);
    for (int i = 0; i < 25; i++) {
        int status;
        pid_t child = fork();
        CHECK(child >= 0);
        if (child == 0) {
            burst();
            _exit(0);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    stop = 1;
    CHECK(pthread_join(a, NULL) == 0 && pthread_join(b, NULL) == 0);
    return finish();
}
