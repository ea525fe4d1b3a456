// After a change of user the process can be neither traced nor inspected through /proc. Its
// threads' waits must still go on.
// expect: direct=77/1 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>
#include <poll.h>
#include <sys/epoll.h>

static int uncancellable;

static void *wait_for_ever(void *by_epoll)
{
    struct epoll_event event;
    int events = epoll_create1(0);
    if (by_epoll == &uncancellable)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    announce();
    CHECK((by_epoll ? epoll_pwait(events, &event, 1, -1, NULL) : ppoll(NULL, 0, NULL, NULL)) == 0);
    return NULL;
}

int main(void)
{
    CHECK(getuid() != 0 || setuid(65534) == 0);
    start(wait_for_ever, NULL);
    start(wait_for_ever, &ready_count);
    start(wait_for_ever, &uncancellable);
    await_ready(3);
    usleep(20000);
    CHECK(leakscan_check_now() == 0);
    usleep(20000);
    lose_marker();
    return finish();
}
