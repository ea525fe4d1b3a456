// After setuid only the process's own threads can read its epoll sets, and they have no descriptor
// left to do it with. What only such a set holds must not be called a leak.
// expect: direct=0/0 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { LIMIT = 32 };

static NOINLINE void hand_over(void)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = block(200)};
    CHECK(epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, eventfd(0, 0), &event) == 0);
}

static void use_up_descriptors(rlim_t hard_limit)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, hard_limit}) == 0);
    while (dup(1) >= 0)
        continue;
}

int main(void)
{
    skip_unless(getuid() == 0);
    CHECK(chmod(".", 0777) == 0 && setuid(65534) == 0);
    hand_over();
    use_up_descriptors(2 * LIMIT);
    scrub();
    CHECK(leakscan_check_now() == 0);
    /* Now the limit cannot be raised, so the check is incomplete. */
    use_up_descriptors(LIMIT);
    CHECK(leakscan_save("saved") == -1 && errno != EACCES);
    for (int fd = LIMIT / 2; fd < LIMIT; fd++)
        close(fd);
    return finish();
}
