// Open connections are known only to the epoll set, through data.ptr. The next epoll_wait
// would hand them back, and /proc/self/fdinfo lists them, so they are not leaks.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <sys/epoll.h>
#include <sys/eventfd.h>

static NOINLINE void watch_connection(int set)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = block(200)};
    CHECK(epoll_ctl(set, EPOLL_CTL_ADD, eventfd(0, 0), &event) == 0);
}

int main(void)
{
    int set = epoll_create1(0);
    CHECK(set >= 0);
    for (int i = 0; i < 3; i++)
        watch_connection(set);
    lose_marker();
    return finish();
}
