// The C library starts threads of its own for a timer. The callback's thread holds a block.
// expect: direct=77/1 indirect=0/0
// needs: ptrace
#include "scenario.h"
#include <time.h>

static timer_t timer;

static void on_timer(union sigval value)
{
    hold_and_park(value.sival_ptr);
}

int main(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    struct itimerspec once = {.it_value.tv_nsec = 1000000};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &once, NULL) == 0);
    await_ready(1);
    lose_marker();
    return finish();
}
