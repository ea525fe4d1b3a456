// Threads are in minute-long waits of three kinds during a check, and when the program exits. A
// wait that returns early is a failure.
// expect: direct=77/1 indirect=0/0
// needs: api hooks ptrace-for-waits
#include "scenario.h"
#include <leakscan.h>
#include <poll.h>
#include <sys/select.h>

static void *sleeper(void *kind)
{
    void *volatile held;
    struct timeval minute = {60, 0};
    put(&held, 200);
    scrub();
    announce();
    if (kind == (void *)0)
        CHECK(sleep(60) == 0);
    else if (kind == (void *)1)
        CHECK(poll(NULL, 0, 60000) == 0);
    else
        CHECK(select(0, NULL, NULL, NULL, &minute) == 0);
    return held;
}

int main(void)
{
    for (uintptr_t kind = 0; kind < 3; kind++)
        start(sleeper, (void *)kind);
    await_ready(3);
    usleep(20000);
    CHECK(leakscan_check_now() == 0);
    usleep(20000);
    lose_marker();
    return finish();
}
