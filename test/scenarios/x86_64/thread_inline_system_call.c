// After a change of user, a thread waits in a ppoll whose number is not the last thing loaded. It
// may be interrupted, but must not come back as another system call.
// expect: direct=77/1 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>

static void *wait_a_moment(void *unused)
{
    struct timespec limit = {0, 300000000};
    long result;
    announce();
    __asm__ volatile("xor %%r10d, %%r10d; mov $271, %%eax; mov $8, %%r8d; syscall"
                     : "=&a"(result)
                     : "D"(0L), "S"(0L), "d"(&limit)
                     : "rcx", "r8", "r10", "r11", "memory");
    CHECK(result == 0 || result == -EINTR);
    return unused;
}

int main(void)
{
    CHECK(getuid() != 0 || setuid(65534) == 0);
    pthread_t thread = start(wait_a_moment, NULL);
    await_ready(1);
    usleep(20000);
    CHECK(leakscan_check_now() == 0);
    pthread_join(thread, NULL);
    lose_marker();
    return finish();
}
