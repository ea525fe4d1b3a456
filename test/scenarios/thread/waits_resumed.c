// Threads wait in calls that even a debugger's stop cuts short. After a check on demand they must
// still be waiting.
// expect: direct=77/1 indirect=0/0
// needs: api hooks ptrace-for-waits
#include "scenario.h"
#include <leakscan.h>
#include <sys/epoll.h>

static void *in_epoll(void *arg)
{
    struct epoll_event event;
    int poller = epoll_create1(0);
    announce();
    CHECK(epoll_wait(poller, &event, 1, 60000) == 0);
    return arg;
}

static void *in_sigtimedwait(void *arg)
{
    sigset_t wanted;
    struct timespec minute = {60, 0};
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    announce();
    CHECK(sigtimedwait(&wanted, NULL, &minute) == -1 && errno == EAGAIN);
    return arg;
}

int main(void)
{
    start(in_epoll, NULL);
    start(in_sigtimedwait, NULL);
    await_ready(2);
    usleep(20000);
    CHECK(leakscan_check_now() == 0);
    usleep(20000);
    lose_marker();
    return finish();
}
