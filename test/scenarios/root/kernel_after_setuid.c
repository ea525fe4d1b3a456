// A server that has given up root keeps its connections only in an epoll set, and a job only in a
// timer. /proc then shows its descriptors to none but its own threads.
// expect: direct=77/1 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>

static NOINLINE void hand_over(void)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = block(200)};
    CHECK(epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, eventfd(0, 0), &event) == 0);
    struct sigevent expiry = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
    int timer;
    if (access("/proc/self/timers", R_OK) == 0)
        expiry.sigev_value.sival_ptr = block(300);
    CHECK(syscall(SYS_timer_create, CLOCK_MONOTONIC, &expiry, &timer) == 0);
}

int main(void)
{
    CHECK(getuid() != 0 || setuid(65534) == 0);
    hand_over();
    start(hold_and_park, NULL);
    await_ready(1);
    scrub();
    CHECK(leakscan_check_now() == 0);
    lose_marker();
    return finish();
}
