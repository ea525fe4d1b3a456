// The grandchild is process 1 of a new namespace, but /proc is still the old one's, where that
// number is another process. Its only pointer to a block is in an epoll set.
// expect: direct=0/0 indirect=0/0
// needs: hooks
#include "scenario.h"
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mount.h>

static NOINLINE void hand_over(void)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = block(200)};
    CHECK(epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, eventfd(0, 0), &event) == 0);
}

/* The other process 1. */
static void begin_outer_namespace(void)
{
    skip_unless(unshare(CLONE_NEWNS) == 0 && mount("", "/", "", MS_REC | MS_PRIVATE, NULL) == 0 &&
                mount("proc", "/proc", "proc", 0, NULL) == 0 && unshare(CLONE_NEWPID) == 0);
    _exit(status_of_child(hand_over));
}

int main(void)
{
    skip_unless(unshare(CLONE_NEWPID) == 0);
    int status = status_of_child(begin_outer_namespace);
    skip_unless(status != 77);
    CHECK(status == 0);
    return finish();
}
